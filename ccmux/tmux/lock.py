"""One command at a time uses a window: another may be enlarging it, or be between two keys."""

import fcntl
import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import NamedTuple

from ccmux.errors import CcmuxError
from ccmux.system.loop import wait_until
from ccmux.tmux.server import Server

_LONGEST_WAIT = 60.0


class WindowLock(NamedTuple):
    server: Server
    pane: str
    terminals: dict[str, int]  # by pane: the descriptors that hold the lock

    def take(self) -> None:
        if not wait_until(self._try_all, _LONGEST_WAIT):
            raise CcmuxError(
                f"another ccmux command is still busy with the window of pane {self.pane}; try again"
            )

    def release(self) -> None:
        for descriptor in self.terminals.values():
            fcntl.flock(descriptor, fcntl.LOCK_UN)

    def _try_all(self) -> bool:
        try:
            for descriptor in self.terminals.values():
                fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            self.release()
            return False
        return True


@contextmanager
def lock_window(server: Server, pane: str) -> Iterator[WindowLock]:
    """The lock is on the terminals of the window's panes, so it needs no file and ends with its process."""
    with ExitStack() as stack:
        terminals = {}
        listing = ("list-panes", "-t", pane, "-F", "#{?pane_dead,,#{pane_id} #{pane_tty}}")
        for key, _, tty in (line.partition(" ") for line in server.run(listing, check=False) if line):
            with suppress(OSError):
                terminals[key] = os.open(tty, os.O_RDONLY | os.O_NOCTTY | os.O_NONBLOCK)
                stack.callback(os.close, terminals[key])
        if pane not in terminals:
            raise CcmuxError(f"pane {pane} has gone, or its program has ended")
        lock = WindowLock(server, pane, terminals)
        lock.take()
        yield lock
