"""Getting a session's keyboard, at a moment when every key that came before has taken effect."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from ccmux.errors import GO_THERE, CcmuxError
from ccmux.live import Live
from ccmux.model.screen import InputBox
from ccmux.model.session import Session, State
from ccmux.sources.registry import PROGRAMS
from ccmux.system.loop import wait_until
from ccmux.system.processes import is_computing
from ccmux.tmux.capture import capture
from ccmux.tmux.keyboard import Keyboard
from ccmux.tmux.lock import WindowLock, lock_window

ATTEMPTS = 5  # at a key that the guard has stopped
_REDRAW = 0.06  # an agent draws, and writes its status, within a frame or two of a key
_LONGEST_COMPUTING = 0.5  # a busy agent may never be seen asleep
_LONGEST_UNREAD = 3.0
_REACTION = 1.5  # an agent that has read a key, and computes no more, has drawn its effect by then
_LONGEST_REACTION = 15.0


def require_pane(session: Session) -> str:
    name = session.shown_name
    if session.state is State.ENDED:
        raise CcmuxError(f"{name} has ended")
    if session.state is State.SUSPENDED:
        raise CcmuxError(f"{name} is suspended", f"{GO_THERE} and run `fg`")
    if session.pane is None:
        raise CcmuxError(
            f"{name} is not in a pane of this tmux server", jump_advice(session) if session.job else None
        )
    if session.is_nested:
        raise CcmuxError(f"{name} is in an inner tmux, where ccmux cannot type safely", jump_advice(session))
    return session.pane


def shown_box(live: Live, session: Session) -> InputBox | None:
    """Its input box, if it shows one in a pane of this machine."""
    read_box = PROGRAMS[session.program].read_box if session.is_local else None
    screen = capture(live.server, session.pane) if session.pane and read_box else None
    return read_box(screen, session) if read_box and screen else None


def jump_advice(session: Session) -> str:
    return f"{GO_THERE}: ccmux jump {session.pane or (session.job.id if session.job else session.shown_name)}"


@contextmanager
def keyboard_of(live: Live, session: Session) -> Iterator[tuple[WindowLock, Keyboard]]:
    with lock_window(live.server, require_pane(session)) as lock:
        yield lock, Keyboard(lock, live.own_client)


def settled(live: Live, session: Session, keyboard: Keyboard) -> Session:
    """The session once the user has stopped typing there. It is the same process, in the same pane."""
    name, pane, pid = session.shown_name, require_pane(session), session.pid
    if not keyboard.wait_for_user():
        raise CcmuxError(f"someone is typing in the pane of {name}; try again when they have stopped")
    if not wait_until(lambda: not keyboard.has_unread_keys, _LONGEST_UNREAD):
        raise CcmuxError(f"{name} is not reading its keys", jump_advice(session))
    _let_it_compute(pid)
    time.sleep(_REDRAW)
    _let_it_compute(pid)
    live.look_again()
    now = live.successor(session)
    if (require_pane(now), now.pid) != (pane, pid):
        raise CcmuxError(f"{name} is no longer in pane {pane}")
    return now


def await_effect(session: Session, keyboard: Keyboard, has_happened: Callable[[], bool]) -> bool:
    """For as long as the agent is still busy with the keys, and a little longer."""
    pid, busy_at, result = session.pid, time.monotonic(), False

    def is_decided() -> bool:
        nonlocal busy_at, result
        if keyboard.has_unread_keys or (pid and is_computing(pid)):
            busy_at = time.monotonic()
        result = has_happened()
        return result or time.monotonic() - busy_at > _REACTION

    wait_until(is_decided, _LONGEST_REACTION)
    return result


def _let_it_compute(pid: int | None) -> None:
    wait_until(lambda: pid is None or not is_computing(pid), _LONGEST_COMPUTING)
