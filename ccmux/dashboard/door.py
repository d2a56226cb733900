"""Leaving the dashboard. Nothing that was typed is stored, so it waits for what is being sent, or asks."""

import time
from collections.abc import Callable
from functools import partial

from ccmux.actions.jumping import Arrival, jump, resume
from ccmux.dashboard.board import Notice
from ccmux.dashboard.desk import Desk
from ccmux.dashboard.writing import Writer
from ccmux.model.session import Session
from ccmux.text import some_of

_PATIENCE = 3.0  # so that a doubled key does not cut off a prompt on its way


class Door:
    def __init__(self, desk: Desk, writer: Writer, end: Callable[[Arrival | None], object]) -> None:
        self._desk, self._writer, self._end = desk, writer, end
        self._put_off: Callable[[], object] | None = None  # until the actions under way have ended
        self._put_off_at = 0.0
        self._warning: Notice | None = None  # of a text that is not sent
        self._is_going = False  # a second Enter must not open a second window

    def quit(self) -> None:
        self._leave(partial(self._end, None))

    def jump(self, session: Session) -> None:
        live = self._desk.live
        go = partial(jump, live.server, session, live.own_client)
        self._leave(partial(self._set_out, partial(self._desk.in_thread, go, self._end, self._turn_back)))

    def resume(self, session: Session) -> None:
        def open_it() -> None:
            self._desk.say("Opening…")
            self._desk.act(lambda live: resume(live, session, live.own_client), self._end, self._turn_back)

        self._leave(partial(self._set_out, open_it))

    def stay(self) -> None:
        """The user has gone on to something else."""
        if self._desk.board.notice is self._warning:  # "that key" would now seem to mean another
            self._desk.board.notice = None
        self._forget()

    def go_on(self) -> None:
        """If what it waited for has ended well."""
        if self._put_off and not self._desk.pending:
            leave, notice = self._put_off, self._desk.board.notice
            self._forget()
            if not (notice and notice.is_trouble):
                self._leave(leave)

    def _forget(self) -> None:
        self._put_off = self._warning = None

    def _leave(self, leave: Callable[[], object]) -> None:
        is_insisting = self._put_off is not None and time.time() - self._put_off_at > _PATIENCE
        if self._desk.pending and not (self._is_going or is_insisting):
            if self._put_off is None:
                self._put_off_at = time.time()
            self._put_off = leave
            self._desk.say("Closing as soon as that is done. If it hangs, press that key again")
        elif self._writer.drafts and self._warning is None:
            names = some_of([draft.session.shown_name for draft in self._writer.drafts.values()])
            self._desk.warn(f"What you wrote for {names} is not sent. Press that key again to drop it")
            self._warning = self._desk.board.notice
        else:
            leave()

    def _set_out(self, go: Callable[[], object]) -> None:
        if not self._is_going:
            self._is_going = True
            go()

    def _turn_back(self, trouble: str) -> None:
        self._is_going = False
        self._desk.warn(trouble)
