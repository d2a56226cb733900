"""`ccmux send`"""

import sys
from argparse import Namespace

from ccmux.actions.selecting import find
from ccmux.actions.sending import LONGEST_PROMPT, as_prompt, check_length, deliver
from ccmux.cli.context import open_live
from ccmux.errors import CcmuxError
from ccmux.text import clean_lines


def run(arguments: Namespace) -> None:
    text = as_prompt(_read_input() if arguments.text == "-" else arguments.text)
    live = open_live(arguments, follow=True)
    session = find(live, arguments.session, acts=True)
    if reply := deliver(live, session, text, may_act=arguments.may_act, wait=arguments.wait):
        print(clean_lines(reply) if sys.stdout.isatty() else reply)


def _read_input() -> str:
    data = sys.stdin.buffer.read(LONGEST_PROMPT + 1) if sys.stdin else b""
    check_length(data)
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise CcmuxError(f"the text is not UTF-8, at byte {error.start}") from None
