"""What Claude Code's screen says, apart from the dialogs of a running session."""

import re

from ccmux.screen import InputBox, Screen

_DIALOG_FOOTER = re.compile(r"enter to confirm.{0,40}esc to \w+$", re.I)
_RULE = re.compile(r"─{3}.*─")  # it may carry the session's name
_PROMPT_SIGNS = ("❯", ">")
_TEXT_COLUMN = 2
_EXIT_WORDS = ("exit", "quit", ":q", ":q!", ":wq", ":wq!")
# The agents view and a subagent's view have a box too, whose text does not go to the session.
_OTHER_BOXES = re.compile(r"for a new session|^Message @", re.I)


def has_startup_dialog(screen: Screen) -> bool:
    """Such as those that ask for trust in a folder or an MCP server. An old one has a prompt below it."""
    return _DIALOG_FOOTER.search(" ".join(" ".join(screen.rows).split()[-20:])) is not None


def box_top(screen: Screen) -> int | None:
    """The row of the rule above the input box, if the cursor is in that box."""
    row = screen.cursor[1]
    rules = [number for number, text in enumerate(screen.rows) if _RULE.fullmatch(text)]
    above = max((number for number in rules if number < row), default=None)
    if above is None or not any(number > row for number in rules):
        return None
    return above if screen.rows[above + 1].startswith(_PROMPT_SIGNS) else None


def read_box(screen: Screen) -> InputBox | None:
    if (top := box_top(screen)) is None:
        return None
    row, text = top + 1, screen.rows[top + 1][_TEXT_COLUMN:].strip()
    is_at_start = screen.cursor == (_TEXT_COLUMN, row)
    if is_at_start and row in screen.dim_rows:  # a placeholder
        return None if _OTHER_BOXES.search(text) else InputBox(is_empty=True)
    return InputBox(is_empty=is_at_start and not text and _RULE.fullmatch(screen.rows[row + 1]) is not None)


def is_command(text: str) -> bool:
    return text.lstrip().startswith(("/", "!")) or text.strip() in _EXIT_WORDS
