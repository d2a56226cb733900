"""One Codex directory: its threads' names, its daemon, and its rollouts. ccmux only ever reads it."""

import os
import time
from collections.abc import Callable
from contextlib import suppress
from os.path import join

from ccmux.sources.codex.formats.records import NAME, OWNER
from ccmux.sources.common.decoding import decode
from ccmux.system.files import modified, read_small
from ccmux.system.tail import Rewritten, Tail
from ccmux.system.watch.request import Pace, Watch
from ccmux.system.watch.watcher import Watcher

_PROCESS_FOLDERS = ("arg0", "arg0-linux")


class Home:
    """`on_change` gets the path of what has changed."""

    def __init__(self, path: str, watcher: Watcher, on_change: Callable[[str], object]) -> None:
        self.path = path
        self.names: dict[str, str] = {}
        self._watcher = watcher
        self._on_change = on_change
        self._index = Tail(join(path, "session_index.jsonl"))
        self._history = join(path, "history.jsonl")
        self._today: Watch | None = None
        self._watches = [
            watcher.file(self._index.path, on_change),
            watcher.file(self._history, on_change),
            watcher.directory(join(path, "thread-writer-locks"), on_change),
            # Each process makes a folder there. Under a wrapper, nothing else precedes its first dialog.
            *(watcher.directory(join(path, "tmp", name), on_change, Pace.SLOW) for name in _PROCESS_FOLDERS),
        ]

    def close(self) -> None:
        for watch in filter(None, (*self._watches, self._today)):
            watch.close()

    def update(self) -> None:
        today = join(self.path, "sessions", time.strftime("%Y/%m/%d"))
        if self._today is None or self._today.path != today:
            if self._today:
                self._today.close()
            self._today = self._watcher.directory(today, self._on_change)
        try:
            for lines in self._index.slices():
                entries = filter(None, (decode(NAME, line) for line in lines.splitlines()))
                self.names.update({entry.id: entry.thread_name[:200] for entry in entries})
        except (OSError, Rewritten):
            self._index = Tail(self._index.path)

    def daemon_pid(self) -> int | None:
        owner = decode(OWNER, read_small(join(self.path, "app-server-daemon/daemon.pid")))
        return owner.pid if owner else None

    def last_prompt(self) -> tuple[str | None, float | None]:
        """Its thread and time. A prompt that waits for a tool to end is in no rollout yet."""
        with suppress(OSError, Rewritten):
            lines = Tail(self._history, max(os.path.getsize(self._history) - (64 << 10), 0)).read()
            if owner := decode(OWNER, lines.rstrip().rpartition(b"\n")[2]):
                # A file's time is coarse, and may lie before the write.
                return owner.session_id, (modified(self._history) or 0) + 0.01
        return None, None
