"""`ccmux resume`"""

from argparse import Namespace

from ccmux.actions.launching import launch
from ccmux.actions.opening import (
    being_opened,
    hand_over,
    live,
    one_at_a_time,
    past_conversation,
    take_over,
    wait_until_open,
)
from ccmux.actions.shell import run_in_new_pane
from ccmux.cli.jump import attach_if_outside, jump
from ccmux.cli.selection import open_feed, open_server, select_also_past
from ccmux.errors import CcmuxError
from ccmux.model import Session
from ccmux.monitor.feed import Feed
from ccmux.reopening import Reopening
from ccmux.tmux.jump import Navigator
from ccmux.tmux.places import new_window


def run(arguments: Namespace) -> int | None:
    if arguments.handed_over:
        return _open_here(arguments, take_over(open_server(arguments), arguments.session))
    feed = open_feed(arguments)
    if arguments.here:
        session = select_also_past(feed, arguments.session)
        if (
            not _is_past(session)
            or session.id in live(feed.sessions)
            or being_opened(feed, [session.id or ""])
        ):
            raise CcmuxError(
                f"{session.shown_name} is open or waits in a pane; without --here, this goes to it"
            )
        return _open_here(arguments, _conversation(feed, session))
    feed.server.check()
    resume(feed, select_also_past(feed, arguments.session), Navigator(feed.server, arguments.client))
    return None


def resume(feed: Feed, session: Session, navigator: Navigator) -> None:
    """Goes to it if it is open, and opens it otherwise."""
    if not _is_past(session):
        jump(feed, session, navigator)
        return
    key, trouble = session.id or "", None
    with one_at_a_time(feed.server):
        is_open = live(feed.look_again()).get(key)
        pane = None if is_open else being_opened(feed, [key]).get(key) or _start(feed, session, navigator)
        if pane:
            navigator.go(pane)
            trouble = wait_until_open(feed, {key: pane})[key]
    if pane:
        attach_if_outside(feed, pane, navigator)
    elif is_open:
        jump(feed, is_open, navigator)
    if trouble:
        raise CcmuxError(f"{session.shown_name}: {trouble}")


def _open_here(arguments: Namespace, conversation: Reopening) -> int:
    def is_open() -> bool:
        return conversation.id in live(open_feed(arguments, quiet=True).look())

    launch(open_server(arguments), conversation, is_open)
    return 1


def _is_past(session: Session) -> bool:
    return session.is_local and not (session.pid or session.job)


def _start(feed: Feed, session: Session, navigator: Navigator) -> str:
    conversation = _conversation(feed, session)
    pane = new_window(feed.server, navigator.session, conversation.directory)
    run_in_new_pane(feed.server, pane, hand_over(feed.server, conversation))
    return pane


def _conversation(feed: Feed, session: Session) -> Reopening:
    try:
        return past_conversation(feed, session)
    except CcmuxError as error:
        raise CcmuxError(f"cannot resume {session.shown_name}: {error}") from None
