"""Learning that files have changed: by inotify where it works, and by stat polling elsewhere.

A watched path need not exist. A callback gets the path of a directory's changed entry, or the
watched path itself, which for a directory means that anything in it may have changed.
"""

from collections.abc import Callable
from typing import TYPE_CHECKING, Protocol

from ccmux.system.loop import Loop
from ccmux.system.platform import has_linux_shortcuts

if TYPE_CHECKING:
    from ccmux.system.polling import Poller


class Backend(Protocol):
    def add(self, watch: "Watch") -> None: ...
    def remove(self, watch: "Watch") -> None: ...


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


class Watcher:
    """Without a loop it watches nothing, for commands that take one look."""

    def __init__(self, loop: Loop | None) -> None:
        self._poller: Poller | None = None
        self._inotify = None
        if loop is None:
            return
        from ccmux.system import polling

        self._poller = polling.Poller(loop)
        if has_linux_shortcuts():
            from ccmux.system.inotify import Inotify

            try:
                self._inotify = Inotify(loop, fallback=self._poller)
            except OSError:  # the user's inotify instances are used up
                return

    def file(self, path: str, callback: Callable[[str], object]) -> Watch:
        return self._add(Watch(path, callback, is_directory=False, is_urgent=True))

    def directory(self, path: str, callback: Callable[[str], object], *, urgent: bool = True) -> Watch:
        return self._add(Watch(path, callback, is_directory=True, is_urgent=urgent))

    def verify(self) -> None:
        """Catch what inotify cannot report, such as a renamed ancestor."""
        if self._inotify:
            self._inotify.verify()

    def close(self) -> None:
        if self._inotify:
            self._inotify.close()

    def _add(self, watch: Watch) -> Watch:
        if backend := self._inotify or self._poller:
            backend.add(watch)
        return watch
