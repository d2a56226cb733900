"""A small JSON file of ccmux's own: private, versioned, and replaced as a whole or not at all."""

import fcntl
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Generic, TypeVar

import msgspec

from ccmux.errors import CcmuxError
from ccmux.system.files import make_private, open_private, open_regular
from ccmux.system.loop import wait_until


class Versioned(msgspec.Struct):
    version: int


T = TypeVar("T", bound=Versioned)


@contextmanager
def locked(directory: str) -> Iterator[None]:
    descriptor = os.open(directory, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        os.close(descriptor)


@contextmanager
def in_turn(directory: str, seconds: float) -> Iterator[None]:
    """Like `locked`, but after that long it goes on without the lock, whose holder may be suspended."""

    def has_lock() -> bool:
        with suppress(BlockingIOError):
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            return True
        return False

    descriptor = os.open(directory, os.O_RDONLY)
    try:
        wait_until(has_lock, seconds)
        yield
    finally:
        os.close(descriptor)


class StoredFile(Generic[T]):
    """`empty` is its content while there is no file. `subject` names that content in a sentence."""

    def __init__(self, path: str, empty: T, subject: str, warn: Callable[[str], object]) -> None:
        self.path = path
        self._stem = os.path.splitext(path)[0]
        self._empty = empty
        self._subject = subject
        self._warn = warn

    def load(self) -> T:
        try:
            return self._load()
        except OSError as error:
            raise CcmuxError(f"cannot read {self.path}: {error.strerror}") from error

    def update(self, change: Callable[[T], T]) -> T:
        """Writes only if `change` gives something new."""
        try:
            make_private(folder := os.path.dirname(self.path))
            with locked(folder):
                before = self._load()
                if (after := change(before)) != before:
                    self._save(after)
                return after
        except OSError as error:
            raise CcmuxError(f"cannot write {self.path}: {error.strerror}") from error

    def _load(self) -> T:
        try:
            with open_regular(self.path) as (descriptor, status):
                data = os.read(descriptor, status.st_size)
        except (FileNotFoundError, NotADirectoryError):
            return self._empty
        import json  # most commands find no file

        try:
            content = json.loads(data.decode("utf-8-sig"))
            if msgspec.convert(content, Versioned).version > self._empty.version:
                raise CcmuxError(f"{self.path} was written by a newer ccmux", "upgrade to use it")
            return msgspec.convert(content, type(self._empty))
        except (msgspec.ValidationError, ValueError, RecursionError):
            self._set_aside()
            return self._empty

    def _set_aside(self) -> None:
        number = 1
        while os.path.exists(aside := f"{self._stem}.damaged-{number}.json"):
            number += 1
        with suppress(FileNotFoundError):  # another ccmux was quicker
            os.rename(self.path, aside)
            self._warn(f"{self._subject} was damaged; it is kept as {aside}")

    def _save(self, content: T) -> None:
        import json

        draft = f"{self._stem}.tmp"  # one name will do under the lock, so crashes leave no heap
        try:
            with open(draft, "wb", opener=open_private) as file:
                # Not msgspec's own JSON, which has no room for a path that is not UTF-8.
                file.write(json.dumps(msgspec.to_builtins(content), separators=(",", ":")).encode() + b"\n")
                file.flush()
                os.fsync(file.fileno())
            os.replace(draft, self.path)
        finally:
            with suppress(FileNotFoundError):
                os.unlink(draft)
