"""`ccmux top`"""

import gc
import os
import sys
from argparse import Namespace

from ccmux.cli.resume import resume
from ccmux.cli.selection import open_feed
from ccmux.dashboard.app import Dashboard
from ccmux.errors import CcmuxError
from ccmux.tmux.jump import Navigator
from ccmux.tmux.keys import POPUP


def run(arguments: Namespace) -> int | None:
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        raise CcmuxError("the dashboard needs a terminal; for a list, use `ccmux status`")
    gc.set_threshold(50_000)  # the usual 700 would hold up the first frame with fruitless collections
    feed = open_feed(arguments, follow=True, quiet=True)
    feed.wait(0)
    client = feed.server.expand(f"#{{{POPUP}}}") if feed.seen and POPUP in os.environ else None
    feed.own_client = client or None
    dashboard = Dashboard(feed)
    if session := dashboard.run():
        resume(feed, session, Navigator(feed.server, client or None))
    return dashboard.return_code
