"""A session's task list, kept by Claude Code as one file per task."""

from collections.abc import Callable
from os.path import join

from ccmux.model import Tasks
from ccmux.sources.claude.formats.calls import progress
from ccmux.sources.claude.formats.sidecars import TASK_FILE
from ccmux.sources.decoding import decode
from ccmux.system.files import names_in, read_small
from ccmux.system.watcher import Watcher


class TaskList:
    def __init__(self, directory: str, watcher: Watcher, on_change: Callable[[], object]) -> None:
        self.directory = directory
        self._on_change = on_change
        self._tasks: Tasks | None = None
        self._is_stale = True
        self._watch = watcher.directory(directory, self._changed)

    def close(self) -> None:
        self._watch.close()

    def rescan(self) -> None:
        self._is_stale = True

    def read(self) -> Tasks | None:
        if self._is_stale:
            self._is_stale = False
            names = [name for name in names_in(self.directory) if name.endswith(".json")]
            names.sort(key=lambda name: (len(name), name))
            tasks = [decode(TASK_FILE, read_small(join(self.directory, name)) or b"") for name in names]
            self._tasks = progress([task for task in tasks if task]) if any(tasks) else None
        return self._tasks

    def _changed(self, _: str) -> None:
        self._is_stale = True
        self._on_change()
