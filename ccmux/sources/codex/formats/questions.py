"""Codex's questions: those that hold up its turn, and those that wait above its box while it works on."""

import re
from collections.abc import Mapping, Sequence

from msgspec.structs import replace

from ccmux.model.screen import DOWN, ESCAPE, TAB, UP, Choice, Dialog, DialogKind, OpenCall, Screen
from ccmux.unwrap import indent_of, one_line, rows_matching

ASYNC_QUESTION = "request_user_input_async"
CHOICE = re.compile(r" *(?P<focus>› )?(?P<key>\d+)\. (?P<text>.*)")
_NOTES = "tab or esc to clear notes"
_NONE_OF_THEM = "None of the above"
_QUEUE = re.compile(r"• Queued follow-up inputs")
_FOLDED = re.compile(r"  \? (\d+) questions?")
_OPEN_FOOTER = re.compile(r"  enter submit +\^\] skip.*")
_PLACE = re.compile(r"  \d+ of \d+")
_OTHER, _ONLY_FIELD = "Other", "Type your answer"
_OPEN, _SKIP, _CLEAR = "\x1b[1;2D", "\x1d", "\x03"


def with_notes(dialog: Dialog, chat: Screen, focus: str | None, footer: str) -> Dialog:
    """For a question that holds up the turn. Each of its choices takes a note."""

    def way_in(key: str) -> str:
        if key == focus:
            return "" if has_notes else TAB
        return DOWN if int(key) > int(focus or 0) else UP

    has_notes, keys = _NOTES in footer, {choice.text: choice.key for choice in dialog.choices}
    return replace(
        dialog,
        yes=keys.get("Yes"),
        no=keys.get("No", ESCAPE),
        typed=keys.get(_NONE_OF_THEM),
        focus=focus,
        ways_in={choice.key: way_in(choice.key) for choice in dialog.choices},
        obstacle="its field for notes would take the key" if has_notes else None,
        erase_keys=(ESCAPE if chat.is_faint_after_cursor else _CLEAR) if has_notes else None,
    )


def read_waiting_question(chat: Screen, calls: Sequence[OpenCall]) -> Dialog | None:
    """The first of those above the input box. Folded away, the screen says only how many there are."""
    if (top := max(rows_matching(_QUEUE, chat.rows), default=None)) is None:
        return None
    rows = chat.rows[top + 1 :]
    if (footer := max(rows_matching(_OPEN_FOOTER, rows), default=None)) is not None:
        return _unfolded(rows[:footer], chat, cursor_row=chat.cursor[1] - top - 1)
    counts = [int(match[1]) for match in rows_matching(_FOLDED, rows).values()]
    asked = [one for call in calls if call.name == ASYNC_QUESTION for one in _questions(call.input)]
    if not counts or not 0 < counts[-1] <= len(asked):
        return None
    title, options = asked[-counts[-1]]
    return replace(_question(title, [*options, _OTHER if options else _ONLY_FIELD]), opening_keys=_OPEN)


def is_waiting_question_cut(chat: Screen) -> bool:
    """A low pane has no room for the heading above one that is open."""
    return bool(rows_matching(_OPEN_FOOTER, chat.rows)) and not rows_matching(_QUEUE, chat.rows)


def _questions(given: Mapping[str, object]) -> list[tuple[str, list[str]]]:
    questions = given.get("questions")
    listed = [one for one in questions if isinstance(one, dict)] if isinstance(questions, list) else []
    return [(str(one.get("title")), list(map(str, one.get("options") or ()))) for one in listed]


def _question(title: str, texts: Sequence[str]) -> Dialog:
    choices = tuple(Choice(str(key), text, needs_text=key == len(texts)) for key, text in enumerate(texts, 1))
    keys, typed = {choice.text: choice.key for choice in choices[:-1]}, choices[-1].key
    return Dialog(
        kind=DialogKind.QUESTION,
        text=title,
        gist=title,
        choices=choices,
        yes=keys.get("Yes"),
        no=keys.get("No", _SKIP),
        no_field=typed,
        typed=typed,
        ways_in={typed: typed},
    )


def _unfolded(rows: Sequence[str], chat: Screen, *, cursor_row: int) -> Dialog | None:
    start = next((number for number, row in enumerate(rows) if not row), len(rows))  # below queued prompts
    first = max((number for number, row in enumerate(rows) if row[2:7] in ("› 1. ", "  1. ")), default=None)
    is_in_field = 0 <= cursor_row < len(rows) and chat.cursor[0] < chat.width
    if first is None:  # it has only a field, after the title's last row
        first = max(
            (number + 1 for number in range(start, min(cursor_row, len(rows))) if not rows[number]), default=0
        )
    title = one_line(row for row in rows[start:first] if not _PLACE.fullmatch(row))
    texts: list[str] = []
    for row in filter(None, rows[first:]):
        match = CHOICE.fullmatch(row)
        if match and match.start("key") == len("  › ") and match["key"] == str(len(texts) + 1):
            texts.append(match["text"])
        elif texts:
            texts[-1] += f" {row.strip()}"
        elif indent_of(row):
            texts.append(row.strip())
    if not (title and texts):
        return None
    dialog = _question(title, texts)
    is_empty = texts[-1] in (_OTHER, _ONLY_FIELD) and (not is_in_field or chat.is_faint_after_cursor)
    if not is_empty:
        return replace(
            dialog, obstacle="its text field holds something", erase_keys=_CLEAR if is_in_field else None
        )
    if is_in_field and len(texts) > 1:
        return replace(
            dialog, ways_in={str(len(texts)): ""}, obstacle="its text field has the focus", erase_keys=UP
        )
    return replace(dialog, ways_in={"1": ""}) if is_in_field else dialog
