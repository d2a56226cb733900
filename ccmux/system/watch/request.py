"""A request to be told of changes to a path, which need not exist.

Its callback gets the path of a directory's changed entry, or the watched path itself, which for a
directory means that anything in it may have changed.
"""

from collections.abc import Callable
from enum import Enum, auto
from typing import Protocol

from msgspec import Struct


class Pace(Enum):
    """How soon a change must be known. Only polling goes by it."""

    QUICK = auto()  # within a second
    SLOW = auto()  # within seconds: what rests, or is known sooner another way
    RARE = auto()  # some time: what has finished, of which there may be thousands


class Backend(Protocol):
    def add(self, watch: "Watch") -> None: ...
    def remove(self, watch: "Watch") -> None: ...
    def retime(self, watch: "Watch") -> None: ...
    def close(self) -> None: ...

    def verify(self) -> None:
        """Catch what raises no event, such as a renamed ancestor."""


class Watch(Struct, eq=False):
    path: str
    callback: Callable[[str], object]
    is_directory: bool
    pace: Pace
    backend: Backend | None = None

    def set_pace(self, pace: Pace) -> None:
        if pace is not self.pace:
            self.pace = pace
            if self.backend:
                self.backend.retime(self)

    def close(self) -> None:
        if self.backend:
            self.backend.remove(self)
            self.backend = None
