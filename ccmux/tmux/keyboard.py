"""Typing into a pane, with nobody else's keys in between.

While a Keyboard is held, tmux drops every other key for that pane, and other ccmux commands wait.
So what is read from the screen stays true until the key arrives. The text goes through a buffer of its
own, which reaches that pane's program alone: not copy mode, nor a synchronized pane.
"""

import fcntl
import os
import re
import subprocess
import termios
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress

from ccmux.errors import CcmuxError
from ccmux.system.loop import wait_until
from ccmux.tmux.commands import Command, if_as_read, in_pane
from ccmux.tmux.server import Server

_LONGEST_TURN = 30.0  # of another command at the same pane


class Keyboard:
    def __init__(self, server: Server, pane: str, terminal: int) -> None:
        self._server = server
        self._pane = pane
        self._terminal = terminal
        self._buffer = f"ccmux-{os.getpid()}-{pane[1:]}"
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

    def press(self, key: str) -> None:
        self._deliver(key)

    def paste(self, text: str) -> None:
        if self._server.expand("#{pane_in_mode}", self._pane) != "0":
            # There, tmux would leave out the marks that make it one paste.
            raise CcmuxError(f"pane {self._pane} is in copy mode; leave that first")
        self._deliver(text, "-p", "-r")

    def _deliver(self, text: str, *flags: str) -> None:
        server, pane, buffer = self._server, self._pane, self._buffer
        as_it_is = ("-S",) if server.version >= (3, 7) else ()  # or Escape would arrive as "^["
        command = re.sub(r"[#,}]", r"#\g<0>", self._command)
        is_same_program = in_pane(pane, f"#{{==:#{{pane_current_command}},{command}}}")
        paste: Command = ("paste-buffer", "-d", *flags, *as_it_is, "-b", buffer, "-t", pane)
        server.load_buffer(buffer, text)
        server.run(
            ("select-pane", "-e", "-t", pane),
            *if_as_read(is_same_program, paste, ("delete-buffer", "-b", buffer)),
            ("select-pane", "-d", "-t", pane),
        )


@contextmanager
def hold(server: Server, pane: str) -> Iterator[Keyboard]:
    with ExitStack() as stack:
        tty = server.expand("#{pane_tty}", pane)
        if not tty:
            raise CcmuxError(f"pane {pane} has gone")
        terminal = os.open(tty, os.O_RDONLY | os.O_NOCTTY | os.O_NONBLOCK)
        stack.callback(os.close, terminal)
        if not wait_until(lambda: _lock(terminal), _LONGEST_TURN):
            raise CcmuxError(f"another ccmux command is still typing into pane {pane}")
        if server.expand("#{pane_input_off}", pane) == "1":
            raise CcmuxError(f"pane {pane} takes no keys; turn them on with: tmux select-pane -e -t {pane}")
        # However this process ends, the shell gives the keys back. It keeps the lock until it has.
        releaser = subprocess.Popen(
            ["/bin/sh", "-c", 'read -r _; exec "$@"', "sh", *server.argv(("select-pane", "-e", "-t", pane))],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            pass_fds=[terminal],
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
        stack.callback(releaser.communicate)
        server.run(("select-pane", "-d", "-t", pane))
        yield Keyboard(server, pane, terminal)


def _lock(descriptor: int) -> bool:
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True
