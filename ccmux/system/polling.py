"""Watching by stat: for macOS, for network file systems, and for when inotify refuses."""

import os
from collections import deque
from contextlib import suppress

from ccmux.system.loop import Alarm, Loop
from ccmux.system.watch import Watch

INTERVAL = 0.25
_SLOW_ROUND = 20.0  # seconds in which every watch that is not urgent gets one look
_STATS_PER_ROUND = 200  # a larger directory is looked at less often

Signature = tuple[int, int, int, int]
Picture = dict[str, Signature]


class Poller:
    def __init__(self, loop: Loop) -> None:
        self._alarm = Alarm(loop, self._poll)
        self._pictures: dict[Watch, Picture] = {}
        self._slow: deque[Watch] = deque()
        self._round = 0

    def add(self, watch: Watch) -> None:
        watch.backend = self
        self._pictures[watch] = _picture(watch) if watch.is_urgent else {"": _digest(watch)}
        if not watch.is_urgent:
            self._slow.append(watch)
        self._alarm.set(INTERVAL)

    def remove(self, watch: Watch) -> None:
        del self._pictures[watch]
        if not watch.is_urgent:
            self._slow.remove(watch)

    def close(self) -> None:
        for watch in list(self._pictures):
            watch.close()

    def verify(self) -> None:
        """Every look goes by the whole path, so nothing can have been missed."""

    def _poll(self) -> None:
        if self._pictures:
            self._alarm.set(INTERVAL)
        self._round += 1
        due = [
            watch
            for watch, picture in self._pictures.items()
            if watch.is_urgent and self._round % (1 + len(picture) // _STATS_PER_ROUND) == 0
        ]
        for _ in range(min(len(self._slow), 1 + int(len(self._slow) * INTERVAL / _SLOW_ROUND))):
            self._slow.rotate()
            due.append(self._slow[0])
        for watch in due:
            if watch in self._pictures:  # a callback may have closed it
                self._look(watch)

    def _look(self, watch: Watch) -> None:
        before = self._pictures[watch]
        self._pictures[watch] = now = _picture(watch) if watch.is_urgent else {"": _digest(watch)}
        if now != before:
            for name in {name for name, _ in now.items() ^ before.items()}:
                watch.callback(os.path.join(watch.path, name) if name else watch.path)


def _signature(status: os.stat_result) -> Signature:
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns


def _picture(watch: Watch) -> Picture:
    picture: Picture = {}
    with suppress(OSError, ValueError):
        if not watch.is_directory:
            return {"": _signature(os.stat(watch.path))}
        with os.scandir(watch.path) as entries:
            for entry in entries:
                with suppress(OSError):
                    picture[entry.name] = _signature(entry.stat())
    return picture


def _digest(watch: Watch) -> Signature:
    """Stands for a whole picture, so that thousands of old files cost no memory."""
    return hash(frozenset(_picture(watch).items())), 0, 0, 0
