"""`ccmux next`, `back` and `jump`"""

import os
import time
from argparse import Namespace

from ccmux.actions.jumping import Arrival, jump, jump_to_next
from ccmux.actions.selecting import find
from ccmux.cli.context import open_live, open_server
from ccmux.errors import CcmuxError
from ccmux.text import clean
from ccmux.tmux.commands import message
from ccmux.tmux.jump import Navigator
from ccmux.tmux.server import Server


def run(arguments: Namespace) -> None:
    server, client = open_server(arguments), arguments.client
    server.check()
    outcome: Arrival | str | None
    if arguments.command == "jump":
        seen_at = time.time()
        outcome = jump(server, find(open_live(arguments), arguments.session), client, seen_at)
    elif arguments.command == "back":
        outcome = None if Navigator(server, client).back() else "There is no jump to return from"
    else:
        outcome = jump_to_next(open_live(arguments, quiet=True), client)
    if isinstance(outcome, Arrival):
        arrive(server, outcome)
    elif outcome and client:  # a key was pressed; anything printed would cover the pane
        server.send(message(outcome, [client], server.version, seconds=2))
    elif outcome:
        print(clean(outcome))


def arrive(server: Server, arrival: Arrival) -> None:
    """From a terminal outside tmux, this command becomes the client."""
    if not arrival.has_client and not os.environ.get("TMUX") and os.isatty(0):
        argv = server.argv(("attach-session", "-t", arrival.pane))
        os.execv(argv[0], argv)
    if arrival.trouble:
        raise CcmuxError(arrival.trouble)
