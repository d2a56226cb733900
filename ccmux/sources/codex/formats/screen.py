"""Reading Codex's dialogs and its input box. No rule frames a dialog, but all else begins in column 0."""

import re

from ccmux.render.unwrap import glue
from ccmux.screen import Choice, Dialog, DialogKind, InputBox, Screen

_HEADINGS = {
    DialogKind.PERMISSION: re.compile(r"  (Would you like|Do you want) to .*\?"),
    DialogKind.PLAN: re.compile(r"  Implement this plan\?"),
    DialogKind.QUESTION: re.compile(r"  Question \d+/\d+.*"),
}
_CHOICE = re.compile(r" *(› )?(\d+)\. (.*)")
_FOOTER = re.compile(r" *(Press enter to confirm or esc|enter select · esc|tab to add notes).*")
_SHORTCUT = re.compile(r" \((\w|esc)\)$")
_YES = ("Yes, proceed", "Yes, implement this plan", "Yes")
_NO = ("No, and tell Codex what to do differently", "No, stay in Plan mode", "No")


def read_dialog(screen: Screen) -> Dialog:
    rows = "\n".join(screen.rows).rstrip().split("\n")
    outside = [number for number, row in enumerate(rows) if row[:1].strip() and not _CHOICE.fullmatch(row)]
    rows = rows[max(outside, default=-1) + 1 :]
    headings = [
        (n, kind) for n, row in enumerate(rows) for kind, form in _HEADINGS.items() if form.fullmatch(row)
    ]
    first = max(
        (n for n, row in enumerate(rows) if (one := _CHOICE.fullmatch(row)) and one[2] == "1"), default=0
    )
    footer = max((n for n, row in enumerate(rows) if _FOOTER.fullmatch(row)), default=0)
    if not (headings and headings[0][0] < first < footer) or read_box(screen):
        text = "\n".join(screen.rows).strip("\n")
        return Dialog(kind=DialogKind.OTHER, text=text, obstacle="ccmux does not know this dialog")
    top, kind = headings[0]
    lines: list[str] = []
    for previous, row in zip(["", *rows[top:first]], rows[top:first], strict=False):
        if (between := glue(previous, row, screen.width - 2)) is not None:
            lines[-1] += between + row.strip()
        elif row or previous:
            lines.append(row[2:])
    choices = _choices(rows[first:footer])
    text = "\n".join(lines).strip()
    return Dialog(
        kind=kind,
        text=text,
        choices=choices,
        gist=text.partition("\n$ ")[2] or text.rpartition("\n")[2],
        is_cut=re.search(r"\[… \d+ lines", text) is not None,
        yes=next((one.key for one in choices if one.text in _YES), None),
        no=next((one.key for one in choices if one.text in _NO), None),
    )


def _choices(rows: list[str]) -> tuple[Choice, ...]:
    texts: dict[str, str] = {}
    for row in rows:
        if (match := _CHOICE.fullmatch(row)) and match[2] == str(len(texts) + 1):
            texts[match[2]] = match[3]
        else:
            texts[str(len(texts))] += f" {row.strip()}"
    parts = {key: text.strip().partition("  ") for key, text in texts.items()}
    return tuple(
        Choice(key, _SHORTCUT.sub("", text), detail.strip()) for key, (text, _, detail) in parts.items()
    )


def read_box(screen: Screen) -> InputBox | None:
    column, row = screen.cursor
    top = max((number for number, text in enumerate(screen.rows[: row + 1]) if text[:1].strip()), default=0)
    is_in_box = screen.rows[top].startswith("›") and not any(map(_FOOTER.fullmatch, screen.rows[top:]))
    if not is_in_box or column >= screen.width:  # in a dialog, the cursor is parked past the edge
        return None
    return InputBox(is_empty=(column, row) == (2, top) and top in screen.dim_rows)
