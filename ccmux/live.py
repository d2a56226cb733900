"""The engine for commands other than the monitor. They use tmux where there is one, and need none."""

import os
import time
from collections.abc import Callable

from msgspec.structs import replace

from ccmux.config import Settings
from ccmux.engine.attention import with_unseen
from ccmux.engine.engine import SAFETY_TICK
from ccmux.errors import CcmuxError
from ccmux.model.session import Kind, Session, State
from ccmux.model.times import is_before
from ccmux.monitor.wiring import Wiring
from ccmux.sources.base import NO_FINISHED_JOBS, Backlog, FinishedJobs, Report, Source
from ccmux.system.loop import Alarm, Loop
from ccmux.tmux.server import NoAnswer, Server
from ccmux.tmux.snapshot import Snapshot, read_settings, take_snapshot

_TMUX_INTERVAL = 2.0  # the hooks wake only the monitor, so others have to ask
_MONITOR_LAG = 0.2  # by then the monitor has marked a turn that nobody saw end
_AFTER_A_STALL = 5.0  # each question to a stopped server holds up everything else


class Live:
    """With `follow`, it keeps up with changes for as long as `wait` is called."""

    def __init__(
        self,
        server: Server,
        warn: Callable[[str], object],
        *,
        follow: bool = False,
        jobs: FinishedJobs = NO_FINISHED_JOBS,
        with_hosts: bool = True,
        own_client: str | None = None,
    ) -> None:
        self.own_client = own_client  # the tmux client in whose popup this command runs
        self._with_hosts = with_hosts
        self.server = server
        self.settings = Settings()
        self.problems: list[str] = []
        self.snapshot: Snapshot | None = None
        self.is_stuck = False
        self.report = Report()
        self.sessions: list[Session] = []  # the report's, with tmux's marks
        self.warn = warn
        self._ask_again_at: float | None = None
        self._loop = Loop() if follow else None
        self._wiring = Wiring(server, self._loop, self._update_panes, warn, jobs)
        self.sources = self._wiring.engine.sources
        self.reporters = self._wiring.engine.reporters
        self._soon = Alarm(self._loop, self._update_panes)
        self._update_panes()
        if self._loop:
            self._loop.every(_TMUX_INTERVAL, self._update_panes)
            self._loop.every(SAFETY_TICK, self._wiring.engine.verify)

    def look(self, leaving: Backlog = Backlog.NONE) -> list[Session]:
        """The sessions, once no more than `leaving` is left to read."""
        self._step()
        while self.report.backlog > leaving:
            self._step()
        return self.sessions

    def look_again(self) -> list[Session]:
        """The sessions as they are this moment."""
        if self._loop:
            self._loop.wait(0)
        self._update_panes()
        self._wiring.engine.verify()
        return self.look(Backlog.EARLIER)

    def source_of(self, session: Session) -> Source:
        """Through this, no path or pid of another machine is ever used on this one."""
        if session.host:
            raise CcmuxError(f"{session.shown_name} is on {session.host}; run that command there")
        if not session.is_local:
            raise CcmuxError(
                f"{session.shown_name} is known only by its title; go to it in pane {session.pane}"
            )
        return self.sources[session.program]

    def successor(self, session: Session) -> Session:
        """The same process or job now, whatever its id has become, or the job that has taken over."""
        by_key = {one.key: one for one in self.sessions}
        found = by_key.get(session.key) or by_key.get(self.report.successors.get(session.key, ""))
        if found is None and session.kind is Kind.RECENT:  # a process may have claimed it
            found = next((other for other in self.sessions if other.id == session.id), None)
        return found or Session(state=State.ENDED, label=session.label)

    def wait(self, timeout: float | None = None) -> list[Session]:
        """The sessions after the next event: the same list object if it changed nothing."""
        assert self._loop
        self._loop.wait(0 if self._wiring.engine.is_busy else timeout)
        self._step()
        return self.sessions

    def when_readable(self, descriptor: int, callback: Callable[[], object]) -> None:
        assert self._loop
        self._loop.add_reader(descriptor, callback)

    def interrupt(self) -> None:
        """End the present `wait`, from another thread."""
        assert self._loop
        self._loop.wake()

    def close(self) -> None:
        self._wiring.engine.close()
        if self._loop:
            self._loop.close()

    def _step(self) -> None:
        self.report = self._wiring.step()
        before = self.sessions
        sessions = with_unseen(
            self.report.sessions, self.snapshot.unseen_panes if self.snapshot else frozenset()
        )
        if sessions != before:
            self.sessions = sessions
            if [one.state for one in sessions] != [one.state for one in before]:
                self._soon.set(_MONITOR_LAG)

    def _update_panes(self) -> None:
        self._ask_tmux()
        settings = self.settings if self._with_hosts else replace(self.settings, hosts=())
        self._wiring.tell(self.snapshot or Snapshot(), settings)

    def _ask_tmux(self) -> None:
        """A server that does not answer keeps the panes that it had."""
        if is_before(time.monotonic(), self._ask_again_at):
            return
        exists = os.path.exists(self.server.socket)
        was_stuck, self.is_stuck = self.is_stuck, False
        try:
            snapshot = take_snapshot(self.server, self.snapshot, with_options=True) if exists else None
            if snapshot and (self.snapshot is None or snapshot.options != self.snapshot.options):
                self.settings, self.problems = read_settings(self.server, snapshot.options)
            self.snapshot = snapshot
        except NoAnswer as error:
            self.is_stuck, self._ask_again_at = True, time.monotonic() + _AFTER_A_STALL
            if not was_stuck and not self.snapshot:
                self.warn(f"{error}, so panes are left out")
        except CcmuxError:
            self.snapshot = None
