"""One Claude Code config directory, mirrored in memory. ccmux only ever reads it."""

import os
import re
import time
from collections.abc import Callable
from contextlib import suppress
from os.path import basename, dirname, join
from typing import Generic, Protocol, TypeVar

from msgspec.json import Decoder

from ccmux.sources.claude.formats import sidecars
from ccmux.sources.claude.formats.decoding import decode
from ccmux.sources.claude.formats.jobs import ROSTER
from ccmux.sources.claude.index import TranscriptIndex
from ccmux.system.files import modified, names_in, read_small
from ccmux.system.watch import Watch
from ccmux.system.watcher import Watcher

T = TypeVar("T")
_STARTUP_MARK = re.compile(r"([\w-]+)-agent-\1\.json")
_REWRITE = 0.02  # time for a write in place to finish


class Listener(Protocol):
    def processes_changed(self) -> None: ...
    def files_changed(self) -> None: ...
    def transcript_changed(self, path: str | None) -> None: ...


class JsonFolder(Generic[T]):
    """The files of one directory whose names match. Others, such as key files, are never opened."""

    def __init__(
        self,
        directory: str,
        pattern: str,
        decoder: Decoder[T],
        watcher: Watcher,
        on_change: Callable[[], object],
    ) -> None:
        self.values: dict[str, T] = {}
        self.unreadable: set[str] = set()
        self.directory = directory
        self._pattern = re.compile(pattern)
        self._decoder = decoder
        self._on_change = on_change
        self._watch = watcher.directory(directory, self._changed)
        self.reload()
        if any(_was_just_written(join(directory, name)) for name in self.unreadable):
            time.sleep(_REWRITE)
            self.reload()

    def close(self) -> None:
        self._watch.close()

    def reload(self) -> None:
        self._changed(self.directory)

    def _changed(self, path: str) -> None:
        names = (
            {*names_in(path), *self.values, *self.unreadable} if path == self.directory else {basename(path)}
        )
        for name in filter(self._pattern.fullmatch, names):
            before = self.values.get(name)
            self._load(name)
            if self.values.get(name) != before:
                self._on_change()

    def _load(self, name: str) -> None:
        path = join(self.directory, name)
        self.unreadable.discard(name)
        if (value := decode(self._decoder, read_small(path) or b"")) is not None:
            self.values[name] = value
        elif os.path.lexists(path):
            self.unreadable.add(name)  # probably torn: the last good value stands until the next write
        else:
            self.values.pop(name, None)


def _was_just_written(path: str) -> bool:
    written = modified(path)
    return written is not None and abs(time.time() - written) < 1


class ConfigDir:
    def __init__(self, path: str, watcher: Watcher, listener: Listener) -> None:
        self.path = path
        self._watcher = watcher
        self._listener = listener
        self._job_folders: dict[str, JsonFolder[sidecars.JobFile]] = {}
        rescan = listener.processes_changed
        self.session_files = self._folder(
            "sessions", r"\d+\.json", sidecars.SESSION_FILE, listener.files_changed
        )
        self.roster = self._folder("daemon", r"roster\.json", ROSTER, rescan)
        self.attachments = self._folder("daemon/attach-journal", r".*\.json", sidecars.PROCESS_RECORD, rescan)
        self.index = TranscriptIndex(join(path, "projects"), watcher, listener.transcript_changed)
        self._watches: list[Watch] = [
            watcher.directory(join(path, "jobs"), self._jobs_changed),
            # The only trace that 1.0 and 2.0 leave as they start.
            watcher.directory(join(path, "todos"), lambda _: rescan()),
        ]
        self._jobs_changed(join(path, "jobs"))

    @property
    def jobs(self) -> dict[str, sidecars.JobFile]:
        return {job_id: job for job_id, one in self._job_folders.items() for job in one.values.values()}

    @property
    def roster_written(self) -> float | None:
        return modified(join(self.roster.directory, "roster.json"))

    @property
    def unreadable(self) -> int:
        states = sum(len(folder.unreadable) for folder in self._job_folders.values())
        return len(self.session_files.unreadable) + len(self.roster.unreadable) + states

    def close(self) -> None:
        self.session_files.close()
        self.roster.close()
        self.attachments.close()
        self.index.close()
        for folder in self._job_folders.values():
            folder.close()
        for watch in self._watches:
            watch.close()

    def supervisor(self) -> sidecars.ProcessRecord | None:
        return decode(sidecars.PROCESS_RECORD, read_small(join(self.path, "daemon.lock")) or b"")

    def startup_marks(self, since: float) -> dict[str, float]:
        """When 1.0 and 2.0 began each session: they write it an empty todo list."""
        marks = {}
        for name in names_in(join(self.path, "todos")):
            if match := _STARTUP_MARK.fullmatch(name):
                with suppress(OSError):
                    status = os.stat(join(self.path, "todos", name))
                    if status.st_mtime >= since and status.st_size <= len("[]"):
                        marks[match[1]] = status.st_mtime
        return marks

    def _folder(
        self, name: str, pattern: str, decoder: Decoder[T], on_change: Callable[[], object]
    ) -> JsonFolder[T]:
        return JsonFolder(join(self.path, name), pattern, decoder, self._watcher, on_change)

    def _jobs_changed(self, path: str) -> None:
        is_one = dirname(path) == join(self.path, "jobs")
        for job_id in {basename(path)} if is_one else {*names_in(path), *self._job_folders}:
            exists = os.path.isdir(join(self.path, "jobs", job_id))
            if exists and job_id not in self._job_folders:
                self._job_folders[job_id] = self._folder(
                    f"jobs/{job_id}", r"state\.json", sidecars.JOB_FILE, self._listener.files_changed
                )
            elif not exists and job_id in self._job_folders:
                self._job_folders.pop(job_id).close()
                self._listener.files_changed()
