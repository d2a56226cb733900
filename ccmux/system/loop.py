"""A small event loop: descriptors and timers. It imports far less than asyncio does."""

import heapq
import os
import selectors
import time
from collections.abc import Callable
from contextlib import suppress
from itertools import count

Callback = Callable[[], object]
BEAT = 0.8  # routine checks keep to it, so that they share a wake-up, which costs more than they do


class Loop:
    def __init__(self) -> None:
        self._selector = selectors.DefaultSelector()
        self._timers: list[tuple[float, int, Callback]] = []
        self._order = count()
        self._alarm, self.wakeup_descriptor = os.pipe()
        os.set_blocking(self.wakeup_descriptor, False)
        self.add_reader(self._alarm, lambda: os.read(self._alarm, 4096))

    def close(self) -> None:
        self._selector.close()
        os.close(self._alarm)
        os.close(self.wakeup_descriptor)

    def add_reader(self, descriptor: int, callback: Callback) -> None:
        self._selector.register(descriptor, selectors.EVENT_READ, callback)

    def remove_reader(self, descriptor: int) -> None:
        self._selector.unregister(descriptor)

    def after(self, delay: float, callback: Callback) -> None:
        heapq.heappush(self._timers, (time.monotonic() + delay, next(self._order), callback))

    def every(self, interval: float, callback: Callback) -> None:
        def again() -> None:
            self.after(interval, again)
            callback()

        self.after(interval, again)

    def wake(self) -> None:
        """End the present `wait`. Safe from another thread."""
        with suppress(BlockingIOError):
            os.write(self.wakeup_descriptor, b"\0")

    def wait(self, timeout: float | None = None) -> None:
        """Sleep until something is due, and run its callback."""
        if self._timers:
            next_timer = max(self._timers[0][0] - time.monotonic(), 0)
            timeout = next_timer if timeout is None else min(timeout, next_timer)
        for key, _ in self._selector.select(timeout):
            if self._selector.get_map().get(key.fd) is key:  # an earlier callback may have removed it
                key.data()
        now = time.monotonic()
        while self._timers and self._timers[0][0] <= now:
            heapq.heappop(self._timers)[2]()


class Alarm:
    """A timer that can be set many times, and rings at the earliest. Without a loop it never rings."""

    def __init__(self, loop: Loop | None, callback: Callback) -> None:
        self._loop = loop
        self._callback = callback
        self._due: float | None = None

    def set(self, delay: float) -> None:
        due = time.monotonic() + delay
        is_sooner = self._due is None or due < self._due - 0.01
        if self._loop and is_sooner:
            self._due = due
            self._loop.after(delay, lambda: self._ring(due))

    def set_on_beat(self, beats: int) -> None:
        """Ring at the next multiple of that many beats."""
        period = beats * BEAT
        self.set(period - time.monotonic() % period)

    def _ring(self, due: float) -> None:
        if due == self._due:
            self._due = None
            self._callback()


def wait_until(check: Callable[[], object], seconds: float) -> bool:
    """For the moments in which a command waits on something that raises no event. False if time ran out."""
    deadline, pause = time.monotonic() + seconds, 0.005
    while not check():
        if time.monotonic() > deadline:
            return False
        time.sleep(pause)
        pause = min(pause * 1.5, 0.1)
    return True
