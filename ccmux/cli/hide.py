"""`ccmux hide` and `ccmux unhide`"""

from argparse import Namespace

from ccmux.cli.output import complain
from ccmux.cli.selection import open_feed, select
from ccmux.engine.hidden import HiddenList
from ccmux.sources.base import Backlog


def run(arguments: Namespace) -> None:
    if arguments.session is None:
        HiddenList(complain).clear()
    else:
        session = select(open_feed(arguments).look(Backlog.EARLIER), arguments.session, acts=True)
        HiddenList(complain).set(session, hidden=arguments.command == "hide")
