"""A request to be told of changes to a path, which need not exist.

Its callback gets the path of a directory's changed entry, or the watched path itself, which for a
directory means that anything in it may have changed.
"""

from collections.abc import Callable
from typing import Protocol


class Backend(Protocol):
    def add(self, watch: "Watch") -> None: ...
    def remove(self, watch: "Watch") -> None: ...
    def close(self) -> None: ...

    def verify(self) -> None:
        """Catch what raises no event, such as a renamed ancestor."""


class Watch:
    __slots__ = ("backend", "callback", "is_directory", "is_urgent", "path")

    def __init__(self, path: str, callback: Callable[[str], object], is_directory: bool, is_urgent: bool):
        self.path = path
        self.callback = callback
        self.is_directory = is_directory
        self.is_urgent = is_urgent  # polling may look at the others only now and then
        self.backend: Backend | None = None

    def close(self) -> None:
        if self.backend:
            self.backend.remove(self)
            self.backend = None
