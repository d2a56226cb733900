"""One Claude Code config directory, mirrored in memory. ccmux only ever reads it."""

import os
import re
from collections.abc import Callable
from contextlib import suppress
from os.path import join
from typing import Protocol, TypeVar

from msgspec.json import Decoder

from ccmux.sources.claude.find.index import TranscriptIndex
from ccmux.sources.claude.formats import sidecars
from ccmux.sources.claude.formats.jobs import ROSTER
from ccmux.sources.common.decoding import decode
from ccmux.sources.common.json_folders import JsonFolder, JsonSubfolders
from ccmux.system.files import modified, names_in, read_small
from ccmux.system.watch.request import Pace
from ccmux.system.watch.watcher import Watcher

T = TypeVar("T")
_STARTUP_TODOS = re.compile(r"([\w-]+)-agent-\1\.json")


class Listener(Protocol):
    def processes_changed(self) -> None: ...
    def files_changed(self) -> None: ...
    def transcript_changed(self, path: str | None) -> None: ...


class ConfigDir:
    def __init__(self, path: str, watcher: Watcher, listener: Listener) -> None:
        self.path = path
        self._watcher = watcher
        rescan, relist = listener.processes_changed, listener.files_changed
        self.session_files = self._folder("sessions", r"\d+\.json", sidecars.SESSION_FILE, relist)
        self.roster = self._folder("daemon", r"roster\.json", ROSTER, rescan)
        self.attachments = self._folder("daemon/attach-journal", r".*\.json", sidecars.PROCESS_RECORD, rescan)
        self.index = TranscriptIndex(join(path, "projects"), watcher, listener.transcript_changed)
        self.jobs = JsonSubfolders(join(path, "jobs"), "state.json", sidecars.JOB_FILE, watcher, relist)
        self.teams = JsonSubfolders(join(path, "teams"), "config.json", sidecars.TEAM_FILE, watcher, relist)
        # The only trace that 1.0 and 2.0 leave as they start.
        self._todos = watcher.directory(join(path, "todos"), lambda _: rescan(), Pace.SLOW)

    @property
    def roster_written(self) -> float | None:
        return modified(join(self.roster.directory, "roster.json"))

    @property
    def unreadable(self) -> int:
        return len(self.session_files.unreadable) + len(self.roster.unreadable) + len(self.jobs.unreadable)

    def reload(self) -> None:
        """What a live session changes. For a caller who watches nothing."""
        self.session_files.reload()
        self.attachments.reload()

    def close(self) -> None:
        folders = self.session_files, self.roster, self.attachments, self.jobs, self.teams
        for part in (*folders, self.index, self._todos):
            part.close()

    def supervisor(self) -> sidecars.ProcessRecord | None:
        return decode(sidecars.PROCESS_RECORD, read_small(join(self.path, "daemon.lock")))

    def startup_todos(self, since: float) -> dict[str, float]:
        """When 1.0 and 2.0 began each session: they write it an empty todo list."""
        todos = {}
        for name in names_in(join(self.path, "todos")):
            if match := _STARTUP_TODOS.fullmatch(name):
                with suppress(OSError):
                    status = os.stat(join(self.path, "todos", name))
                    if status.st_mtime >= since and status.st_size <= len("[]"):
                        todos[match[1]] = status.st_mtime
        return todos

    def _folder(
        self, name: str, pattern: str, decoder: Decoder[T], on_change: Callable[[], object]
    ) -> JsonFolder[T]:
        return JsonFolder(join(self.path, name), pattern, decoder, self._watcher, on_change)
