"""`ccmux send`"""

import sys
from argparse import Namespace

from ccmux.actions.selecting import find
from ccmux.actions.sending import deliver
from ccmux.cli.context import open_live
from ccmux.cli.input import given_text
from ccmux.text import clean_lines


def run(arguments: Namespace) -> None:
    text = given_text(arguments.text)
    live = open_live(arguments, follow=True)
    session = find(live, arguments.session, acts=True)
    if reply := deliver(live, session, text, may_act=arguments.may_act, wait=arguments.wait):
        print(clean_lines(reply) if sys.stdout.isatty() else reply)
