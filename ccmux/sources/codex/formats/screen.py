"""Codex's screen: the chat that has the focus, and its input box."""

import re
from collections.abc import Sequence
from itertools import pairwise

from msgspec.structs import replace

from ccmux.model.screen import InputBox, Screen
from ccmux.model.session import Session
from ccmux.text import cells
from ccmux.unwrap import DIVIDER, halves

FOOTER = re.compile(
    r" *(Press \S+ to confirm|enter select ·|enter to submit|option \d+/\d+"
    r"|tab to add notes|tab or esc to clear|←/→ to navigate|esc to interrupt$).*"
)
_PROMPT_SIGNS = ("›", "»")  # the second is for the effort level "ultra"
_SHELL_SIGN = "!"
_TEXT_COLUMN = 2
_MARGIN = 4  # more than the footer leaves free
_SIDE_CHAT = re.compile(r"\A. Ask a\b|Side from main thread")  # "Ask a follow-up question", cut to fit
_SUBAGENT = re.compile(r"Viewing sub-agent")
_SCROLL_MARK = re.compile(r" +[↑↓]$")
_QUEUED = re.compile(r"• (Queued follow-up inputs|Messages to be submitted.*)")
_INSERT = re.compile(r"\bINSERT\b|Vim: Insert")
_DIRECTORY = re.compile(r"(?:^ +|· )(~|~?/.*?)(?: ·|  |$)")
_HINTS = re.compile(r"   |  (← for|\? for|tab to)\b")  # in the row below the items
_ITEM_ROWS = 3  # the last then ends in an ellipsis
_MAIN = "Main [default]"


def focused_chat(screen: Screen) -> Screen:
    """In a wide pane, `/side` draws a second chat to the right of a divider."""
    last = screen.rows[-1] if screen.rows else ""
    for column in (cells(last[:index]) for index, character in enumerate(last) if character == DIVIDER):
        sides = [halves(row, column) for row in screen.rows]
        if all(left != row for (left, _), row in zip(sides, screen.rows, strict=True)):
            return _focused_side(screen, *zip(*sides, strict=True), column=column)
    return screen


def _focused_side(screen: Screen, left: tuple[str, ...], right: tuple[str, ...], *, column: int) -> Screen:
    (x, y), width = screen.cursor, screen.width - column - 1
    # Only the side with the focus shows its dialog. The other side's spinner then takes the cursor.
    if x <= column and any(map(FOOTER.fullmatch, right[-2:])):
        return replace(screen, rows=right, width=width, cursor=(width, len(right) - 1))
    if x > column and any(map(FOOTER.fullmatch, left[-2:])):
        return replace(screen, rows=left, width=column, cursor=(column, len(left) - 1))
    if x <= column:
        return replace(screen, rows=left, width=column)
    return replace(screen, rows=right, width=width, cursor=(x - column - 1, y))


def box_rows(chat: Screen) -> range | None:
    """The rows from the prompt sign to the cursor, if that is in the input box."""
    column, row = chat.cursor
    top = max((number for number, text in enumerate(chat.rows[: row + 1]) if text[:1].strip()), default=None)
    if top is None or column >= chat.width:  # in a dialog, the cursor is parked past the edge
        return None
    has_sign = chat.rows[top].startswith((*_PROMPT_SIGNS, _SHELL_SIGN))
    # A prompt of the conversation has that sign too, and the cursor may be in a dialog below it.
    is_one_block = all(chat.rows[top:row]) and bool(chat.rows[row + 1 :])  # then its last row is no footer
    has_footer = any(map(FOOTER.fullmatch, chat.rows[row + is_one_block :]))
    return range(top, row + 1) if has_sign and not has_footer else None


def read_box(screen: Screen, session: Session) -> InputBox | None:
    chat = focused_chat(screen)
    if (box := box_rows(chat)) is None:
        return None
    text = "\n".join(_SCROLL_MARK.sub("", chat.rows[number][_TEXT_COLUMN:]) for number in box)
    is_empty = _is_empty(chat, box)
    return InputBox(
        text="" if is_empty else text,
        is_empty=is_empty,
        obstacle=_other_thread(chat, box.start if is_empty else box.stop, box, session),
        has_queue=any(map(_QUEUED.fullmatch, chat.rows[: box.start])),
        is_scrolled=chat.rows[box.start].endswith(" ↑"),
        is_at_row_start=chat.cursor[0] == _TEXT_COLUMN,
        is_inserting=any(map(_INSERT.search, _footer(chat.rows[box.stop :]))),
    )


def possible_directories(screen: Screen) -> list[str]:
    """The ways to read the path among its footer's items, where `~` is the home. At most one is right."""
    chat = focused_chat(screen)
    if (box := box_rows(chat)) is None:
        return []
    texts = _unwrapped([row for row in _footer(chat.rows[box.stop :]) if row.startswith(" ")], chat.width)
    # A draft can put a list of commands or files there.
    found = (_DIRECTORY.search(text) for text in texts if " · " in text or _is_empty(chat, box))
    return list(dict.fromkeys(one[1] for one in found if one and not one[1].endswith("…")))


def _unwrapped(rows: Sequence[str], width: int) -> list[str]:
    """The footer's items. Each break between their rows may have swallowed a space."""
    texts = list(rows[:1])
    for row, below in pairwise([*rows, ""][:_ITEM_ROWS]):
        has_room = cells(f"{row} {below.lstrip().partition(' ')[0]}") + _MARGIN <= width
        if has_room or _HINTS.match(below):
            break
        texts = [text + gap + (below.lstrip() or "…") for text in texts for gap in ("", " ")]
    return texts


def _is_empty(chat: Screen, box: range) -> bool:
    is_at_start = chat.cursor == (_TEXT_COLUMN, box.start) and chat.rows[box.start].startswith(_PROMPT_SIGNS)
    return is_at_start and chat.is_faint_after_cursor


def _footer(rows: Sequence[str]) -> Sequence[str]:
    """Of the rows below the cursor, where a draft may go on. A rule or a blank row ends the box."""
    last = max((number for number, row in enumerate(rows) if row), default=0)
    ends = (number for number, row in enumerate(rows[:last]) if not row.startswith(" "))
    return rows[max(ends, default=last) :]


def _other_thread(chat: Screen, first_row: int, box: range, session: Session) -> str | None:
    """The footer's first row ends with the name of the thread in view, if there are several."""
    below = "\n".join(chat.rows[first_row:])
    if _SIDE_CHAT.search(below):
        return "its pane shows a side chat"
    subagents = session.subagents_in_reach
    has_name = any(re.search(rf"(^ +|· )`?{re.escape(name)}\b", below, re.M) for name in subagents)
    if has_name or _SUBAGENT.search(below):
        return "its pane shows a subagent's thread"
    has_conversation = any(row.startswith(("•", "■", *_PROMPT_SIGNS)) for row in chat.rows[: box.start])
    if subagents and has_conversation and "…" in below and _MAIN not in below:
        return "its pane is too narrow to say whether it shows a subagent's thread"
    return None
