"""`ccmux resume`"""

from argparse import Namespace

from ccmux.actions.opening import (
    live,
    one_at_a_time,
    require_reopenable,
    resume_command,
    run_in_new_window,
    wait_until_open,
)
from ccmux.cli.jump import attach_if_outside, jump
from ccmux.cli.selection import open_feed, select_also_past
from ccmux.errors import CcmuxError
from ccmux.model import Session
from ccmux.monitor.feed import Feed
from ccmux.tmux.jump import Navigator


def run(arguments: Namespace) -> None:
    feed = open_feed(arguments)
    feed.server.check()
    resume(feed, select_also_past(feed, arguments.session), Navigator(feed.server, arguments.client))


def resume(feed: Feed, session: Session, navigator: Navigator) -> None:
    """Goes to it if it is open, and opens it otherwise."""
    if session.pid or session.job or not session.is_local:
        jump(feed, session, navigator)
        return
    with one_at_a_time(feed.server):
        is_open = live(feed.look_again()).get(session.id)
        pane = None if is_open else _open(feed, session, navigator)
    if pane:
        attach_if_outside(feed, pane, navigator)
    elif is_open:
        jump(feed, is_open, navigator)


def _open(feed: Feed, session: Session, navigator: Navigator) -> str:
    try:
        if (conversation := feed.sources[session.program].reopening(session)) is None:
            raise CcmuxError("its directory is not on record")
        require_reopenable(conversation)
        pane = run_in_new_window(feed.server, navigator.session, resume_command(conversation), session.cwd)
    except CcmuxError as error:
        raise CcmuxError(f"cannot resume {session.shown_name}: {error}") from None
    navigator.go(pane)
    if not wait_until_open(feed, [conversation.id]):
        raise CcmuxError(f"{session.shown_name} has not started; pane {pane} may say why")
    return pane
