"""Reading Codex's dialogs. No rule frames one, but all else begins in column 0."""

import re
from collections.abc import Sequence

from msgspec.structs import replace

from ccmux.model.screen import ESCAPE, PLAN, Choice, Dialog, DialogKind, OpenCall, Screen, Shortfall
from ccmux.sources.codex.formats import approvals
from ccmux.sources.codex.formats.screen import FOOTER, box_rows, focused_chat
from ccmux.text import cells
from ccmux.unwrap import indent_of, one_line, prose

_HEADINGS = {
    DialogKind.PERMISSION: re.compile(
        r"Would you like to (run|make|grant|send) .*\?|Do you want to approve .*\?|Field 1/1"
    ),
    DialogKind.PLAN: re.compile(r"Implement this plan\?"),
    DialogKind.QUESTION: re.compile(r"Question \d+/\d+.*"),
}
_CHOICE = re.compile(r" *(?P<focus>› )?(?P<key>\d+)\. (?P<text>.*)")
_SHORTCUT = re.compile(r" \((\S{1,12})\)$")
_HIDDEN_LINES = re.compile(r"  \[… (\d+) lines\].*")
_HIDDEN_CHOICES = re.compile(r"option \d+/\d+")
_NOTES = "tab or esc to clear notes"
_YES = (
    "Yes, proceed",
    "Yes, just this once",
    "Yes, grant these permissions for this turn",
    "Yes, implement this plan",
    "Yes",
    "Allow",
)
_NO = (  # the first that it has
    "No, and tell Codex what to do differently",
    "No, continue without running it",
    "No, continue without permissions",
    "No, stay in Plan mode",
    "No",
    "Cancel",
)
_CLEAR = "\x03"


def read_dialog(screen: Screen, calls: Sequence[OpenCall] = ()) -> Dialog:
    chat = focused_chat(screen)
    rows = "\n".join(chat.rows).rstrip().split("\n")
    footer = max((number for number, row in enumerate(rows) if FOOTER.fullmatch(row)), default=None)
    is_dialog = footer is not None and box_rows(chat) is None and all(map(indent_of, rows[footer:]))
    if footer is None or not is_dialog:
        return _unknown(rows)
    # The cursor is parked at the edge of what was drawn.
    is_parked = chat.cursor[1] >= footer and chat.cursor[0] >= max(map(cells, rows))
    width = chat.cursor[0] if is_parked else chat.width
    first = _first_choice(rows[:footer])
    headings = _headings(rows[:first]) if first else []
    if first is None or not headings:
        is_cramped = all(indent_of(row) or not row or _CHOICE.fullmatch(row) for row in rows)
        return replace(
            _unknown(rows), drawn_width=width, shortfall=Shortfall(rows=None) if is_cramped else None
        )

    top, kind = headings[0]
    body, choices = (
        [row[2:] for row in "\n".join(rows[top:first]).rstrip().split("\n")],
        _choices(rows[first:]),
    )
    yes = next((one.key for one in choices if one.text in _YES), None)
    no = next((one.key for text in _NO for one in choices if one.text == text), None)
    if body[0] == "Field 1/1" and yes is None and not _HIDDEN_CHOICES.search(rows[footer]):
        return _unknown(rows)  # a form of an MCP server's own
    dialog = _content(kind, body, choices, width, calls, is_alone=len(headings) == 1)
    hidden_lines = _HIDDEN_LINES.fullmatch(f"  {body[-1]}")
    lacks_choices = (no is None and kind is not DialogKind.QUESTION) or _HIDDEN_CHOICES.search(
        " ".join(rows[footer - 1 :])
    )
    if hidden_lines or lacks_choices:
        rows_needed = int(hidden_lines[1]) if hidden_lines else None
        dialog = replace(dialog, shortfall=Shortfall(rows=rows_needed))
    has_notes = _NOTES in rows[footer]
    return replace(
        dialog,
        choices=choices,
        drawn_width=width,
        yes=None if kind is DialogKind.QUESTION else yes,
        no=None if kind is DialogKind.QUESTION else no,
        obstacle="its field for notes would take the key" if has_notes else None,
        erase_keys=(ESCAPE if chat.is_faint_after_cursor else _CLEAR) if has_notes else None,
    )


def _unknown(rows: Sequence[str]) -> Dialog:
    text = "\n".join(rows).strip("\n")
    return Dialog(kind=DialogKind.OTHER, text=text, obstacle="ccmux does not know this dialog")


def _first_choice(rows: Sequence[str]) -> int | None:
    """The text above can look like choices, but it comes earlier; a choice's further rows are indented."""
    found = {number: match for number, row in enumerate(rows) if (match := _CHOICE.fullmatch(row))}
    shallow = {number: match for number, match in found.items() if match.start("key") <= len("  › ")}
    return max((number for number, match in shallow.items() if match["key"] == "1"), default=None)


def _headings(rows: Sequence[str]) -> list[tuple[int, DialogKind]]:
    """Each row at which one begins. It may be wrapped."""
    start = max((number + 1 for number, row in enumerate(rows) if row[:1].strip()), default=0)
    found = []
    for number in range(start, len(rows)):
        if indent_of(rows[number]) == 2:
            texts = [one_line(rows[number : number + count]) for count in (1, 2, 3, 4)]
            found += [(number, kind) for kind, form in _HEADINGS.items() if any(map(form.fullmatch, texts))]
    return found


def _content(
    kind: DialogKind,
    body: Sequence[str],
    choices: Sequence[Choice],
    width: int,
    calls: Sequence[OpenCall],
    *,
    is_alone: bool,
) -> Dialog:
    if kind is DialogKind.PERMISSION:
        dialog = approvals.read_approval(body, choices, width, calls)
    elif kind is DialogKind.PLAN:
        plan = next((str(call.input["text"]).strip("\n") for call in calls if call.name == PLAN), None)
        text = "\n\n".join(filter(None, (plan, "\n".join(body))))
        withheld = None if plan else "ccmux cannot find the plan in its rollout"
        dialog = Dialog(kind=kind, text=text, gist=body[0], withheld=withheld)
    else:
        lines = prose(body, width - 4)
        dialog = Dialog(kind=kind, text="\n".join(lines), gist=lines[-1])
    if is_alone or dialog.call:
        return dialog
    return replace(dialog, withheld="ccmux cannot tell the dialog from the text above it")


def _choices(rows: Sequence[str]) -> tuple[Choice, ...]:
    texts: list[str] = []
    for row in rows:
        match = _CHOICE.fullmatch(row)
        if match and match["key"] == str(len(texts) + 1) and match.start("key") <= len("  › "):
            texts.append(match["text"])
        elif indent_of(row) > len("  › "):
            texts[-1] += f" {row.strip()}"
        else:
            break
    parts = [
        (text, "", "") if _SHORTCUT.search(text) and "`" in text else text.partition("  ") for text in texts
    ]
    return tuple(
        Choice(str(number), _SHORTCUT.sub("", text), detail.strip())
        for number, (text, _, detail) in enumerate(parts, 1)
    )
