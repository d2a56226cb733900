"""Sessions that are known only by their terminal title, as behind ssh. Only a moving spinner proves work."""

import re
import time
from collections.abc import Collection

from msgspec import Struct

from ccmux.model.finding import note
from ccmux.model.program import Program
from ccmux.model.screen import Pane
from ccmux.model.session import Kind, Session, State
from ccmux.sources.base import Diagnosis, Inputs, Report, Services, Source
from ccmux.system.loop import Alarm
from ccmux.system.processes import is_shell

_STILL = 4.0  # a frame lasts about a second
_RELAYS = re.compile(r"(auto)?ssh|mosh.*|et|docker.*|podman|nerdctl|kubectl|oc|lxc|incus|tsh|tmux")


class _Sighting(Struct):
    pane: Pane
    is_own: bool  # the command in the pane has set the title, rather than found it there
    moved_at: float | None = None
    working_since: float | None = None


class TitleSource(Source):
    def __init__(self, programs: Collection[Program], services: Services) -> None:
        self._programs = programs
        self._sightings: dict[str, _Sighting] = {}
        self._report = Report()
        self._is_stale = True
        self._alarm = Alarm(services.loop, self.verify)

    def update(self, inputs: Inputs) -> None:
        self._sightings = {key: self._sight(pane) for key, pane in inputs.panes.items()}
        self._is_stale = True

    def step(self) -> Report:
        if self._is_stale:
            self._is_stale = False
            sessions = tuple(filter(None, map(self._session, self._sightings.values())))
            panes = frozenset(pane for session in sessions for pane in session.panes)
            report = Report(sessions=sessions, panes=panes)
            self._report = self._report if report == self._report else report
        return self._report

    def verify(self) -> None:
        self._is_stale = True

    def diagnose(self) -> Diagnosis:
        remedy = "for more, install ccmux on its host, and add that host to @ccmux-hosts"
        return Diagnosis(
            {pane: note(f"{pane}: known only by its title", remedy) for pane in self._report.panes}
        )

    def _sight(self, pane: Pane) -> _Sighting:
        before = self._sightings.get(pane.id)
        if before is None:
            return _Sighting(pane, is_own=_RELAYS.fullmatch(pane.command) is not None)
        if before.pane.title == pane.title:
            is_own = before.is_own and before.pane.command == pane.command
            return _Sighting(pane, is_own, before.moved_at, before.working_since)
        has_moved = all((found := self._match(view)) and found[1]["frame"] for view in (before.pane, pane))
        if has_moved:
            return _Sighting(pane, True, time.time(), before.working_since)
        return _Sighting(pane, True)

    def _match(self, pane: Pane) -> tuple[Program, re.Match[str]] | None:
        matches = ((program, program.match_relayed(pane)) for program in self._programs)
        return next(((program, match) for program, match in matches if match), None)

    def _session(self, sighting: _Sighting) -> Session | None:
        pane, now = sighting.pane, time.time()
        if not sighting.is_own or is_shell(pane.command) or (found := self._match(pane)) is None:
            return None
        program, match = found
        is_working = sighting.moved_at is not None and now < sighting.moved_at + _STILL
        sighting.working_since = (sighting.working_since or now) if is_working else None
        if is_working:
            self._alarm.set(_STILL / 2)
        return Session(
            key=f"title:{pane.id}",
            program=program.name,
            label=pane.command,
            name=None if match["name"] == program.full_name else match["name"][:200],
            kind=Kind.TITLE,
            state=State.WORKING if is_working else State.UNKNOWN,
            since=sighting.working_since,
            active=sighting.working_since,
            pane=pane.id,
            panes=(pane.id,),
        )
