"""A text for an agent, from an argument or from standard input."""

import sys

from ccmux.actions.sending import LONGEST_PROMPT, as_prompt, check_length
from ccmux.errors import CcmuxError


def given_text(argument: str) -> str:
    if argument != "-":
        return as_prompt(argument)
    data = sys.stdin.buffer.read(LONGEST_PROMPT + 1) if sys.stdin else b""
    check_length(data)
    try:
        return as_prompt(data.decode("utf-8-sig"))
    except UnicodeDecodeError as error:
        raise CcmuxError(f"the text is not UTF-8, at byte {error.start}") from None
