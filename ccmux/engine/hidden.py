"""The list of hidden sessions: the only data that ccmux stores."""

import fcntl
import os
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

import msgspec

from ccmux.errors import CcmuxError
from ccmux.model import Session
from ccmux.system.files import make_private, open_regular, state_dir
from ccmux.times import is_before

VERSION = 1
_MOST_KEPT = 1000


class _Versioned(msgspec.Struct):
    version: int


class _Stored(_Versioned):
    hidden: dict[str, float]  # session id: when it was hidden


def _entry(session: Session) -> str:
    return session.id or session.key


def is_hidden(session: Session, entries: Mapping[str, float]) -> bool:
    """A session stays hidden until its next activity."""
    hidden_at = entries.get(_entry(session))
    return hidden_at is not None and not is_before(hidden_at, session.active)


class HiddenList:
    def __init__(self, warn: Callable[[str], object]) -> None:
        self.path = state_dir() / "hidden.json"
        self._warn = warn

    def load(self) -> dict[str, float]:
        """For readers, who carry on without the list if they must."""
        try:
            return self._load()
        except CcmuxError as error:
            self._warn(str(error))
        except OSError as error:
            self._warn(f"cannot read {self.path}: {error.strerror}")
        return {}

    def set(self, session: Session, *, hidden: bool) -> None:
        with self._edit() as entries:
            entries.pop(_entry(session), None)
            if hidden:
                entries[_entry(session)] = max(time.time(), session.active or 0)

    def clear(self) -> None:
        with self._edit() as entries:
            entries.clear()

    @contextmanager
    def _edit(self) -> Iterator[dict[str, float]]:
        try:
            make_private(self.path.parent)
            lock = os.open(self.path.parent, os.O_RDONLY)
            try:
                fcntl.flock(lock, fcntl.LOCK_EX)
                hidden = self._load()
                yield hidden
                self._save(dict(sorted(hidden.items(), key=lambda item: item[1])[-_MOST_KEPT:]))
            finally:
                os.close(lock)
        except OSError as error:
            raise CcmuxError(f"cannot write {self.path}: {error.strerror}") from error

    def _load(self) -> dict[str, float]:
        try:
            with open_regular(str(self.path)) as (descriptor, status):
                data = os.read(descriptor, status.st_size)
        except (FileNotFoundError, NotADirectoryError):
            return {}
        try:
            text = data.decode("utf-8-sig")
            if msgspec.json.decode(text, type=_Versioned).version > VERSION:
                raise CcmuxError(f"{self.path} was written by a newer ccmux; upgrade to use it")
            return msgspec.json.decode(text, type=_Stored).hidden
        except (msgspec.DecodeError, UnicodeError, RecursionError):
            self._set_aside()
            return {}

    def _set_aside(self) -> None:
        number = 1
        while (aside := self.path.with_name(f"hidden.damaged-{number}.json")).exists():
            number += 1
        with suppress(FileNotFoundError):  # another ccmux was quicker
            self.path.rename(aside)
            self._warn(f"the list of hidden sessions was damaged; it is kept as {aside}")

    def _save(self, hidden: dict[str, float]) -> None:
        descriptor, name = tempfile.mkstemp(dir=self.path.parent, prefix="hidden.", suffix=".tmp")
        try:
            with open(descriptor, "wb") as file:
                file.write(msgspec.json.encode(_Stored(VERSION, hidden)) + b"\n")
                file.flush()
                os.fsync(descriptor)
            os.replace(name, self.path)
        finally:
            Path(name).unlink(missing_ok=True)
