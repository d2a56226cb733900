"""Reading a rollout of any size: its first line, which says whose it is, and then its end."""

import os
from collections.abc import Callable
from contextlib import suppress

from ccmux.sources.base import Inputs
from ccmux.sources.codex.files import earlier_parts, origin_of, slices_back
from ccmux.sources.codex.formats.thread import Thread
from ccmux.sources.common.followers import Follower
from ccmux.system.tail import Rewritten, Tail
from ccmux.system.watch.watcher import Watcher

END = 4 << 20
_EARLIER = 128 << 10  # of the part that a rewind or a fork has kept


class Rollout(Follower):
    def __init__(self, path: str, watcher: Watcher, on_change: Callable[[], object]) -> None:
        self.path = path
        self.thread = Thread()
        self._tail: Tail | None = None
        self._is_behind = True
        self._watch = watcher.file(path, lambda _: on_change())

    @property
    def is_behind(self) -> bool:
        return self._is_behind and not self.failure

    def read(self, now: float, inputs: Inputs) -> None:
        try:
            if self._tail is None or not self._tail.size:  # it is made before its first line is written
                self._tail = _open(self.path, END, self.thread)
            self.thread.apply(self._tail.read())
            self._is_behind, self.failure = self._tail.is_behind, None
        except (OSError, Rewritten) as error:
            self.thread, self._tail, self._is_behind = Thread(), None, isinstance(error, Rewritten)

    def close(self) -> None:
        self._watch.close()


def end_of(path: str, length: int = END) -> Thread:
    """From one look at its last bytes. Raises OSError."""
    thread = Thread()
    with suppress(Rewritten):
        for lines in _open(path, length, thread).slices():
            thread.apply(lines)
    return thread


def _open(path: str, length: int, thread: Thread) -> Tail:
    """A Tail of its last bytes. The thread gets what it needs of all before them now."""
    thread.origin = origin_of(path)
    start = max(os.path.getsize(path) - length, 0)
    if not start and thread.origin and thread.origin.base and (part := next(earlier_parts(path), None)):
        thread.apply(next(slices_back(part, _EARLIER), b""))
        thread.end_earlier_part()
    thread.turns += bool(start or (thread.origin and thread.origin.base))  # what is not read had one
    return Tail(path, start)
