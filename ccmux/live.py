"""The live sessions, as a command sees them. It runs the engine itself, with a tmux server or without."""

import os
import time
from collections.abc import Callable, Collection, Sequence
from functools import partial
from threading import RLock

from msgspec.structs import replace

from ccmux.config import Settings
from ccmux.engine.attention import with_unseen
from ccmux.engine.engine import SAFETY_TICK, Engine
from ccmux.errors import CcmuxError
from ccmux.model.finding import Finding, Level
from ccmux.model.program import Program
from ccmux.model.screen import OpenCall
from ccmux.model.session import BUSY, Kind, Session, State
from ccmux.model.times import is_before
from ccmux.sources.base import (
    NO_FINISHED_JOBS,
    Archive,
    Backlog,
    FinishedJobs,
    Inputs,
    Report,
    Services,
    lazily,
)
from ccmux.sources.registry import AGENTS, SOURCES
from ccmux.system.loop import Alarm, Loop
from ccmux.system.watch.watcher import Watcher
from ccmux.tmux.inner import InnerTmux
from ccmux.tmux.server import NoAnswer, Server
from ccmux.tmux.snapshot import Snapshot, read_settings, take_snapshot

USUAL_HOST_WAIT = 4.0
_HOST_POLL = 0.005
_TMUX_INTERVAL = 2.0  # the hooks wake only the monitor, so others have to ask
_MONITOR_LAG = 0.2  # by then the monitor has marked a turn that nobody saw end
_AFTER_A_STALL = 5.0  # each question to a stopped server holds up everything else
_capture = lazily("ccmux.tmux.capture", "capture")  # most looks read no screen


def open_engine(
    server: Server, loop: Loop | None, warn: Callable[[str], object], *, is_monitor: bool = False
) -> Engine:
    return Engine(SOURCES, Services(loop, Watcher(loop), partial(_capture, server), is_monitor), warn)


class Live:
    """With `follow`, it keeps up with changes for as long as `wait` is called.

    One thread may look and wait. Others may read its values, and call `archive` and `open_calls`.
    """

    def __init__(
        self,
        server: Server,
        warn: Callable[[str], object] = lambda _: None,
        *,
        follow: bool = False,
        jobs: FinishedJobs = NO_FINISHED_JOBS,
        own_client: str | None = None,
    ) -> None:
        self.server = server
        self.warn = warn
        self.own_client = own_client  # the tmux client in whose popup this command runs
        self.may_leave = Backlog.NONE  # what even a whole look need not read
        self.settings = Settings()
        self.problems: list[str] = []  # with the options
        self.snapshot: Snapshot | None = None
        self.is_stuck = False  # the tmux server does not answer
        self.report = Report()
        self.sessions: list[Session] = []  # the report's, with `unseen` from tmux
        self._jobs = jobs
        self._inner = InnerTmux()
        self._asked: set[str] | None = set()  # the hosts; None for all
        self._ask_again_at: float | None = None
        self._is_tmux_changed = False
        self._lock = RLock()  # held while the sources change
        self._loop = Loop() if follow else None
        self._engine = open_engine(server, self._loop, warn)
        self.sources = self._engine.sources
        self._soon = Alarm(self._loop, self._update_panes)
        self._update_panes()
        if self._loop:
            self._loop.every(_TMUX_INTERVAL, self._update_panes)
            self._loop.every(SAFETY_TICK, self._verify)

    @property
    def programs(self) -> list[Program]:
        """Those of which there is a sign."""
        return [agent.program for name, agent in AGENTS.items() if name in self.sources]

    @property
    def addresses(self) -> dict[str, str]:
        """Where each pane is."""
        return self.snapshot.addresses if self.snapshot else {}

    @property
    def host_troubles(self) -> list[Finding]:
        """Of each host that was asked, and has given no list."""
        findings = self.sources["hosts"].diagnose().files if "hosts" in self.sources else ()
        return [finding for finding in findings if finding.level is Level.PROBLEM]

    def ask_hosts(self, hosts: Collection[str] | None = None) -> None:
        """From now on. Until then no ssh is started, since each login may cost the user a touch of a key."""
        self._asked = None if hosts is None or self._asked is None else self._asked.union(hosts)
        self._update_engine()

    def look(self, *, hosts: bool = False, quick: bool = False) -> list[Session]:
        """The sessions. A `quick` look leaves out the earlier parts of long files, which only add detail."""
        if hosts:
            self.ask_hosts()
        return self.await_hosts(USUAL_HOST_WAIT if hosts else 0, quick=quick)

    def await_hosts(self, patience: float, *, quick: bool = False) -> list[Session]:
        """The sessions, once each host that was asked has answered or failed."""
        deadline = time.monotonic() + patience
        while True:
            self._step()
            if self.report.backlog > (Backlog.EARLIER if quick else self.may_leave):
                continue
            if not (self.report.awaits_hosts and time.monotonic() < deadline):
                return self.sessions
            (self._loop.wait if self._loop else time.sleep)(_HOST_POLL)

    def look_again(self) -> list[Session]:
        """The sessions as they are this moment."""
        if self._loop:
            self._loop.wait(0)
        self._update_panes()
        self._verify()
        return self.look(quick=True)

    def archive(self, program: str) -> Archive:
        with self._lock:
            source = self.sources.get(program)
            return AGENTS[program].open_archive(source.config_dirs() if source else ())

    def open_calls(self, session: Session) -> Sequence[OpenCall]:
        with self._lock:
            return self.sources[session.program].open_calls(session)

    def successor(self, session: Session) -> Session:
        """The same process or job now, whatever its id has become, or the job that has taken over."""
        by_key = {listed.key: listed for listed in self.sessions}
        found = by_key.get(session.key) or by_key.get(self.report.successors.get(session.key, ""))
        if found is None and session.kind is Kind.RECENT:  # a process may have claimed it
            found = next((other for other in self.sessions if other.id == session.id), None)
        return found or Session(state=State.ENDED, label=session.label, program=session.program)

    def wait(self, timeout: float | None = None) -> list[Session]:
        """The sessions after the next event: the same list object if it changed nothing."""
        assert self._loop
        self._loop.wait(0 if self._engine.is_busy else timeout)
        if self._is_tmux_changed:
            self._is_tmux_changed = False
            self._update_panes()
        self._step()
        return self.sessions

    def when_readable(self, descriptor: int, callback: Callable[[], object]) -> None:
        assert self._loop
        self._loop.add_reader(descriptor, callback)

    def interrupt(self) -> None:
        """End the present `wait`, from another thread."""
        assert self._loop
        self._loop.wake()

    def note_change_in_tmux(self) -> None:
        """Have the present `wait` ask tmux again, from another thread."""
        self._is_tmux_changed = True
        self.interrupt()

    def close(self) -> None:
        self._engine.close()
        if self._loop:
            self._loop.close()

    def _step(self) -> None:
        with self._lock:
            self.report = self._engine.step()
            if self._engine.may_lack_a_pane:
                self._update_panes()
                self.report = self._engine.step()
        before, unseen = self.sessions, self.snapshot.unseen_panes if self.snapshot else frozenset()
        if (sessions := with_unseen(self.report.sessions, unseen)) != before:
            self.sessions = sessions
            if [session.state for session in sessions] != [session.state for session in before]:
                self._soon.set(_MONITOR_LAG)

    def _verify(self) -> None:
        with self._lock:
            self._engine.verify()

    def _update_panes(self) -> None:
        self._ask_tmux()
        self._inner.forget()
        self._update_engine()

    def _update_engine(self) -> None:
        asked = tuple(host for host in self.settings.hosts if self._asked is None or host in self._asked)
        settings = replace(self.settings, hosts=asked)
        snapshot = self.snapshot or Snapshot()
        inputs = Inputs(settings, self._inner.panes(snapshot), snapshot.exits, snapshot.labels, self._jobs)
        with self._lock:
            self._engine.update(inputs)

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


def open_by_id(sessions: Sequence[Session]) -> dict[str | None, Session]:
    return {
        session.id: session for session in sessions if session.pid or session.job or session.state in BUSY
    }
