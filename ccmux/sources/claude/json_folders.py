"""Directories of small JSON files, mirrored in memory."""

import os
import re
import time
from collections.abc import Callable
from functools import partial
from os.path import basename, dirname, join
from typing import Generic, TypeVar

from msgspec.json import Decoder

from ccmux.sources.claude.formats.decoding import decode, is_json
from ccmux.system.files import modified, names_in, read_small
from ccmux.system.watcher import Watcher

T = TypeVar("T")
_REWRITE = 0.02  # time for a write in place to finish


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
        data = read_small(path) or b""
        if (value := decode(self._decoder, data)) is not None:
            self.values[name] = value
            return
        if exists := os.path.lexists(path):
            self.unreadable.add(name)
        is_torn = exists and not is_json(data)  # then the last good value stands until the next write
        if not is_torn:
            self.values.pop(name, None)


def _was_just_written(path: str) -> bool:
    written = modified(path)
    return written is not None and abs(time.time() - written) < 1


class JsonSubfolders(Generic[T]):
    """One file of a fixed name in each subdirectory, such as `jobs/*/state.json`."""

    def __init__(
        self,
        directory: str,
        name: str,
        decoder: Decoder[T],
        watcher: Watcher,
        on_change: Callable[[], object],
    ) -> None:
        self._directory = directory
        self._open = partial(JsonFolder, pattern=re.escape(name), decoder=decoder, watcher=watcher)
        self._on_change = on_change
        self._folders: dict[str, JsonFolder[T]] = {}
        self._watch = watcher.directory(directory, self._changed)
        self._changed(directory)

    @property
    def values(self) -> dict[str, T]:
        """By the subdirectory's name."""
        return {key: value for key, folder in self._folders.items() for value in folder.values.values()}

    @property
    def unreadable(self) -> int:
        return sum(len(folder.unreadable) for folder in self._folders.values())

    def close(self) -> None:
        self._watch.close()
        for folder in self._folders.values():
            folder.close()

    def _changed(self, path: str) -> None:
        is_one = dirname(path) == self._directory
        for key in {basename(path)} if is_one else {*names_in(path), *self._folders}:
            exists = os.path.isdir(folder := join(self._directory, key))
            if exists and key not in self._folders:
                self._folders[key] = self._open(folder, on_change=self._on_change)
            elif not exists and key in self._folders:
                self._folders.pop(key).close()
                self._on_change()
