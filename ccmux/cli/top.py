"""`ccmux top`"""

import gc
import os
import sys
from argparse import Namespace

from ccmux.actions.selecting import open_live
from ccmux.cli.resume import resume
from ccmux.dashboard.app import Dashboard
from ccmux.errors import CcmuxError
from ccmux.tmux.jump import Navigator
from ccmux.tmux.names import POPUP


def run(arguments: Namespace) -> int | None:
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        raise CcmuxError("the dashboard needs a terminal; for a list, use `ccmux status`")
    gc.set_threshold(50_000)  # the usual 700 would hold up the first frame with fruitless collections
    live = open_live(arguments, follow=True, quiet=True)
    live.wait(0)
    client = live.server.expand(f"#{{{POPUP}}}") if live.snapshot and POPUP in os.environ else None
    live.own_client = client or None
    dashboard = Dashboard(live)
    if session := dashboard.run():
        resume(live, session, Navigator(live.server, client or None))
    return dashboard.return_code
