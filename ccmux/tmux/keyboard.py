"""Typing into a pane, while the user's own keys still reach it.

tmux tests a guard and sends the keys in one step. So they arrive only if nobody has typed there, and the
pane still shows what was read from it. They go through a buffer of their own, which reaches that pane's
program alone: not copy mode, nor a synchronized pane.
"""

import fcntl
import os
import re
import termios
import time
from collections.abc import Iterable
from contextlib import suppress

from ccmux.errors import CcmuxError
from ccmux.model.screen import Screen
from ccmux.system.loop import wait_until
from ccmux.tmux.commands import Command, when
from ccmux.tmux.lock import WindowLock

_QUIET = 2  # whole seconds, as tmux counts them, after which the user is no longer typing
_LONGEST_TYPING = 10.0
_GUARDED_ROWS = 40
_GUARDED_WORDS = 12
_SENT = "sent"


def pasted(text: str) -> str:
    """The keys of one paste. In copy mode, tmux itself would leave out the marks."""
    return f"\x1b[200~{text}\x1b[201~"


class Keyboard:
    """`own_client` is one whose keys go to ccmux itself, in a popup over whatever pane it has in view."""

    def __init__(self, lock: WindowLock, own_client: str | None = None) -> None:
        self._server, self._pane = lock.server, lock.pane
        self._terminal = lock.terminals[lock.pane]
        self._buffer = f"ccmux-{os.getpid()}-{lock.pane[1:]}"
        window, is_off = self._server.expand("#{window_id} #{pane_input_off}", self._pane).split()
        if is_off == "1":
            remedy = f"tmux select-pane -e -t {self._pane}"
            raise CcmuxError(f"pane {self._pane} takes no keys", f"turn them on with: {remedy}")
        self._activity = _activity_format(self._pane, window, own_client)
        self._last_activity: str | None = None
        self.aim()

    def aim(self) -> str:
        """From now on, keys go to the command that is in the foreground now, or nowhere. Returns its name."""
        self._command = self._server.expand("#{pane_current_command}", self._pane)
        return self._command

    @property
    def has_unread_keys(self) -> bool:
        """Whether the program has yet to read some that came earlier."""
        with suppress(OSError):
            return any(fcntl.ioctl(self._terminal, termios.FIONREAD, bytes(4)))
        return False

    @property
    def was_touched(self) -> bool:
        """Whether the user may have typed there since `wait_for_user`."""
        return self._server.expand(self._activity) != self._last_activity

    @property
    def is_in_view(self) -> bool:
        """Whether a user's keys went to it, as of `wait_for_user`."""
        return bool(self._last_activity)

    def wait_for_user(self) -> bool:
        """Until they have stopped typing there. False if they go on. Their next key then stops ours."""

        def is_quiet() -> bool:
            self._last_activity = times = self._server.expand(self._activity)
            return not any(0 <= time.time() - int(at) < _QUIET for at in times.split())

        return wait_until(is_quiet, _LONGEST_TYPING)

    def press(self, keys: str, seen: Screen | None = None, rows: Iterable[int] = ()) -> bool:
        """False if the guard has stopped them. Of `seen`, the cursor and those rows must be as they were."""
        server, pane, buffer = self._server, self._pane, self._buffer
        # Before 3.4, a paste into a dead pane crashes the server.
        facts = {"#{pane_id}": pane, "#{pane_dead}": "0", "#{pane_input_off}": "0"}
        facts |= {"#{pane_current_command}": self._command}
        facts |= {} if self._last_activity is None else {self._activity: self._last_activity}
        facts |= _facts_of(seen, rows) if seen else {}
        doubts = "".join(f"#{{?#{{==:{name},{_literal(value)}}},,x}}" for name, value in facts.items())
        as_it_is = ("-S",) if server.version >= (3, 7) else ()  # or Escape would arrive as "^["
        paste: Command = ("paste-buffer", "-d", "-r", *as_it_is, "-b", buffer, "-t", pane)
        drop: Command = ("delete-buffer", "-b", buffer)
        server.load_buffer(buffer, keys)
        guarded = when(
            f"#{{==:{doubts}.,.}}", paste, ("display-message", "-p", _SENT), otherwise=[drop], target=pane
        )
        return _SENT in server.run(guarded)


def _activity_format(pane: str, window: str, own_client: str | None) -> str:
    """When a key was last typed in each tmux session whose keys go to that pane."""
    is_in_step = f"#{{&&:#{{pane_synchronized}},#{{==:#{{window_id}},{window}}}}}"
    gets_keys = f"#{{||:#{{m:?{pane[1:]},#{{pane_id}}}},{is_in_step}}}"
    has_user = (
        f"#{{&&:#{{session_attached}},#{{!=:#{{session_attached_list}},{_literal(own_client or '')}}}}}"
    )
    return f"#{{S:#{{?#{{&&:{has_user},{gets_keys}}},#{{session_activity}} ,}}}}"


def _facts_of(screen: Screen, rows: Iterable[int]) -> dict[str, str]:
    """Formats that tmux can test. A row goes by its last plain words, so no text becomes a format."""
    facts = {"#{cursor_x} #{cursor_y} #{pane_width}": f"{screen.cursor[0]} {screen.cursor[1]} {screen.width}"}
    for number in list(rows)[-_GUARDED_ROWS:]:
        if words := re.findall(r"[A-Za-z0-9]+", screen.rows[number])[-_GUARDED_WORDS:]:
            facts[f"#{{?#{{C:{'*'.join(word[:40] for word in words)}}},1,0}}"] = "1"
    return facts


def _literal(text: str) -> str:
    return re.sub(r"[#,}]", r"#\g<0>", text)
