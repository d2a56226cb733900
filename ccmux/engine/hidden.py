"""The list of hidden sessions."""

import time
from collections.abc import Callable, Mapping

from ccmux.errors import CcmuxError
from ccmux.model.session import Session
from ccmux.model.times import is_before
from ccmux.system.files import state_dir
from ccmux.system.stored import StoredFile, Versioned

VERSION = 1
_MOST_KEPT = 1000


class _Stored(Versioned):
    hidden: dict[str, float]  # session id: when it was hidden


def _entry(session: Session) -> str:
    return session.id or session.key


def is_hidden(session: Session, entries: Mapping[str, float]) -> bool:
    """A session stays hidden until its next activity."""
    hidden_at = entries.get(_entry(session))
    return hidden_at is not None and not is_before(hidden_at, session.active)


class HiddenList:
    def __init__(self, warn: Callable[[str], object]) -> None:
        self.path = f"{state_dir()}/hidden.json"
        self._file = StoredFile(self.path, _Stored(VERSION, {}), "the list of hidden sessions", warn)
        self._warn = warn

    def load(self) -> dict[str, float]:
        """For readers, who carry on without the list if they must."""
        try:
            return self._file.load().hidden
        except CcmuxError as error:
            self._warn(str(error))
            return {}

    def set(self, session: Session, *, hidden: bool) -> None:
        def change(stored: _Stored) -> _Stored:
            entries = {key: at for key, at in stored.hidden.items() if key != _entry(session)}
            if hidden:
                entries[_entry(session)] = max(time.time(), session.active or 0)
            return _Stored(VERSION, dict(sorted(entries.items(), key=lambda item: item[1])[-_MOST_KEPT:]))

        self._file.update(change)

    def clear(self) -> None:
        self._file.update(lambda _: _Stored(VERSION, {}))
