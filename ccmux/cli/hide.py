"""`ccmux hide` and `ccmux unhide`"""

from argparse import Namespace

from ccmux.actions.selecting import find
from ccmux.cli.context import open_live
from ccmux.cli.output import complain
from ccmux.engine.hidden import HiddenList


def run(arguments: Namespace) -> None:
    if arguments.session is None:
        HiddenList(complain).clear()
    else:
        session = find(open_live(arguments), arguments.session, acts=True)
        HiddenList(complain).set(session, hidden=arguments.command == "hide")
