"""`ccmux interrupt`"""

import sys
from argparse import Namespace

from ccmux.actions.interrupting import interrupt
from ccmux.actions.selecting import find
from ccmux.cli.context import open_live
from ccmux.text import clean_lines


def run(arguments: Namespace) -> None:
    live = open_live(arguments, follow=True)
    interrupt(live, find(live, arguments.session, acts=True), _print_prompt)


def _print_prompt(text: str) -> None:
    print(clean_lines(text) if sys.stdout.isatty() else text, flush=True)
