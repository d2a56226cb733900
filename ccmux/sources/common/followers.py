"""Taking turns at reading, so that no session's files can delay another's, and no fault of one can spread."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Generic, TypeVar

from ccmux.sources.base import Backlog, Inputs
from ccmux.system.faults import log_fault
from ccmux.system.loop import Alarm, Loop

_CROWD = 32  # when more than this many have news at once,
_HIDDEN_PACE = 1.0  # those that can wait are read this often


class Follower(ABC):
    """Reads one session's files."""

    recheck_at: float | None = None  # time alone may change it then
    failure: str | None = None  # the kind of exception that its files last caused

    @property
    @abstractmethod
    def is_behind(self) -> bool:
        """Whether more has been written than it has read. False after a failure."""

    @property
    def needs_earlier(self) -> bool:
        """Whether it has skipped an earlier part that may matter."""
        return False

    @property
    def is_far_back(self) -> bool:
        """Whether all that is left of that would take seconds to read, and is old."""
        return False

    @abstractmethod
    def read(self, now: float, inputs: Inputs) -> None:
        """One slice of what is new."""

    @abstractmethod
    def close(self) -> None: ...

    def read_earlier(self) -> bool:
        """One earlier slice. True if that may have changed it."""
        return False

    def can_wait(self, inputs: Inputs) -> bool:
        """Whether nobody would notice if it lagged for a moment."""
        return False

    def note_failure(self, error: Exception) -> None:
        if self.failure is None:
            log_fault("cannot read a session's files", error)
        self.failure = type(error).__name__


F = TypeVar("F", bound=Follower)


class Followers(Generic[F]):
    def __init__(self, loop: Loop | None) -> None:
        self.by_key: dict[str, F] = {}
        self._has_loop = loop is not None
        self._stale: set[str] = set()
        self._put_off: set[str] = set()  # stale too, but they can wait
        self._urgent: set[str] = set()  # those that the next step may not put off
        self._need_earlier: dict[str, None] = {}  # a queue
        self._catch_up = Alarm(loop, lambda: self.hurry(*self._put_off))
        self._recheck = Alarm(loop, self._recheck_lapsed)

    @property
    def backlog(self) -> Backlog:
        if self._stale:
            return Backlog.LATEST
        if not self._need_earlier:
            return Backlog.NONE
        is_distant = all(self.by_key[key].is_far_back for key in self._need_earlier)
        return Backlog.DISTANT if is_distant else Backlog.EARLIER

    def follow(self, keys: Collection[str], make: Callable[[str, Callable[[], object]], F]) -> None:
        """`make` gets a new key, and what its follower is to call when its files have changed."""
        for key in self.by_key.keys() - keys:
            self.drop(key)
        for key in keys:
            if key not in self.by_key:
                self.by_key[key] = make(key, partial(self._stale.add, key))
                self._stale.add(key)

    def drop(self, key: str) -> None:
        self.by_key.pop(key).close()
        self._stale.discard(key)
        self._put_off.discard(key)
        self._need_earlier.pop(key, None)

    def hurry(self, *keys: str) -> None:
        """Have the next step read these."""
        self._stale.update(keys)
        self._urgent.update(keys)

    def close(self) -> None:
        for follower in self.by_key.values():
            follower.close()

    def step(self, now: float, inputs: Inputs) -> bool:
        """Read one earlier slice, and one slice of each that has changed. False if none had."""
        if self._need_earlier:
            self._read_earlier(next(iter(self._need_earlier)))
        if self._has_loop and self._stale and len(self._stale | self._put_off) > _CROWD:
            waiting = {key for key in self._stale - self._urgent if self.by_key[key].can_wait(inputs)}
            self._stale -= waiting
            self._put_off |= waiting
            self._catch_up.set(_HIDDEN_PACE)
        self._urgent.clear()
        due = list(self._stale)
        for key in due:
            self._read(key, now, inputs)
        return bool(due)

    @contextmanager
    def guarding(self, key: str) -> Iterator[F]:
        """An exception ends here, as that follower's failure."""
        try:
            yield self.by_key[key]
        except Exception as error:
            self.by_key[key].note_failure(error)

    def _read(self, key: str, now: float, inputs: Inputs) -> None:
        self._stale.discard(key)
        self._put_off.discard(key)
        with self.guarding(key) as follower:
            follower.read(now, inputs)
        if follower.is_behind:
            self.hurry(key)
        if follower.needs_earlier:
            self._need_earlier[key] = None
        if follower.recheck_at:
            self._recheck.set(follower.recheck_at - now)

    def _read_earlier(self, key: str) -> None:
        del self._need_earlier[key]
        with self.guarding(key) as follower:
            if follower.needs_earlier and follower.read_earlier():
                self._stale.add(key)
            elif follower.needs_earlier:
                self._need_earlier[key] = None

    def _recheck_lapsed(self) -> None:
        self._stale.update(key for key, follower in self.by_key.items() if follower.recheck_at)
