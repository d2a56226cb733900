"""What the dashboard's parts share: the board, and a way to act without holding up the keys."""

import time
from collections.abc import Callable
from contextlib import closing
from functools import partial
from threading import Thread
from typing import TypeVar

from ccmux.dashboard.board import Board, Notice
from ccmux.errors import GO_THERE, CcmuxError
from ccmux.live import Live
from ccmux.model.session import Session

T = TypeVar("T")


class Desk:
    """`post` runs a function on the screen's thread, and then redraws. It is safe from any thread."""

    def __init__(self, live: Live, board: Board, post: Callable[[Callable[[], object]], object]) -> None:
        self.live, self.board, self.post = live, board, post
        self.pending = 0  # actions that the dashboard should not close on
        self.busy: set[str] = set()  # the keys of the sessions that are being answered or interrupted

    def say(self, text: str) -> None:
        self.board.notice = Notice(text, time.time(), is_trouble=False)

    def warn(self, text: str) -> None:
        self.board.notice = Notice(text, time.time(), is_trouble=True)

    def in_thread(
        self,
        work: Callable[[], T],
        then: Callable[[T], object] = lambda _: None,
        otherwise: Callable[[str], object] | None = None,
        *,
        may_be_dropped: bool = False,
    ) -> None:
        """`otherwise` gets what to tell the user; by default, that is told."""

        def run() -> None:
            try:
                self.post(partial(then, work()))
            except Exception as error:  # even after a fault of ours, a text must come back
                self.post(partial(otherwise or self.warn, in_words(error)))

        Thread(target=run, daemon=may_be_dropped).start()

    def act(
        self,
        action: Callable[[Live], T],
        then: Callable[[T], object],
        otherwise: Callable[[str], object],
        *,
        occupies: Session | None = None,
    ) -> None:
        """For an action that looks again as it goes, which it may not do with the list's `Live`."""
        occupied = {occupies.key} if occupies else set()

        def work() -> T:
            with closing(Live(self.live.server, follow=True, own_client=self.live.own_client)) as live:
                live.look(quick=True)
                return action(live)

        def finish(report: Callable[..., object], outcome: object) -> None:
            self.pending -= 1
            self.busy -= occupied
            report(outcome)

        self.pending += 1
        self.busy |= occupied
        self.in_thread(
            work, partial(finish, then), partial(finish, otherwise), may_be_dropped=True
        )  # see Door


def in_words(error: Exception) -> str:
    """With no advice that needs a shell."""
    if not isinstance(error, CcmuxError):
        return (
            str(error)
            if isinstance(error, OSError)
            else f"a fault in ccmux, which is worth a bug report: {error!r}"
        )
    return (
        f"{error.cause}. Enter goes to its pane" if (error.advice or "").startswith(GO_THERE) else error.cause
    )
