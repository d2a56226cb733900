"""`ccmux restore`"""

from argparse import Namespace

from ccmux.actions.restoring import lost_conversations, offer_no_more, restore
from ccmux.cli.context import open_live, open_server
from ccmux.cli.output import complain
from ccmux.render.restoring import lost_lines
from ccmux.text import count


def run(arguments: Namespace) -> int:
    open_server(arguments).check()
    live = open_live(arguments)
    with lost_conversations(live) as offered:
        if not offered:
            print("There is nothing to restore.")
        if arguments.forget:
            offer_no_more(live, offered, [lost.conversation.id for lost in offered])
            print(f"Forgot {count(len(offered), 'conversation')}.\n" if offered else "", end="")
            return 0
        for lost in offered:
            print(*lost_lines(lost), sep="\n", flush=True)
        if arguments.dry_run:
            return 0
        outcomes = restore(live, offered, unattended=arguments.unattended)
    for lost in offered:
        if trouble := outcomes.get(lost.conversation.id):
            complain(f"{lost.name} ({lost.place.session}:{lost.place.window}): {trouble}")
    done = sum(trouble is None for trouble in outcomes.values())
    if outcomes:
        print(f"Restored {count(done, 'conversation')}.")
    return int(done < len(offered))
