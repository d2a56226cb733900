"""Reading a rollout of any size: its first line, which says whose it is, and then its end."""

import os
from collections.abc import Callable
from contextlib import suppress

from ccmux.sources.base import Inputs
from ccmux.sources.codex.formats.matching import THREAD_ID
from ccmux.sources.codex.formats.thread import Thread
from ccmux.sources.common.followers import Follower
from ccmux.system.tail import Rewritten, Tail
from ccmux.system.watch.watcher import Watcher

END = 4 << 20


def thread_id(path: str) -> str | None:
    """Of a rollout, or of a thread's lock."""
    found = THREAD_ID.search(name := os.path.basename(path))
    is_threads = name.endswith(".lock") or (name.startswith("rollout-") and name.endswith(".jsonl"))
    return found[0] if found and is_threads else None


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
            self._tail = self._tail or _open(self.path, END, self.thread)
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
    """A Tail of its last bytes. If those leave out the first line, the thread gets that now."""
    if start := max(os.path.getsize(path) - length, 0):
        thread.apply(next(filter(None, Tail(path).slices(64 << 10)), b"").partition(b"\n")[0])
    return Tail(path, start)
