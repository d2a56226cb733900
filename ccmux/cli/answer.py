"""`ccmux answer`"""

import time
from argparse import Namespace

from ccmux.actions.answering import answer
from ccmux.actions.selecting import find
from ccmux.cli.context import open_live


def run(arguments: Namespace) -> None:
    began = time.time() - time.process_time()  # when the user pressed Enter, or later
    live = open_live(arguments)
    answer(live, find(live, arguments.session, acts=True), arguments.choice, arguments.request, began)
