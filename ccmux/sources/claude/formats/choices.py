"""The choices of a dialog of Claude Code's, and the keys that tick them or open their text fields."""

import re
from collections.abc import Sequence

from msgspec.structs import replace

from ccmux.model.screen import CHECK_BOX, DOWN, ENTER, ESCAPE, TAB, UP, Choice, Dialog, DialogKind
from ccmux.sources.claude.formats.layout import CHOICE, Layout
from ccmux.unwrap import glue, indent_of

MARGINS = {DialogKind.PERMISSION: 1, DialogKind.QUESTION: 2, DialogKind.PLAN: 3}
_YES = re.compile(r"Yes|Yes, manually approve edits")
_NO = re.compile(r"No|No, and tell Claude what to do differently.*|No, keep planning")
_TYPED = re.compile(r"Type something( else|\.)?|Tell Claude what to change|Type here to tell Claude .*")
_EMPTY_FIELD = re.compile(rf"{_TYPED.pattern}|(No|Yes), and tell Claude what to do .*")  # its placeholder
_REVIEW = ["Submit answers", "Cancel"]
_UNANSWERED = re.compile(r":\s+Not answered\b|not answered all questions")
_ON_SUBMIT = re.compile(r" *❯ +(Submit|Next)")
_ERASE_ROW = "\x15"


def with_choices(dialog: Dialog, layout: Layout) -> Dialog:
    choices = tuple(_choice(layout, number, dialog.kind) for number in layout.choice_rows)
    is_permission = dialog.kind is DialogKind.PERMISSION
    dialog = replace(
        dialog,
        choices=choices,
        yes=_key_of(_YES, choices),
        no=_key_of(_NO, choices) or (None if is_permission else ESCAPE),
        takes_prompt=dialog.asker is None,
        obstacle=_obstacle(layout),
        focus=layout.focus,
        erase_keys=_erase_keys(layout, choices),
    )
    if not layout.has_keys:
        return replace(dialog, has_keys=False)
    if is_permission:
        return _with_amendment(dialog, layout)
    return _with_feedback(dialog, layout) if dialog.kind is DialogKind.PLAN else _as_question(dialog, layout)


def _choice(layout: Layout, number: int, kind: DialogKind) -> Choice:
    match = CHOICE.fullmatch(layout.rows[number])
    assert match
    parts, previous = [match["text"]], layout.rows[number]
    has_box = CHECK_BOX.match(match["text"]) is not None
    for row in layout.rows[number + 1 :]:
        if indent_of(row) < match.start("text") + has_box:  # "Submit" stands below the boxes
            break
        if (between := glue(previous, row, layout.width - MARGINS[kind])) is None:
            parts.append(row.strip())
        else:
            parts[-1] += between + row.strip()
        previous = row
    if kind is DialogKind.PERMISSION:  # every row says what it grants
        return Choice(match["key"], " ".join(parts))
    choice = Choice(match["key"], parts[0], " ".join(parts[1:]) if kind is DialogKind.QUESTION else "")
    return replace(choice, needs_text=not choice.detail and _TYPED.fullmatch(choice.label) is not None)


def _key_of(pattern: re.Pattern[str], choices: Sequence[Choice]) -> str | None:
    return next((choice.key for choice in choices if pattern.fullmatch(choice.text)), None)


def _with_amendment(dialog: Dialog, layout: Layout) -> Dialog:
    """Tab opens a field on a bare "No". A "No" that speaks of one by itself, as a fetch's does, has none."""
    no, focus = dialog.no, layout.focus
    if no is None or focus is None:
        return dialog
    if focus == no and layout.field_row is not None:
        keys = ""
    elif dialog.choices[int(no) - 1].text != "No":
        return dialog
    elif focus == no:
        keys = TAB
    else:  # from the first, round to the last: that passes over no choice that grants more
        keys = UP if (focus, no) == ("1", dialog.choices[-1].key) or int(focus) > int(no) else DOWN
    return replace(dialog, no_field=no, ways_in={no: keys})


def _with_feedback(dialog: Dialog, layout: Layout) -> Dialog:
    if (key := _typed_choice(dialog)) is None:
        return dialog
    return replace(dialog, no_field=key, ways_in={key: "" if layout.focus == key else key})


def _as_question(dialog: Dialog, layout: Layout) -> Dialog:
    if [choice.text for choice in dialog.choices] == _REVIEW:  # a question always has a third choice
        return replace(dialog, yes="1", is_review=not _UNANSWERED.search(dialog.text))
    typed = _typed_choice(dialog)
    boxes = {choice.key: box[1] for choice in dialog.choices if (box := CHECK_BOX.match(choice.text))}
    # A choice can be worded like a box. The last row cannot, and "Chat about this" has none.
    has_boxes = len(boxes) >= len(dialog.choices) - 1 and (typed is None or typed in boxes) and len(boxes) > 2
    if not has_boxes:
        ways_in = {typed: "" if layout.focus == typed else typed} if typed else {}
        return replace(dialog, typed=typed, ways_in=ways_in)
    is_on_submit = any(map(_ON_SUBMIT.fullmatch, layout.rows[layout.choice_rows[0] :]))
    return replace(
        dialog,
        typed=typed,
        ticked=tuple(key for key, mark in boxes.items() if mark != " "),
        # Here the digit would only tick it.
        ways_in={typed: "" if layout.focus == typed else UP if is_on_submit else DOWN} if typed else {},
        submit_keys=ENTER if is_on_submit else TAB,
        erase_keys=UP if is_on_submit else dialog.erase_keys,
    )


def _typed_choice(dialog: Dialog) -> str | None:
    return next((choice.key for choice in reversed(dialog.choices) if choice.needs_text), None)


def _obstacle(layout: Layout) -> str | None:
    if layout.has_focus:
        return None
    return "a draft in its input box would take the key" if layout.has_box else "no choice has the focus"


def _erase_keys(layout: Layout, choices: Sequence[Choice]) -> str | None:
    if layout.field_row is None:
        return None
    index = layout.choice_rows.index(layout.field_row)
    return UP * index if _EMPTY_FIELD.fullmatch(choices[index].label) else _ERASE_ROW * 40
