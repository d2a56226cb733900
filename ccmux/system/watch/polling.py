"""Watching by stat: for macOS, for network file systems, and for when inotify refuses."""

import os
import time
from collections import deque

from ccmux.system.loop import Alarm, Loop
from ccmux.system.watch.request import Pace, Watch

_BUSY_INTERVAL = 0.25
_QUIET_AFTER = 5.0  # seconds with no change
# For each pace: the seconds in which every watch gets a look, and the most stats a second for that.
_ROUNDS = {Pace.QUICK: (0.0, 800), Pace.SLOW: (5.0, 12), Pace.RARE: (20.0, 6)}

Signature = tuple[int, int, int, int]
Signatures = dict[str, Signature]


class _Queue:
    """The watches of one pace, which take turns."""

    def __init__(self, pace: Pace) -> None:
        self.watches: deque[Watch] = deque()
        self.round, self.most_stats = _ROUNDS[pace]
        self.turns = 0.0  # saved up
        self.stats = 0.0  # saved up, or owed


class Poller:
    def __init__(self, loop: Loop) -> None:
        self._alarm = Alarm(loop, self._poll)
        self._signatures: dict[Watch, Signatures] = {}
        self._queues = {pace: _Queue(pace) for pace in Pace}
        self._paces: dict[Watch, Pace] = {}
        self._polled_at = self._changed_at = time.monotonic()

    def add(self, watch: Watch) -> None:
        watch.backend = self
        self._signatures[watch] = _kept(watch, _picture(watch))
        self._join(watch)

    def remove(self, watch: Watch) -> None:
        del self._signatures[watch]
        self._queues[self._paces.pop(watch)].watches.remove(watch)

    def retime(self, watch: Watch) -> None:
        self._queues[self._paces[watch]].watches.remove(watch)
        self._join(watch)

    def close(self) -> None:
        for watch in list(self._signatures):
            watch.close()

    def verify(self) -> None:
        """Every look goes by the whole path, so nothing can have been missed."""

    def _join(self, watch: Watch) -> None:
        self._paces[watch] = watch.pace
        self._queues[watch.pace].watches.append(watch)
        self._alarm.set(_BUSY_INTERVAL)

    def _poll(self) -> None:
        now = time.monotonic()
        elapsed, self._polled_at = now - self._polled_at, now
        for queue in self._queues.values():
            count = len(queue.watches)
            queue.turns = min(queue.turns + count * elapsed / queue.round, count) if queue.round else count
            queue.stats = min(queue.stats + queue.most_stats * elapsed, queue.most_stats)
            while queue.watches and queue.turns >= 1 and queue.stats > 0:  # a callback may close watches
                queue.watches.rotate(-1)
                queue.turns -= 1
                queue.stats -= self._look(queue.watches[-1])
        if self._signatures and now - self._changed_at > _QUIET_AFTER:
            self._alarm.set_on_beat(1)
        elif self._signatures:
            self._alarm.set(_BUSY_INTERVAL)

    def _look(self, watch: Watch) -> int:
        """Returns how many stats it took."""
        before, signatures = self._signatures[watch], _picture(watch)
        self._signatures[watch] = now = _kept(watch, signatures)
        if now != before:
            self._changed_at = time.monotonic()
            for name in {name for name, _ in now.items() ^ before.items()}:
                watch.callback(os.path.join(watch.path, name) if name else watch.path)
        return max(len(signatures), 1)


def _signature(status: os.stat_result) -> Signature:
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns


def _picture(watch: Watch) -> Signatures:
    signatures: Signatures = {}
    try:  # at this rate, `suppress` would cost as much as the stat
        if not watch.is_directory:
            return {"": _signature(os.stat(watch.path))}
        with os.scandir(watch.path) as entries:
            for entry in entries:
                try:
                    signatures[entry.name] = _signature(entry.stat())
                except OSError:
                    continue
    except (OSError, ValueError):
        pass
    return signatures


def _kept(watch: Watch, signatures: Signatures) -> Signatures:
    """For a directory of old files, a digest stands for them all, so that thousands cost no memory."""
    if watch.pace is Pace.RARE and watch.is_directory:
        return {"": (hash(frozenset(signatures.items())), 0, 0, 0)}
    return signatures
