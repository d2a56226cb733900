"""`ccmux restore`"""

import sys
from argparse import Namespace

from ccmux.actions.opening import one_at_a_time
from ccmux.actions.restoring import lost_conversations, offer_no_more, restore
from ccmux.actions.selecting import open_live, open_server
from ccmux.cli.output import complain
from ccmux.render.restoring import lost_lines
from ccmux.text import count
from ccmux.tmux.commands import set_variable
from ccmux.tmux.names import LEFT, WAKE


def run(arguments: Namespace) -> int:
    server = open_server(arguments)
    server.check()
    with one_at_a_time(server):
        live = open_live(arguments)
        live.look()
        lost = lost_conversations(live)
        if not lost:
            print("There is nothing to restore.")
        if arguments.forget:
            offer_no_more(live, lost, [one.conversation.id for one in lost])
            print(f"Forgot {count(len(lost), 'conversation')}.\n" if lost else "", end="")
            return 0
        for one in lost:
            print(*lost_lines(one), sep="\n")
        sys.stdout.flush()
        if arguments.dry_run:
            return 0
        # With nobody to read the list, no flag that skips permissions is given back.
        ready = [one for one in lost if not (arguments.unattended and one.conversation.skips_permissions)]
        outcomes = restore(live, ready)
        done = [key for key, trouble in outcomes.items() if trouble is None]
        left = offer_no_more(live, lost, done)
    for one in lost:
        if trouble := outcomes.get(one.conversation.id):
            complain(f"{one.name} ({one.place.session}:{one.place.window}): {trouble}")
    if outcomes:
        print(f"Restored {count(len(done), 'conversation')}.")
    if arguments.unattended and left:  # the monitor tells the first client
        server.run(set_variable(LEFT, str(left)), *WAKE)
    return int(len(done) < len(lost))
