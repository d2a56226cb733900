"""A reader for each listed session. They take turns, so that no transcript can delay another."""

from collections.abc import Mapping
from functools import partial

from ccmux.config import Settings
from ccmux.model.session import Session, State
from ccmux.sources.base import Backlog, Inputs, Services
from ccmux.sources.claude.find.listing import Listing
from ccmux.sources.claude.follow.reader import SessionReader
from ccmux.sources.claude.follow.teams import blocked_teammates
from ccmux.system.loop import Alarm

_CROWD = 32  # when more sessions than this have news at once,
_HIDDEN_PACE = 1.0  # those that work on out of sight are read this often


class SessionReaders:
    def __init__(self, services: Services) -> None:
        self.by_key: dict[str, SessionReader] = {}
        self._services = services
        self._stale: set[str] = set()
        self._put_off: set[str] = set()  # stale too, but they can wait
        self._catch_up = Alarm(services.loop, self._end_putting_off)
        self._urgent: set[str] = set()  # those that the next step may not put off
        self._need_earlier: dict[str, None] = {}  # a queue
        self._recheck = Alarm(services.loop, self._recheck_lapsed)

    @property
    def sessions(self) -> tuple[Session, ...]:
        sessions = {key: reader.session for key, reader in self.by_key.items() if not reader.was_closed}
        return tuple((sessions | blocked_teammates(self.by_key.values())).values())

    @property
    def backlog(self) -> Backlog:
        if self._stale:
            return Backlog.LATEST
        return Backlog.EARLIER if self._need_earlier else Backlog.NONE

    def follow(self, listings: Mapping[str, Listing]) -> None:
        for key in self.by_key.keys() - listings.keys():
            self.by_key.pop(key).close()
            self._stale.discard(key)
            self._put_off.discard(key)
            self._need_earlier.pop(key, None)
        for key, listing in listings.items():
            if key not in self.by_key:
                self.by_key[key] = SessionReader(listing, self._services, partial(self._stale.add, key))
                self._stale.add(key)
            elif self.by_key[key].listing != listing:
                self.by_key[key].follow(listing)
                self._urgent.add(key)
                self._stale.add(key)

    def rescan(self) -> None:
        self._stale.update(self.by_key)
        for reader in self.by_key.values():
            reader.rescan()

    def step(self, now: float, inputs: Inputs) -> bool:
        """Read one slice of each session that has changed, and one earlier slice. True if there is news."""
        if self._need_earlier:
            self._read_earlier(next(iter(self._need_earlier)))
        if self._stale and len(self._stale | self._put_off) > _CROWD and self._services.loop:
            self._put_off_hidden(inputs)
        self._urgent.clear()
        news = [self._update(key, now, inputs.settings) for key in list(self._stale)]
        return any(news)

    def _put_off_hidden(self, inputs: Inputs) -> None:
        """Only their agents and tools can lag: a change of state comes with a new listing."""
        shown = {pane.id for pane in inputs.panes.values() if pane.is_shown}
        for key in self._stale - self._urgent:
            reader = self.by_key[key]
            is_busy = reader.listing.file is not None and reader.listing.file.status == "busy"
            if is_busy and reader.session.state is State.WORKING and shown.isdisjoint(reader.listing.panes):
                self._stale.remove(key)
                self._put_off.add(key)
                self._catch_up.set(_HIDDEN_PACE)

    def _end_putting_off(self) -> None:
        self._stale |= self._put_off
        self._urgent |= self._put_off

    def _update(self, key: str, now: float, settings: Settings) -> bool:
        self._stale.discard(key)
        self._put_off.discard(key)
        reader = self.by_key[key]
        before = reader.session, reader.was_closed
        try:
            reader.update(now, settings.windows)
        except Exception as error:  # one session's trouble must not reach another
            reader.give_up(error)
        if reader.is_behind:
            self._stale.add(key)
            self._urgent.add(key)
        if reader.needs_earlier:
            self._need_earlier[key] = None
        if reader.recheck_at:
            self._recheck.set(reader.recheck_at - now)
        return (reader.session, reader.was_closed) != before

    def _read_earlier(self, key: str) -> None:
        del self._need_earlier[key]
        reader = self.by_key[key]
        if not reader.needs_earlier:
            return
        try:
            has_news = reader.read_earlier()
        except Exception as error:  # as in `_update`
            reader.note_failure(error)
            return
        if has_news or not reader.needs_earlier:
            self._stale.add(key)
        else:
            self._need_earlier[key] = None

    def _recheck_lapsed(self) -> None:
        self._stale.update(key for key, reader in self.by_key.items() if reader.recheck_at)
