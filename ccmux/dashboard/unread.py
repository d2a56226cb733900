"""Reading a reply clears its mark, and `u` brings that back."""

from contextlib import suppress
from functools import partial

from ccmux.actions.reading import mark
from ccmux.dashboard.desk import Desk
from ccmux.dashboard.pages import View
from ccmux.errors import CcmuxError
from ccmux.model.session import Session

_LEAST_TIME_IN_SIGHT = 1.0


class ReadMarks:
    def __init__(self, desk: Desk) -> None:
        self._desk = desk
        self._settled: tuple[str, float | None] | None = None  # the reply in sight, if it needs nothing more

    def note_reading(self, now: float, attended_at: float) -> None:
        """`attended_at` is the time of the last key. A reply that came later may have had no reader."""
        board = self._desk.board
        session, drawn_at = board.listing.selected, board.page and board.page.drawn_at
        if session is None or (self._settled and self._settled[0] != session.key):
            self._settled = None
        if not (
            session and session.unseen and drawn_at and board.view is View.WORDS and not board.shows_help
        ):
            return
        has_reader = attended_at >= (session.since or 0)
        is_new = self._settled != (session.key, session.since)
        if has_reader and now - drawn_at >= _LEAST_TIME_IN_SIGHT and is_new:
            self._settled = session.key, session.since
            self._desk.in_thread(partial(self._mark_as_read, session))

    def mark_as_unread(self) -> None:
        if session := self._desk.board.listing.selected:
            self._settled = session.key, session.since
            self._desk.in_thread(partial(self._mark, session, is_unread=True))

    def _mark_as_read(self, session: Session) -> None:
        with suppress(CcmuxError):
            self._mark(session, is_unread=False)

    def _mark(self, session: Session, *, is_unread: bool) -> None:
        mark(self._desk.live, session, is_unread=is_unread)
        self._desk.live.note_change_in_tmux()
