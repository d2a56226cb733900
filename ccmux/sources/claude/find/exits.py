"""Telling that an unclaimed transcript has lost its process. Before 2.1.250 an exit may write nothing."""

from collections.abc import Collection
from contextlib import suppress
from itertools import chain
from os.path import join

from ccmux.sources.claude.find.config_dir import ConfigDir
from ccmux.sources.claude.formats import paths, versions
from ccmux.sources.claude.formats.commandline import is_claude
from ccmux.system.process_readers.base import Process
from ccmux.system.processes import ProcessTable
from ccmux.system.tail import lines_back

_LAST_LINES = 64 << 10


class UnrecordedExits:
    def __init__(self, config_dir: ConfigDir) -> None:
        self._config_dir = config_dir
        self._table = ProcessTable()
        self._writers: dict[str, Process] = {}  # by project folder, to spare the walk through all processes

    def has_exited(self, path: str, busy_elsewhere: Collection[int | None]) -> bool:
        """`busy_elsewhere` has the pids of those that are known to write other transcripts."""
        version = versions.release(self._config_dir.index.opening(path).version)
        if version >= versions.EXIT_RECORDED_SINCE or not self._was_run_here(paths.session_id(path)):
            return False
        folder = paths.project_folder(path)
        known = self._writers.pop(folder, None)
        last_found = [known] if known and self._table.is_unchanged(known) else []
        for process in chain(last_found, self._table.everyone()):
            is_free = process.pid not in busy_elsewhere and is_claude(process.name, process.argv)
            if is_free and paths.folder_of(self._table.cwd(process.pid) or "") == folder:
                self._writers[folder] = process
                return False
        return True

    def _was_run_here(self, session_id: str) -> bool:
        """Another machine leaves no history if it shares only transcripts, and else a session file."""
        if any(file.session_id == session_id for file in self._config_dir.session_files.values.values()):
            return False
        with suppress(OSError):
            history = lines_back(join(self._config_dir.path, "history.jsonl"), _LAST_LINES)
            return session_id.encode(errors="replace") in next(history, b"")
        return False
