"""OpenCode's screen: its input box, and whether a request covers that."""

import re
from collections.abc import Sequence

from ccmux.model.screen import Dialog, DialogKind, InputBox, OpenCall, Screen
from ccmux.model.session import Session
from ccmux.sources.common.calls import arguments_text
from ccmux.sources.opencode.formats.rows import QUESTION
from ccmux.text import cut

_FLOOR = re.compile(r"( *)╹▀{10,}")
_PLACEHOLDER = re.compile(r"Ask anything(\.\.\.|…).*")
_PERMISSION = re.compile(r"△ (Permission required|Always allow|Reject permission)|Allow once +Allow always")
_MARGIN = len("┃  ")
_SHELL = "Shell"
# Only its colour tells which choice Enter would take, so no answer could be sure to reach the right one.
_NO_ANSWERS = "ccmux cannot answer a dialog of OpenCode's"


def read_box(screen: Screen, session: Session) -> InputBox | None:
    if (box := _box(screen)) is None:
        return None
    top, column, rows = box
    if not top < screen.cursor[1] < top + len(rows) - 2 or screen.cursor[0] < column:
        return None
    lines = rows[1 : screen.cursor[1] - top + 1]
    is_at_start = (
        screen.cursor == (column, top + 1) and not any(rows[2:-1]) and not rows[-1].startswith(_SHELL)
    )
    is_empty = is_at_start and (not lines[0] or _PLACEHOLDER.fullmatch(lines[0]) is not None)
    return InputBox(
        text="" if is_empty else "\n".join(lines),
        is_empty=is_empty,
        is_at_row_start=screen.cursor[0] == column,
        needs_second_stop=any("again to interrupt" in row for row in screen.rows[top + len(rows) :]),
    )


def read_mode(screen: Screen) -> str | None:
    """Its agent, such as `plan`, which may not edit. Then `auto`, while it approves every request."""
    label = box[2][-1].partition(" · ")[0] if (box := _box(screen)) else ""
    found = re.match(r"([\w-]+)( auto)?(?!\S)", label)
    return found[0].lower() if found and found[1] != _SHELL else None


def asks_permission(screen: Screen) -> bool:
    """A request stands in the box's place, so the same words in a reply do not count."""
    return _box(screen) is None and any(map(_PERMISSION.search, screen.rows))


def read_dialog(screen: Screen, calls: Sequence[OpenCall] = ()) -> Dialog:
    """From the calls that may be asking, since its own dialog shows only part of each."""
    is_question = any(call.name == QUESTION for call in calls)
    kind = DialogKind.QUESTION if is_question else DialogKind.PERMISSION if calls else DialogKind.OTHER
    text = "\n\n".join(map(_text_of, calls))
    return Dialog(kind=kind, text=text, asker=calls[0].asker if calls else None, obstacle=_NO_ANSWERS)


def _text_of(call: OpenCall) -> str:
    questions = call.input.get("questions")
    if call.name != QUESTION or not isinstance(questions, list):
        return f"{call.name}\n{arguments_text(call.input)}"
    lines = []
    for question in (one for one in questions if isinstance(one, dict)):
        options = question.get("options") if isinstance(question.get("options"), list) else ()
        lines += [
            str(question.get("question")),
            *(f"- {one.get('label')}" for one in options or () if isinstance(one, dict)),
        ]
    return "\n".join(lines)


def _box(screen: Screen) -> tuple[int, int, list[str]] | None:
    """Its first row, its text's column, and its rows: a blank one, the text, a blank one, and the agent."""
    floors = [(number, found) for number, row in enumerate(screen.rows) if (found := _FLOOR.match(row))]
    if not floors:
        return None
    bottom, floor = floors[-1]
    left, top = len(floor[1]), bottom
    while top and screen.rows[top - 1][left : left + 1] == "┃":
        top -= 1
    rows = [cut(row, floor.end(), "")[left + _MARGIN :].rstrip() for row in screen.rows[top:bottom]]
    return (top, left + _MARGIN, rows) if len(rows) >= 4 else None
