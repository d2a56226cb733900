"""`ccmux answer`"""

import time
from argparse import Namespace

from ccmux.actions.answering import answer, request_open_at
from ccmux.cli.selection import find, open_feed


def run(arguments: Namespace) -> None:
    began = time.time() - time.process_time()  # when the user pressed Enter, or later
    feed = open_feed(arguments)
    session = find(feed, arguments.session)
    request_id = request_open_at(began, feed, session) if arguments.request is None else arguments.request
    answer(feed, session, arguments.choice, request_id)
