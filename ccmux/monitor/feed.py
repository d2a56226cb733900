"""The engine for commands other than the monitor. They use tmux where there is one, and need none."""

import os
import time
from collections.abc import Callable

from ccmux.config import Settings
from ccmux.errors import CcmuxError
from ccmux.model import Session
from ccmux.monitor.engine import SAFETY_TICK, Engine
from ccmux.system.loop import Alarm, Loop
from ccmux.tmux import snapshot
from ccmux.tmux.server import NoAnswer, Server

_TMUX_INTERVAL = 2.0  # the hooks wake only the monitor, so others have to ask
_MONITOR_LAG = 0.2  # by then the monitor has marked a turn that nobody saw end
_AFTER_A_STALL = 5.0  # each question to a stopped server holds up everything else


class Feed:
    """With `follow`, it keeps up with changes for as long as `wait` is called."""

    def __init__(
        self, server: Server, warn: Callable[[str], object], *, follow: bool = False, history: bool = False
    ) -> None:
        self.server = server
        self.settings = Settings()
        self.problems: list[str] = []
        self.seen: snapshot.Snapshot | None = None
        self._warn = warn
        self.is_stuck = False
        self._ask_again_at = 0.0
        self._ask_tmux()
        self._loop = Loop() if follow else None
        self.engine = Engine(self.settings, self._loop, history=history, warn=warn)
        self._tell_engine()
        self.sessions: list[Session] = []
        if self._loop:
            self._soon = Alarm(self._loop, self._update_panes)
            self._loop.every(_TMUX_INTERVAL, self._update_panes)
            self._loop.every(SAFETY_TICK, self.engine.verify)

    def look(self, *, past: bool = True) -> list[Session]:
        self.sessions = self.engine.look(past=past)
        return self.sessions

    def wait(self, timeout: float | None = None) -> list[Session]:
        """The sessions after the next event: the same list object if it changed nothing."""
        assert self._loop
        self._loop.wait(0 if self.engine.is_busy else timeout)
        before, sessions = self.sessions, self.engine.refresh()
        if sessions is not before:
            if {one.pid for one in sessions if not one.panes} - {one.pid for one in before} - {None}:
                self._update_panes()
                sessions = self.engine.refresh()
            if [one.state for one in sessions] != [one.state for one in before]:
                self._soon.set(_MONITOR_LAG)
        self.sessions = sessions
        return sessions

    def interrupt(self) -> None:
        """End the present `wait`, from another thread."""
        assert self._loop
        self._loop.wake()

    def close(self) -> None:
        self.engine.close()
        if self._loop:
            self._loop.close()

    def _update_panes(self) -> None:
        self._ask_tmux()
        self.engine.configure(self.settings)
        self._tell_engine()

    def _tell_engine(self) -> None:
        seen = self.seen or snapshot.Snapshot()
        self.engine.set_panes(seen.panes)
        self.engine.learn_departures(seen.departures)

    def _ask_tmux(self) -> None:
        """A server that does not answer keeps the panes that it had."""
        if time.monotonic() < self._ask_again_at:
            return
        was_stuck, self.is_stuck = self.is_stuck, False
        try:
            seen = snapshot.take(self.server) if os.path.exists(self.server.socket) else None
            if seen and not self.seen:
                self.settings, self.problems = snapshot.read_settings(self.server)
            self.seen = seen
        except NoAnswer as error:
            self.is_stuck, self._ask_again_at = True, time.monotonic() + _AFTER_A_STALL
            if not was_stuck and not self.seen:
                self._warn(f"{error}, so panes are left out")
        except CcmuxError:
            self.seen = None
