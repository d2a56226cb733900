"""The permission mode that each session's pane shows.

Claude Code saves nothing when Shift-Tab changes its mode. Without this, a session that its user had reined in
would come back from a power cut with its earlier rights. A screen is read only after keys have reached it.
"""

import time
from collections.abc import Callable, Mapping, Sequence

from ccmux.model.screen import Pane
from ccmux.model.session import Session
from ccmux.sources.registry import PROGRAMS
from ccmux.system.keys import last_read, may_hide_more
from ccmux.system.loop import Alarm, Loop
from ccmux.tmux.capture import capture
from ccmux.tmux.server import Server

_BEATS = 3
_MOST_LOOKS = 8  # at a time, since each holds up the monitor


class ModeWatch:
    def __init__(self, server: Server, loop: Loop, on_change: Callable[[], object]) -> None:
        self.modes: dict[str, str] = {}  # by the session's key
        self.hidden: set[str] = set()  # the keys of those whose mode has stayed covered since their last keys
        self._missed: set[str] = set()  # the same, at the last look alone
        self._server = server
        self._on_change = on_change
        self._sessions: Sequence[Session] = ()
        self._panes: Sequence[Pane] = ()
        self._keys_seen: dict[str, float] = {}  # by key: the access time whose keys have all taken effect
        self._current: dict[str, Pane] = {}  # by key
        self._alarm, self._quick_alarm = Alarm(loop, self._check), Alarm(loop, self._check_current)

    def follow(self, sessions: Sequence[Session], panes: Sequence[Pane]) -> None:
        self._sessions, self._panes = sessions, panes
        if sessions or self._current:
            self._alarm.set_on_beat(_BEATS)

    def _check(self) -> None:
        by_id = {pane.id: pane for pane in self._panes}
        sessions = {session.key: session for session in self._sessions if PROGRAMS[session.program].read_mode}
        panes = {key: by_id[session.pane] for key, session in sessions.items() if session.pane in by_id}
        self.modes = {key: mode for key, mode in self.modes.items() if key in panes}
        self._keys_seen = {key: at for key, at in self._keys_seen.items() if key in panes}
        self.hidden, self._missed = self.hidden & panes.keys(), self._missed & panes.keys()
        typed_in = {key: at for key, at in _last_reads(panes).items() if at != self._keys_seen.get(key)}
        for key in sorted(typed_in, key=lambda key: not panes[key].is_current)[:_MOST_LOOKS]:
            may_have_more = may_hide_more(typed_in[key], time.time())
            self._look(sessions[key], panes[key])
            if not may_have_more and (key in self._missed) == (key in self.hidden):
                self._keys_seen[key] = typed_in[key]
        self._current = {key: pane for key, pane in panes.items() if pane.is_current}
        if typed_in or self._current:
            (self._alarm if typed_in else self._quick_alarm).set_on_beat(_BEATS)

    def _check_current(self) -> None:
        """All that it costs at rest. Before keys can go to another pane, `follow` is called."""
        if self._current and _last_reads(self._current).items() <= self._keys_seen.items():
            self._quick_alarm.set_on_beat(_BEATS)
        else:
            self._check()

    def _look(self, session: Session, pane: Pane) -> None:
        read_mode, screen = PROGRAMS[session.program].read_mode, capture(self._server, pane.id)
        mode = read_mode(screen) if read_mode and screen else None
        key = session.key
        before = self.modes.get(key), key in self.hidden
        if mode:
            self.modes[key] = mode
            self._missed.discard(key)
            self.hidden.discard(key)
        elif key in self.modes:  # one miss is no more than a passing hint, such as "ctrl+c again to exit"
            (self.hidden if key in self._missed else self._missed).add(key)
        if (self.modes.get(key), key in self.hidden) != before:
            self._on_change()


def _last_reads(panes: Mapping[str, Pane]) -> dict[str, float]:
    return {key: at for key, pane in panes.items() if (at := last_read(pane.tty)) is not None}
