"""Counting what has changed in each checkout: in one thread, and only for the rows that are in sight."""

import time
from functools import partial
from typing import NamedTuple

from ccmux.dashboard.desk import Desk
from ccmux.model.session import Changes, Session

_LEAST_PAUSE = 2.0  # after a count, before any sign of work leads to the next
_LONGEST_PAUSE = 15.0  # the user may edit there too
_SHARE = 10  # git gets at most one part in so many of the time


class _Count(NamedTuple):
    activity: object
    earliest: float  # for the next
    latest: float


class ChangeCounter:
    def __init__(self, desk: Desk) -> None:
        self._desk = desk
        self._counts: dict[str, _Count] = {}  # by the session's key
        self._is_counting = False

    def keep_up(self) -> None:
        now, listing = time.monotonic(), self._desk.board.listing
        due = [session for session in listing.sessions_in_sight if self._is_due(session, now)]
        if due and not self._is_counting:
            self._is_counting = True
            session = min(
                due, key=lambda one: self._counts[one.key].earliest if one.key in self._counts else 0
            )
            note = partial(self._note, session, now)
            self._desk.in_thread(partial(_count, session), note, lambda _: note(None), may_be_dropped=True)

    def _is_due(self, session: Session, now: float) -> bool:
        if not session.is_local or not (session.repository or session.is_in_worktree):
            return False
        last = self._counts.get(session.key)
        return last is None or now > (last.latest if last.activity == _activity(session) else last.earliest)

    def _note(self, session: Session, began: float, changes: Changes | None) -> None:
        now = time.monotonic()
        rest = (now - began) * _SHARE * len(self._desk.board.listing.sessions_in_sight)
        self._counts[session.key] = _Count(
            _activity(session), now + max(_LEAST_PAUSE, rest), now + max(_LONGEST_PAUSE, rest)
        )
        self._desk.board.listing.note_changes(session, changes)
        self._is_counting = False
        self.keep_up()


def _activity(session: Session) -> object:
    return session.cwd, session.is_cwd_a_guess, session.state, session.active, session.tools


def _count(session: Session) -> Changes | None:
    from ccmux.actions.checkout import changes_of  # or its imports would hold up the first keys

    return changes_of(session)
