"""`ccmux answer`"""

import time
from argparse import Namespace

from ccmux.actions.answering import answer
from ccmux.cli.selection import find, open_feed


def run(arguments: Namespace) -> None:
    began = time.time() - time.process_time()  # when the user pressed Enter, or later
    feed = open_feed(arguments)
    answer(feed, find(feed, arguments.session, acts=True), arguments.choice, arguments.request, began)
