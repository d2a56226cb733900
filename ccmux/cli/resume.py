"""`ccmux resume`"""

from argparse import Namespace

from ccmux.actions.launching import launch
from ccmux.actions.opening import (
    being_opened,
    hand_over,
    one_at_a_time,
    open_by_id,
    past_conversation,
    take_over,
    wait_until_open,
)
from ccmux.actions.selecting import open_live, open_server, select_also_past
from ccmux.actions.shell import run_in_new_pane
from ccmux.cli.jump import attach_if_outside, jump
from ccmux.errors import CcmuxError
from ccmux.live import Live
from ccmux.model.restore import Reopening
from ccmux.model.session import Session
from ccmux.tmux.jump import Navigator
from ccmux.tmux.places import new_window


def run(arguments: Namespace) -> int | None:
    if arguments.handed_over:
        return _open_here(arguments, take_over(open_server(arguments), arguments.session))
    live = open_live(arguments)
    if arguments.here:
        session = select_also_past(live, arguments.session)
        if (
            not _is_past(session)
            or session.id in open_by_id(live.sessions)
            or being_opened(live, [session.id or ""])
        ):
            raise CcmuxError(
                f"{session.shown_name} is open or waits in a pane; without --here, this goes to it"
            )
        return _open_here(arguments, _conversation(live, session))
    live.server.check()
    resume(live, select_also_past(live, arguments.session), Navigator(live.server, arguments.client))
    return None


def resume(live: Live, session: Session, navigator: Navigator) -> None:
    """Goes to it if it is open, and opens it otherwise."""
    if not _is_past(session):
        jump(live, session, navigator)
        return
    key, trouble = session.id or "", None
    with one_at_a_time(live.server):
        is_open = open_by_id(live.look_again()).get(key)
        pane = None if is_open else being_opened(live, [key]).get(key) or _start(live, session, navigator)
        if pane:
            navigator.go(pane)
            trouble = wait_until_open(live, {key: pane})[key]
    if pane:
        attach_if_outside(live, pane, navigator)
    elif is_open:
        jump(live, is_open, navigator)
    if trouble:
        raise CcmuxError(f"{session.shown_name}: {trouble}")


def _open_here(arguments: Namespace, conversation: Reopening) -> int:
    def is_open() -> bool:
        return conversation.id in open_by_id(open_live(arguments, quiet=True).look())

    launch(open_server(arguments), conversation, is_open)
    return 1


def _is_past(session: Session) -> bool:
    return session.is_local and not (session.pid or session.job)


def _start(live: Live, session: Session, navigator: Navigator) -> str:
    conversation = _conversation(live, session)
    pane = new_window(live.server, navigator.session, conversation.directory)
    run_in_new_pane(live.server, pane, hand_over(live.server, conversation))
    return pane


def _conversation(live: Live, session: Session) -> Reopening:
    try:
        return past_conversation(live, session)
    except CcmuxError as error:
        raise CcmuxError(f"cannot resume {session.shown_name}: {error}") from None
