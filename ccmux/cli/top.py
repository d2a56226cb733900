"""`ccmux top`"""

import gc
import os
import sys
from argparse import Namespace

from ccmux.cli.context import open_live
from ccmux.cli.jump import arrive
from ccmux.dashboard.app import Dashboard
from ccmux.errors import CcmuxError
from ccmux.tmux.names import POPUP


def run(arguments: Namespace) -> int | None:
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        raise CcmuxError("the dashboard needs a terminal; for a list, use `ccmux status`")
    gc.set_threshold(50_000)  # the usual 700 would hold up the first frame with fruitless collections
    live = open_live(arguments, follow=True, quiet=True)
    live.ask_hosts()
    live.wait(0)
    if live.snapshot and POPUP in os.environ:
        live.own_client = live.server.expand(f"#{{{POPUP}}}") or None
    dashboard = Dashboard(live)
    if arrival := dashboard.run():
        arrive(live.server, arrival)
    return dashboard.return_code
