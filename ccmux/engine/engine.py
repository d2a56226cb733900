"""The engine: it steps each source, and merges their reports into one."""

import math
import time
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache

from msgspec.structs import replace

from ccmux.engine import labels
from ccmux.engine.accounts import limits_change_at, with_limits
from ccmux.engine.hidden import HiddenList, is_hidden
from ccmux.engine.labels import LabelKeeper
from ccmux.model.screen import Pane
from ccmux.model.session import CUT_OFF, Kind, Session, State, without_activity
from ccmux.model.times import is_since
from ccmux.sources.base import (
    Backlog,
    Inputs,
    LazySource,
    Report,
    Services,
    Source,
)
from ccmux.system.checkouts import Checkout, checkout_at
from ccmux.system.faults import log_fault
from ccmux.system.loop import Alarm
from ccmux.system.processes import ProcessTable

SAFETY_TICK = 30.0  # how often to `verify`
_labels = lru_cache(maxsize=1)(labels.labels)  # projects change far less often than sessions do


class Engine:
    def __init__(
        self,
        sources: Sequence[LazySource],
        services: Services,
        warn: Callable[[str], object] = lambda _: None,
    ) -> None:
        self.sources: dict[str, Source] = {}  # by name: those that are open
        # The last step found a new process in no pane. Its pane may be new: `respawn-pane` fires no hook.
        self.may_lack_a_pane = False
        self.has_nested_agent = False  # one runs in an inner tmux
        self._lazy_sources = sources
        self._services = services
        self._inputs: Inputs | None = None
        self._reports: dict[str, Report] = {}  # by the source's name
        self._failed: set[str] = set()
        self._merged = Report()
        self._outside: set[int | None] | None = None  # the pids in no pane
        self._starts = 0
        self._is_stale = True
        self._keeper = LabelKeeper()
        self._limits_alarm = Alarm(services.loop, self._expire)
        self._hidden_list = HiddenList(warn)
        self._hidden = self._hidden_list.load()
        services.watcher.file(self._hidden_list.path, self._reload_hidden)

    @property
    def is_busy(self) -> bool:
        """True while `step` has work that needs no further event."""
        return self._is_stale or self._merged.backlog is not Backlog.NONE

    @property
    def labels(self) -> Mapping[str, str]:
        """By key: those that the monitor has given out for good."""
        return self._keeper.labels

    def update(self, inputs: Inputs) -> None:
        if inputs != self._inputs:
            self._inputs, self._is_stale = inputs, True
            for source in self.sources.values():
                source.update(inputs)
            self._open_sources()

    def step(self) -> Report:
        """One bounded step of each source. The report is the same object for as long as nothing changes."""
        reports, self.may_lack_a_pane = {name: self._step_of(name) for name in self.sources}, False
        if self._inputs and (self._is_stale or reports != self._reports):
            self._reports, self._is_stale = reports, False
            panes, every = self._inputs.panes, list(reports.values())
            nested = {key for key, pane in panes.items() if pane.is_nested}
            self.has_nested_agent = any(report.panes & nested for report in every)
            in_sight = (
                {key: pane for key, pane in panes.items() if not pane.is_out_of_sight} if nested else panes
            )
            now = time.time()
            every = [
                replace(one, sessions=tuple(with_limits(one.sessions, one.readings, now))) for one in every
            ]
            merged = _merge(every, in_sight, self._hidden, self._kept_labels(self._inputs))
            if merged != self._merged:
                self._merged = merged
            if changes_at := limits_change_at(merged.sessions, now):
                self._limits_alarm.set(changes_at - now + 0.05)
            if self._services.is_monitor:
                self._keeper.note(merged)
            outside = {session.pid for session in merged.sessions if session.is_local and not session.panes}
            has_new_process = self._outside is not None and bool(outside - self._outside - {None})
            starts = sum(report.starts for report in every)
            self.may_lack_a_pane = has_new_process or starts != self._starts
            self._outside, self._starts = outside, starts
        return self._merged

    def verify(self) -> None:
        self._services.watcher.verify()
        _checkout.cache_clear()
        # A timer stands still while the machine sleeps.
        self._is_stale |= any(session.limits for session in self._merged.sessions)
        self._open_sources()
        for source in self.sources.values():
            source.verify()

    def close(self) -> None:
        for source in self.sources.values():
            source.close()
        self._services.watcher.close()

    def _step_of(self, name: str) -> Report:
        try:
            return self.sources[name].step()
        except Exception as error:  # one agent's trouble must not reach another
            if name not in self._failed:
                log_fault(f"cannot follow {name}", error)
            self._failed.add(name)
            last = self._reports.get(name, Report())
            unknown = tuple(without_activity(session, State.UNKNOWN) for session in last.sessions)
            return replace(last, sessions=unknown, backlog=Backlog.NONE)

    def _kept_labels(self, inputs: Inputs) -> Mapping[str, str]:
        sessions = [session for report in self._reports.values() for session in report.sessions]
        return self._keeper.kept(sessions, inputs.labels) if self._services.is_monitor else inputs.labels

    def _open_sources(self) -> None:
        for lazy in self._lazy_sources:
            if self._inputs and lazy.name not in self.sources and lazy.is_present(self._inputs):
                self.sources[lazy.name], self._is_stale = lazy.open_source(self._services), True
                self.sources[lazy.name].update(self._inputs)

    def _expire(self) -> None:
        self._is_stale = True

    def _reload_hidden(self, _: str) -> None:
        self._hidden, self._is_stale = self._hidden_list.load(), True


def _merge(
    reports: Sequence[Report], panes: Mapping[str, Pane], hidden: Mapping[str, float], kept: Mapping[str, str]
) -> Report:
    placed = (with_repository(_as_placed(session, panes)) for session in _with_one_owner_a_pane(reports))
    sessions = [session for session in placed if session.panes or session.kind is not Kind.TITLE]
    sessions.sort(key=_numbering_order)
    finished_jobs = {key: state for report in reports for key, state in report.finished_jobs.items()}
    current = [session for session in sessions if session.key not in finished_jobs]
    finished = [session for session in sessions if session.key in finished_jobs]
    successors = {key: other for report in reports for key, other in report.successors.items()}
    listed = {session.key for session in current}
    inherited = {other: kept[key] for key, other in successors.items() if key in kept and key not in listed}
    kept = {**kept, **inherited}
    names = _labels(tuple(map(_project, current)), tuple(kept.get(session.key) for session in current))
    if finished:  # they must not change what the others are called
        names = names + labels.labels(list(map(_project, finished)), [*[None] * len(finished), *names])
    return Report(
        sessions=tuple(
            replace(session, label=label, hidden=is_hidden(session, hidden))
            for session, label in zip(current + finished, names, strict=True)
        ),
        panes=frozenset(pane for report in reports for pane in report.panes if pane in panes),
        exits={key: at for report in reports for key, at in report.exits.items()},
        finished_jobs=finished_jobs,
        successors=successors,
        zombies=sum(report.zombies for report in reports),
        backlog=max((report.backlog for report in reports), default=Backlog.NONE),
        awaits_hosts=any(report.awaits_hosts for report in reports),
        host_failures={host: cause for report in reports for host, cause in report.host_failures.items()},
    )


def _as_placed(session: Session, panes: Mapping[str, Pane]) -> Session:
    """With what tmux knows of its pane. A source that is behind may still name one that has closed."""
    session = _without_panes(session, {pane for pane in session.panes if pane not in panes})
    pane = panes.get(session.pane or "")
    if pane is None or not (pane.cut_off or pane.is_nested):
        return session
    conversation, _, opened_at = pane.cut_off.partition(" ")
    is_its_own = conversation == session.id and opened_at.isdecimal() and session.state is State.IDLE
    is_untouched = is_its_own and not is_since(session.prompt_taken_at, int(opened_at))
    return replace(session, reason=CUT_OFF if is_untouched else session.reason, is_nested=pane.is_nested)


def with_repository(session: Session) -> Session:
    checkout = _checkout(session.cwd, session.pid) if session.cwd and session.is_local else None
    if checkout is None:
        return session
    return replace(session, repository=checkout.main, is_in_worktree=checkout.is_linked)


@lru_cache(maxsize=4096)
def _checkout(directory: str, pid: int | None) -> Checkout | None:
    return checkout_at(ProcessTable().outer_path(pid, directory))


def _with_one_owner_a_pane(reports: Sequence[Report]) -> list[Session]:
    every = [session for report in reports for session in report.sessions]
    if sum(bool(report.panes) for report in reports) < 2:
        return every
    owners = {
        pane: session.key for session in sorted(every, key=_claim, reverse=True) for pane in session.panes
    }
    placed = (
        _without_panes(session, {pane for pane in session.panes if owners[pane] != session.key})
        for session in every
    )
    return list(placed)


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
