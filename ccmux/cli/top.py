"""`ccmux top`"""

import gc
import os
import sys
from argparse import Namespace

from ccmux.cli.selection import open_feed
from ccmux.dashboard.app import Dashboard
from ccmux.errors import CcmuxError
from ccmux.model import Session
from ccmux.monitor.feed import Feed
from ccmux.tmux.jump import Navigator
from ccmux.tmux.keys import POPUP


def run(arguments: Namespace) -> int | None:
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        raise CcmuxError("the dashboard needs a terminal; for a list, use `ccmux status`")
    gc.set_threshold(50_000)  # the usual 700 would hold up the first frame with fruitless collections
    feed = open_feed(arguments, follow=True, quiet=True)
    feed.wait(0)
    client = feed.server.expand(f"#{{{POPUP}}}") if feed.seen and POPUP in os.environ else None
    dashboard = Dashboard(feed)
    if session := dashboard.run():
        _jump(feed, session, client or None)
    return dashboard.return_code


def _jump(feed: Feed, session: Session, client: str | None) -> None:
    navigator = Navigator(feed.server, client)
    if pane := session.pane:
        navigator.go(pane)
    else:
        source = feed.sources[session.program]
        command = source.program.attach_command(session)
        assert command
        pane = navigator.open(command, source.variables_for(session), session.cwd)
    if navigator.client is None and not os.environ.get("TMUX"):
        argv = feed.server.argv(("attach-session", "-t", pane))
        os.execv(argv[0], argv)
