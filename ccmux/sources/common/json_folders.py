"""Directories of small JSON files, mirrored in memory."""

import os
import re
import time
from collections.abc import Callable
from os.path import basename, dirname, join
from typing import Generic, TypeVar

from msgspec.json import Decoder

from ccmux.sources.common.decoding import decode, is_json
from ccmux.system.files import modified, names_in, read_small
from ccmux.system.watch.request import Pace, Watch
from ccmux.system.watch.watcher import Watcher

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
            if _reload(self.values, self.unreadable, name, join(self.directory, name), self._decoder):
                self._on_change()


def _was_just_written(path: str) -> bool:
    written = modified(path)
    return written is not None and abs(time.time() - written) < 1


class JsonSubfolders(Generic[T]):
    """One file of a fixed name in each subdirectory, such as `jobs/*/state.json`.

    Most are of work that has finished. Only those named to `follow` are watched closely.
    """

    def __init__(
        self,
        directory: str,
        name: str,
        decoder: Decoder[T],
        watcher: Watcher,
        on_change: Callable[[], object],
    ) -> None:
        self.values: dict[str, T] = {}  # by the subdirectory's name
        self.unreadable: set[str] = set()
        self.changes = 0  # how often `values` has changed
        self._directory = directory
        self._name = name
        self._decoder = decoder
        self._watcher = watcher
        self._on_change = on_change
        self._watches: dict[str, Watch] = {}
        self._followed: set[str] = set()
        self._watch = watcher.directory(directory, self._changed, Pace.RARE)
        self._changed(directory)

    def follow(self, keys: set[str]) -> None:
        for key in self._followed - keys:
            self._watches[key].set_pace(Pace.RARE)
            if not os.path.isdir(join(self._directory, key)):
                self._drop(key)
        for key in keys - self._followed:
            self._add(key).set_pace(Pace.QUICK)
        self._followed = keys

    def reload(self, keys: set[str]) -> None:
        for key in keys:
            self._load(key)

    def close(self) -> None:
        for watch in (self._watch, *self._watches.values()):
            watch.close()

    def _changed(self, path: str) -> None:
        is_subfolder = dirname(path) == self._directory
        names = {basename(path)} if is_subfolder else self._watches.keys() ^ set(names_in(path))
        for key in names - self._followed:
            if os.path.isdir(join(self._directory, key)):
                self._add(key)
            elif key in self._watches:
                self._drop(key)

    def _add(self, key: str) -> Watch:
        if key not in self._watches:
            path = join(self._directory, key, self._name)
            self._watches[key] = self._watcher.file(path, lambda _: self._load(key), Pace.RARE)
        self._load(key)
        return self._watches[key]

    def _drop(self, key: str) -> None:
        self._watches.pop(key).close()
        self._load(key)

    def _load(self, key: str) -> None:
        if _reload(self.values, self.unreadable, key, join(self._directory, key, self._name), self._decoder):
            self.changes += 1
            self._on_change()


def _reload(values: dict[str, T], unreadable: set[str], key: str, path: str, decoder: Decoder[T]) -> bool:
    """True if its value has changed."""
    before, data = values.get(key), read_small(path)
    unreadable.discard(key)
    if (value := decode(decoder, data)) is not None:
        values[key] = value
        return value != before
    if exists := os.path.lexists(path):
        unreadable.add(key)
    is_torn = exists and not is_json(data)  # then the last good value stands until the next write
    return not is_torn and values.pop(key, None) is not None
