"""The engine: it steps each source, and merges their reports into one."""

import logging
import math
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache

from msgspec.structs import replace

from ccmux.engine import labels
from ccmux.engine.hidden import HiddenList, is_hidden
from ccmux.engine.labels import LabelKeeper
from ccmux.model.session import CUT_OFF, Kind, Session, State
from ccmux.model.times import is_since
from ccmux.sources.base import Backlog, Dormant, Inputs, OpenSource, Report, Reporter, Services, Source

SAFETY_TICK = 30.0  # how often to `verify`
_log = logging.getLogger(__name__)
_labels = lru_cache(maxsize=1)(labels.labels)  # projects change far less often than sessions do


class Engine:
    def __init__(
        self,
        sources: Sequence[OpenSource],
        services: Services,
        warn: Callable[[str], object] = _log.warning,
        dormant: Sequence[Dormant] = (),
    ) -> None:
        self._services = services
        self._dormant = list(dormant)
        self._watcher = services.watcher
        opened = [open_source(services) for open_source in sources]
        self.sources = {source.program.name: source for source in opened}
        self.reporters: list[Reporter] = list(opened)  # the sources, and those that report on far sessions
        self._inputs: Inputs | None = None
        self._reports: list[Report] = []
        self._merged = Report()
        self._is_stale = True
        self._keeper = LabelKeeper()
        self._hidden_list = HiddenList(warn)
        self._hidden = self._hidden_list.load()
        self._watcher.file(str(self._hidden_list.path), self._reload_hidden)

    @property
    def is_busy(self) -> bool:
        """True while `step` has work that needs no further event."""
        return self._is_stale or self._merged.backlog is not Backlog.NONE

    @property
    def labels(self) -> Mapping[str, str]:
        """By key: those that the monitor has given out for good."""
        return self._keeper.labels

    def tell(self, inputs: Inputs) -> None:
        if inputs != self._inputs:
            self._inputs, self._is_stale = inputs, True
            for source in self.reporters:
                source.tell(inputs)
            self._wake_sources()

    def step(self) -> Report:
        """One bounded step of each source. The report is the same object for as long as nothing changes."""
        reports = [source.step() for source in self.reporters]
        if self._is_stale or reports != self._reports:
            self._reports, self._is_stale = reports, False
            reports = [_with_cut_off(report, self._inputs) for report in reports]
            if (merged := _merge(reports, self._hidden, self._kept_labels(reports))) != self._merged:
                self._merged = merged
            if self._services.is_monitor:
                self._keeper.note(merged)
        return self._merged

    def verify(self) -> None:
        self._watcher.verify()
        self._wake_sources()
        for source in self.reporters:
            source.verify()

    def close(self) -> None:
        for source in self.reporters:
            source.close()
        self._watcher.close()

    def _kept_labels(self, reports: Sequence[Report]) -> Mapping[str, str]:
        given = self._inputs.labels if self._inputs else {}
        if not self._services.is_monitor:
            return given
        return self._keeper.kept([one for report in reports for one in report.sessions], given)

    def _wake_sources(self) -> None:
        for one in list(self._dormant):
            if self._inputs and one.is_needed(self._inputs):
                self._dormant.remove(one)
                source = one.open(self._services)
                source.tell(self._inputs)
                self.reporters.append(source)
                self._is_stale = True
                if isinstance(source, Source):
                    self.sources[source.program.name] = source

    def _reload_hidden(self, _: str) -> None:
        self._hidden, self._is_stale = self._hidden_list.load(), True


def _with_cut_off(report: Report, inputs: Inputs | None) -> Report:
    marks = {key: pane.cut_off for key, pane in inputs.panes.items() if pane.cut_off} if inputs else {}

    def marked(session: Session) -> Session:
        conversation, _, opened_at = marks.get(session.pane or "", "").partition(" ")
        is_its_own = conversation == session.id and opened_at.isdecimal() and session.state is State.IDLE
        is_untouched = is_its_own and not is_since(session.prompt_taken_at, int(opened_at))
        return replace(session, reason=CUT_OFF) if is_untouched else session

    return replace(report, sessions=tuple(map(marked, report.sessions))) if marks else report


def _merge(reports: Sequence[Report], hidden: Mapping[str, float], kept: Mapping[str, str]) -> Report:
    sessions = _with_one_owner_a_pane(reports)
    taken = frozenset().union(*(report.panes for report in reports))
    finished_jobs = {key: state for report in reports for key, state in report.finished_jobs.items()}
    current = sorted((one for one in sessions if one.key not in finished_jobs), key=_numbering_order)
    finished = sorted((one for one in sessions if one.key in finished_jobs), key=_numbering_order)
    sessions = current + finished
    successors = {key: other for report in reports for key, other in report.successors.items()}
    listed = {one.key for one in current}
    inherited = {other: kept[key] for key, other in successors.items() if key in kept and key not in listed}
    kept = {**inherited, **kept}
    names = _labels(tuple(map(_project, current)), tuple(kept.get(one.key) for one in current))
    if finished:  # they must not change what the others are called
        names = names + labels.labels(list(map(_project, finished)), [*[None] * len(finished), *names])
    return Report(
        sessions=tuple(
            replace(session, label=label, hidden=is_hidden(session, hidden))
            for session, label in zip(sessions, names, strict=True)
        ),
        panes=taken,
        exits={key: at for report in reports for key, at in report.exits.items()},
        finished_jobs=finished_jobs,
        successors=successors,
        zombies=sum(report.zombies for report in reports),
        backlog=max((report.backlog for report in reports), default=Backlog.NONE),
    )


def _with_one_owner_a_pane(reports: Sequence[Report]) -> list[Session]:
    every = [session for report in reports for session in report.sessions]
    if sum(bool(report.panes) for report in reports) < 2:
        return every
    owners = {pane: one.key for one in sorted(every, key=_claim, reverse=True) for pane in one.panes}
    placed = (_without_panes(one, {pane for pane in one.panes if owners[pane] != one.key}) for one in every)
    return [one for one in placed if one.panes or one.kind is not Kind.TITLE]


def _claim(session: Session) -> tuple[bool, bool, float]:
    """The strongest first. An agent that another runs as its tool began later than that one."""
    return session.kind is Kind.TITLE, session.state is State.SUSPENDED, session.started or math.inf


def with_label(session: Session) -> Session:
    """For a session that is shown alone."""
    return replace(session, label=_project(session)[-1])


def _project(session: Session) -> tuple[str, ...]:
    parts = labels.project_parts(session.cwd) if session.cwd else (session.label or session.program,)
    return (*parts[:-1], f"{session.host}:{parts[-1]}") if session.host else parts


def _without_panes(session: Session, taken: set[str]) -> Session:
    if taken.isdisjoint(session.panes):
        return session
    panes = tuple(pane for pane in session.panes if pane not in taken)
    return replace(session, pane=panes[0] if panes else None, panes=panes)


def _numbering_order(session: Session) -> tuple[bool, float, int, str]:
    """Oldest first. Sessions without a process come last, so they never renumber one with."""
    return session.kind is Kind.RECENT, session.started or -math.inf, session.pid or 0, session.key
