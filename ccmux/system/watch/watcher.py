"""Learning that files have changed: by inotify where it works, and by stat polling elsewhere."""

from collections.abc import Callable
from contextlib import suppress

from ccmux.system.loop import Loop
from ccmux.system.platform import has_linux_shortcuts
from ccmux.system.watch.polling import Poller
from ccmux.system.watch.request import Backend, Pace, Watch


class Watcher:
    """Without a loop it watches nothing, for commands that take one look."""

    def __init__(self, loop: Loop | None) -> None:
        self._backend = _best_backend(loop) if loop else None

    def file(self, path: str, callback: Callable[[str], object], pace: Pace = Pace.QUICK) -> Watch:
        return self._add(Watch(path, callback, is_directory=False, pace=pace))

    def directory(self, path: str, callback: Callable[[str], object], pace: Pace = Pace.QUICK) -> Watch:
        return self._add(Watch(path, callback, is_directory=True, pace=pace))

    def verify(self) -> None:
        if self._backend:
            self._backend.verify()

    def close(self) -> None:
        if self._backend:
            self._backend.close()

    def _add(self, watch: Watch) -> Watch:
        if self._backend:
            self._backend.add(watch)
        return watch


class WatchGroup(Watcher):
    """Watches whose pace is set together."""

    def __init__(self, watcher: Watcher) -> None:
        self.pace = Pace.QUICK
        self._backend = watcher._backend
        self._watches: list[Watch] = []

    def set_pace(self, pace: Pace) -> None:
        if pace is not self.pace:
            self.pace = pace
            for watch in self._watches:
                watch.set_pace(pace)

    def _add(self, watch: Watch) -> Watch:
        watch.pace = self.pace
        self._watches = [*(other for other in self._watches if other.backend), watch]
        return super()._add(watch)


def _best_backend(loop: Loop) -> Backend:
    poller = Poller(loop)
    if has_linux_shortcuts():
        from ccmux.system.watch.inotify import Inotify  # installed only on Linux

        with suppress(OSError):  # the user's inotify instances are used up
            return Inotify(loop, fallback=poller)
    return poller
