"""The engine for commands other than the monitor. They use tmux where there is one, and need none."""

import os
from collections.abc import Callable

from ccmux.config import Settings
from ccmux.errors import CcmuxError
from ccmux.model import Session
from ccmux.monitor.engine import Engine
from ccmux.system.loop import Alarm, Loop
from ccmux.tmux import snapshot
from ccmux.tmux.server import NoAnswer, Server

_TMUX_INTERVAL = 2.0  # the hooks wake only the monitor, so others have to ask
_MONITOR_LAG = 0.2  # by then the monitor has marked a turn that nobody saw end
_SAFETY_TICK = 30.0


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
        self._ask_tmux()
        self._loop = Loop() if follow else None
        self.engine = Engine(self.settings, self._loop, history=history, warn=warn)
        self.engine.set_panes(self.seen.panes if self.seen else ())
        self.sessions: list[Session] = []
        if self._loop:
            self._soon = Alarm(self._loop, self._update_panes)
            self._loop.every(_TMUX_INTERVAL, self._update_panes)
            self._loop.every(_SAFETY_TICK, self.engine.verify)

    def look(self) -> list[Session]:
        """Every session, with nothing left to read."""
        self.sessions = self.engine.look()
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
        self.engine.set_panes(self.seen.panes if self.seen else ())

    def _ask_tmux(self) -> None:
        had_server, self.seen = self.seen is not None, None
        if self.is_stuck or not os.path.exists(self.server.socket):
            return
        try:
            self.seen = snapshot.take(self.server)
            if not had_server:
                self.settings, self.problems = snapshot.read_settings(self.server)
        except NoAnswer as error:
            self.is_stuck = True
            self._warn(f"{error}, so panes are left out")
        except CcmuxError:
            self.seen = None
