"""`ccmux hide` and `ccmux unhide`"""

import time
from argparse import Namespace

from ccmux.cli.output import complain
from ccmux.cli.selection import open_feed, select
from ccmux.system.hidden import HiddenList


def run(arguments: Namespace) -> None:
    session = None if arguments.session is None else select(open_feed(arguments).look(), arguments.session)
    with HiddenList(complain).edit() as hidden:
        if session is None:
            hidden.clear()
        elif arguments.command == "hide":
            hidden[session.id or session.key] = max(time.time(), session.active or 0)
        else:
            hidden.pop(session.id or session.key, None)
