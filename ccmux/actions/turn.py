"""A turn at a session's keyboard, once every key that came before has taken effect."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from ccmux.errors import CcmuxError
from ccmux.model import Session, State
from ccmux.monitor.feed import Feed
from ccmux.system.loop import wait_until
from ccmux.system.processes import is_computing
from ccmux.tmux.keyboard import Keyboard, hold

_REDRAW = 0.06  # an agent draws, and writes its status, within a frame or two of a key
_LONGEST_COMPUTING = 0.5  # a busy agent may never be seen asleep
_LONGEST_UNREAD = 3.0


def require_pane(session: Session) -> str:
    name = session.shown_name
    if session.state in (State.SUSPENDED, State.ENDED):
        raise CcmuxError(f"{name} {'has ended' if session.state is State.ENDED else 'is suspended'}")
    if session.pane is None:
        remedy = f"; attach to it with: {jump_command(session)}" if session.job else ""
        raise CcmuxError(f"{name} is not in a pane of this tmux server{remedy}")
    if session.internal.is_nested:
        raise CcmuxError(
            f"{name} is in an inner tmux, whose keys cannot be guarded from here; run ccmux there"
        )
    return session.pane


def jump_command(session: Session) -> str:
    return f"ccmux jump {session.pane or (session.job.id if session.job else session.label)}"


@contextmanager
def turn_at(feed: Feed, session: Session) -> Iterator[tuple[Keyboard, Session]]:
    """Yields the session as it is now. It is the same process, in the same pane."""
    pane, pid = require_pane(session), session.pid
    with hold(feed.server, pane) as keyboard:
        if not wait_until(lambda: not keyboard.has_unread_keys, _LONGEST_UNREAD):
            raise CcmuxError(f"{session.shown_name} is not reading its keys")
        _let_it_compute(pid)
        time.sleep(_REDRAW)
        _let_it_compute(pid)
        feed.look_again()
        now = feed.successor(session)
        if (require_pane(now), now.pid) != (pane, pid):
            raise CcmuxError(f"{session.shown_name} is no longer in pane {pane}")
        yield keyboard, now


def _let_it_compute(pid: int | None) -> None:
    wait_until(lambda: pid is None or not is_computing(pid), _LONGEST_COMPUTING)
