"""`ccmux answer`"""

import time
from argparse import Namespace

from ccmux.actions.answering import answer
from ccmux.actions.selecting import find
from ccmux.cli.context import open_live
from ccmux.cli.input import given_text


def run(arguments: Namespace) -> None:
    began = time.time() - time.process_time()  # when the user pressed Enter, or later
    text = None if arguments.text is None else given_text(arguments.text)
    live = open_live(arguments, follow=text is not None)
    session = find(live, arguments.session, acts=True)
    answer(live, session, arguments.choice, arguments.request, began, text)
