"""`ccmux top`"""

import gc
import os
import sys
from argparse import Namespace

from ccmux.cli.context import open_live
from ccmux.dashboard.board import Board
from ccmux.dashboard.first_frame import first_frame
from ccmux.errors import CcmuxError
from ccmux.render.theme import Theme
from ccmux.tmux.names import POPUP

_FRAMES_A_SECOND = "240"  # a key waits for the next frame; none is drawn while nothing changes
_THREAD_SLICE = 0.001  # for which a thread that reads can hold up a key


def run(arguments: Namespace) -> int | None:
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        raise CcmuxError("the dashboard needs a terminal", "for a list, use `ccmux status`")
    gc.set_threshold(50_000)  # importing Textual makes no garbage
    live = open_live(arguments, follow=True, quiet=True)
    board = Board(Theme(live.settings))
    board.listing.update(live.look(quick=True), live.addresses)
    with first_frame(board):
        live.ask_hosts()
        if live.snapshot and POPUP in os.environ:
            live.own_client = live.server.expand(f"#{{{POPUP}}}") or None
        os.environ.setdefault("TEXTUAL_FPS", _FRAMES_A_SECOND)
        from ccmux.cli.jump import arrive
        from ccmux.dashboard.app import Dashboard

        gc.freeze()
        sys.setswitchinterval(_THREAD_SLICE)
        dashboard = Dashboard(live, board)
        arrival = dashboard.run()
    if arrival:
        arrive(live.server, arrival)
    return dashboard.return_code
