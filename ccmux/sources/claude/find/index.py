"""Every transcript under one `projects/` directory, and when each was last written."""

import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from os.path import basename, join

from msgspec import Struct

from ccmux.model.times import is_since, latest
from ccmux.sources.claude.formats import paths
from ccmux.sources.claude.formats.transcript.opening import Opening
from ccmux.sources.claude.transcript import peek_opening
from ccmux.system.files import modified, names_in
from ccmux.system.watch.request import Pace, Watch
from ccmux.system.watch.watcher import Watcher


class _Folder(Struct):
    watch: Watch
    sessions: dict[str, float] = {}  # by id: when each was last written
    openings: dict[str, Opening] = {}  # by path, of those that were asked for
    newest: float | None = None


class TranscriptIndex:
    """`on_change` gets the path of a transcript that grew, or None when one came or went."""

    def __init__(self, root: str, watcher: Watcher, on_change: Callable[[str | None], object]) -> None:
        self._root = root
        self._watcher = watcher
        self._on_change = on_change
        self._folders: dict[str, _Folder] = {}
        self._found: dict[str, list[str]] = {}  # session id: the folders that hold it
        self._watch = watcher.directory(root, self._root_changed, Pace.SLOW)
        self._root_changed(root)

    def close(self) -> None:
        for watch in (self._watch, *(folder.watch for folder in self._folders.values())):
            watch.close()

    def path(self, folder: str, session_id: str) -> str:
        return f"{self._root}/{folder}/{session_id}.jsonl"

    def find(self, session_id: str) -> str | None:
        """A transcript moves with its session, and some versions leave a stub behind: the newest wins."""
        if session_id not in self._found:
            folders = self._folders
            self._found[session_id] = [name for name in folders if session_id in folders[name].sessions]
        holders = self._found[session_id]
        newest = max(holders, key=lambda name: self._folders[name].sessions[session_id], default=None)
        return self.path(newest, session_id) if newest else None

    def written_since(self, moment: float | None, folder: str | None = None) -> Iterator[tuple[str, float]]:
        for name in self._folders if folder is None else self._folders.keys() & {folder}:
            if is_since((contents := self._folders[name]).newest, moment):
                for session_id, written in contents.sessions.items():
                    if is_since(written, moment):
                        yield self.path(name, session_id), written

    def opening(self, path: str) -> Opening:
        known = self._folders[paths.project_folder(path)].openings
        if (opening := known.get(path) or peek_opening(path)).complete:
            known[path] = opening
        return opening

    def _root_changed(self, path: str) -> None:
        for name in {*names_in(path), *self._folders} if path == self._root else [basename(path)]:
            self._scan(name)

    def _scan(self, name: str) -> None:
        directory = join(self._root, name)
        if not os.path.isdir(directory):
            if gone := self._folders.pop(name, None):
                gone.watch.close()
                self._list_changed()
            return
        if name not in self._folders:
            watch = self._watcher.directory(directory, partial(self._folder_changed, name), Pace.RARE)
            self._folders[name] = _Folder(watch)
        folder = self._folders[name]
        folder.sessions, folder.openings = _transcripts_in(directory), {}
        folder.newest = max(folder.sessions.values(), default=None)
        self._list_changed()

    def _folder_changed(self, name: str, path: str) -> None:
        folder = self._folders[name]
        if path == folder.watch.path:
            self._scan(name)
        elif paths.is_transcript(basename(path)):
            session_id, written = paths.session_id(path), modified(path)
            was_known = folder.sessions.pop(session_id, None) is not None
            if written is not None:
                folder.sessions[session_id] = written
                folder.newest = latest(folder.newest, written)
            if was_known and written is not None:
                self._on_change(path)
            else:
                folder.openings.pop(path, None)
                self._list_changed()

    def _list_changed(self) -> None:
        self._found.clear()
        self._on_change(None)


def _transcripts_in(directory: str) -> dict[str, float]:
    found = {}
    with suppress(OSError), os.scandir(directory) as entries:
        for entry in entries:
            if paths.is_transcript(entry.name):
                try:  # in this loop, `suppress` would cost as much as the stat
                    found[entry.name.removesuffix(".jsonl")] = entry.stat().st_mtime
                except OSError:
                    continue
    return found
