"""Reading a rollout of any size: its first line, which says whose it is, and then its end."""

import os
from contextlib import suppress

from ccmux.sources.codex.formats.matching import THREAD_ID
from ccmux.sources.codex.formats.thread import Thread
from ccmux.system.tail import Rewritten, Tail

END = 4 << 20


def thread_id(path: str) -> str | None:
    """Of a rollout, or of a thread's lock."""
    found = THREAD_ID.search(name := os.path.basename(path))
    is_threads = name.endswith(".lock") or (name.startswith("rollout-") and name.endswith(".jsonl"))
    return found[0] if found and is_threads else None


class Rollout:
    def __init__(self, path: str, end: int = END) -> None:
        self.path = path
        self.thread = Thread()
        self.is_stale = True
        self._end = end
        self._tail: Tail | None = None

    def read(self) -> None:
        """One slice."""
        try:
            self.read_or_raise()
        except (OSError, Rewritten) as error:
            self.thread, self._tail, self.is_stale = Thread(), None, isinstance(error, Rewritten)

    def read_or_raise(self) -> None:
        if self._tail is None:
            start = max(os.path.getsize(self.path) - self._end, 0)
            if start:
                self.thread.apply(_first_line(self.path))
            self._tail = Tail(self.path, start)
        self.thread.apply(self._tail.read())
        self.is_stale = self._tail.is_behind


def _first_line(path: str) -> bytes:
    tail, lines = Tail(path), b""
    with suppress(Rewritten):
        while not (lines := tail.read(64 << 10)) and tail.is_behind:
            pass
    return lines.partition(b"\n")[0]
