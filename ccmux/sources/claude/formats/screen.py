"""What Claude Code's screen says, apart from what a running session's dialogs ask."""

import re

from ccmux.model.screen import InputBox, Screen
from ccmux.model.session import Session
from ccmux.unwrap import rows_matching

_DIALOG_FOOTER = re.compile(r"enter to confirm.{0,40}esc to \w+$", re.I)
_RULE = re.compile(r"─{3}.*─")  # it may carry the session's name
_ANY_RULE = re.compile(r"╭?─{20,}.*")  # 1.0 draws a frame
_POINTED_CHOICE = re.compile(r"(?m)^[│ ]*❯ \d+\. ")
_CONSENT = re.compile(r"(?m)^[│ ❯]*1\. Yes\b")
_QUESTION = re.compile(r"(?m)^Enter to select · |^[ ❯]*1\. Submit answers")
_PLAN = re.compile(r"(?m)^ {0,3}Ready to code\?$|^[ ❯]{5}2\. Yes, manually approve edits")
_NOT_AT_REST = re.compile(r"esc to interrupt|Waiting for permission…")  # 2.1.100 puts a dialog off for typing
_TRANSCRIPT_VIEW = "Showing detailed transcript"
_SCROLLED_RULE = re.compile(r"─+ ↑ \d+ more ")  # then the prompt sign is out of sight
_PROMPT_SIGNS = ("❯", ">")
_SHELL_SIGN = "!"
_TEXT_COLUMN = 2
_EXIT_WORDS = ("exit", "quit", ":q", ":q!", ":wq", ":wq!")
# The agents view and a subagent's view have a box too, whose text does not go to the session.
_OTHER_BOXES = re.compile(r"for a new session|^Message @", re.I)
# Under NO_COLOR a placeholder is not faint. But these hints stand only below an empty box.
_EMPTY_HINTS = re.compile(r"\? for shortcuts|esc to interrupt")
_QUEUE_HINT = "Press up to edit queued messages"
_PLACEHOLDERS = re.compile(rf'{_QUEUE_HINT}.*|Try ".*"')
_MAIN_OUT_OF_VIEW = re.compile(r". ◯ main")  # in the list of agents below the box
_INSERT = "-- INSERT --"
_AT_REST = "? for shortcuts"
_AWAITS_AGENTS = re.compile(r". Waiting for \d+ background agents? to finish")
_STASHED = re.compile(r"draft stashed$|› [Ss]tashed")
# How a row of the footer begins. The strictest comes first, since a status line can read alike.
_MODE_SIGNS = {
    "⏸ plan": "plan",
    "⏵⏵ don't ask": "dontAsk",
    "⏸ manual": "default",
    "? for shortcuts": "default",  # 2.1.100 names only the other modes
    "⏵⏵ accept": "acceptEdits",
    "⏵⏵ auto": "auto",
    "⏵⏵ bypass": "bypassPermissions",
}


def has_startup_dialog(screen: Screen) -> bool:
    """Such as one that asks to trust a folder or an MCP server. An answered one has a prompt below it."""
    return _DIALOG_FOOTER.search(" ".join(" ".join(screen.rows).split()[-20:])) is not None


def request_on(screen: Screen) -> str | None:
    """What a dialog asks for, on the versions before 2.1.150. None for a menu that the user has opened.

    Their dialogs take the input box's place. So text that only looks like one has that box's rules below it.
    """
    text = _below_last_rule(screen)
    if _QUESTION.search(text):
        return "question"
    return "permission" if _POINTED_CHOICE.search(text) and _CONSENT.search(text) else None


def shows_plan(screen: Screen) -> bool:
    return _PLAN.search(_below_last_rule(screen)) is not None


def hides_dialogs(screen: Screen) -> bool:
    """The view of Ctrl-O does, and has no way to answer one."""
    return _below_last_rule(screen).lstrip().startswith(_TRANSCRIPT_VIEW)


def is_at_prompt(screen: Screen) -> bool:
    """The input box has the focus, and nothing speaks of work or of a dialog to come."""
    return box_rows(screen) is not None and not any(map(_NOT_AT_REST.search, screen.rows))


def _below_last_rule(screen: Screen) -> str:
    rule = max(rows_matching(_ANY_RULE, screen.rows), default=-1)
    return "\n".join(screen.rows[rule + 1 :])


def box_rows(screen: Screen) -> range | None:
    """The rows between the input box's rules, if the cursor is in that box."""
    rows, cursor_row = screen.rows, screen.cursor[1]
    rules = rows_matching(_RULE, rows)
    above = max((number for number in rules if number < cursor_row), default=None)
    if above is None or cursor_row >= len(rows):
        return None
    below = min((number for number in rules if number > cursor_row), default=None)
    has_sign = rows[above + 1].startswith((*_PROMPT_SIGNS, _SHELL_SIGN))
    is_at_bottom = cursor_row == len(rows) - 1  # a tall text pushes the lower rule off a small screen
    if _SCROLLED_RULE.match(rows[above]) or (has_sign and (below or is_at_bottom)):
        return range(above + 1, below or len(rows))
    return None


def read_box(screen: Screen, session: Session) -> InputBox | None:
    if (box := box_rows(screen)) is None:
        return None
    text = "\n".join(screen.rows[number][_TEXT_COLUMN:] for number in box)
    above, below = screen.rows[: box.start - 1], screen.rows[box.stop :]
    is_at_start = screen.cursor == (_TEXT_COLUMN, box.start) and screen.rows[box.start].startswith(
        _PROMPT_SIGNS
    )
    is_other_box = is_at_start and _OTHER_BOXES.search(text) is not None
    is_placeholder = (
        screen.is_faint_after_cursor or any(map(_EMPTY_HINTS.search, below)) or _PLACEHOLDERS.fullmatch(text)
    )
    is_empty = is_other_box or (is_at_start and bool(not text or is_placeholder))
    shows_other = is_other_box or any(map(_MAIN_OUT_OF_VIEW.fullmatch, below))
    return InputBox(
        text="" if is_empty else text,
        is_empty=is_empty,
        obstacle="its pane shows another agent" if shows_other else None,
        is_at_rest=any(_AT_REST in row for row in below) or any(map(_AWAITS_AGENTS.fullmatch, above[-4:])),
        has_queue=text.startswith(_QUEUE_HINT) and is_empty,
        has_stash=any(map(_STASHED.search, above[-2:])),
        is_scrolled=_SCROLLED_RULE.match(screen.rows[box.start - 1]) is not None,
        is_at_row_start=screen.cursor[0] == _TEXT_COLUMN,
        is_inserting=any(row.lstrip().startswith(_INSERT) for row in below),
    )


def read_mode(screen: Screen) -> str | None:
    """The permission mode. None while a dialog, a menu or a hint covers the footer."""
    box = box_rows(screen)
    footer = [row.lstrip().removeprefix(f"{_INSERT} ") for row in screen.rows[box.stop :]] if box else []
    return next((mode for sign, mode in _MODE_SIGNS.items() for row in footer if row.startswith(sign)), None)


def is_exit(text: str) -> bool:
    return text.strip().removeprefix("/") in _EXIT_WORDS


def is_command(text: str) -> bool:
    return text.lstrip().startswith(("/", "!")) or text.strip() in _EXIT_WORDS
