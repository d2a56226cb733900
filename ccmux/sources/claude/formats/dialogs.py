"""Reading an open dialog from Claude Code's screen. Its call is seldom on disk before it is answered.

A dialog holds outside text, which can look like choices or rules. So only what that text cannot forge is
trusted: a rule that starts in the first column, and the cursor, which rests on the focused choice.
"""

import re
from collections.abc import Iterator, Sequence
from textwrap import dedent

from ccmux.render.text import cells
from ccmux.render.unwrap import glue, indent_of
from ccmux.screen import Choice, Dialog, DialogKind, Screen
from ccmux.sources.claude.formats.screen import box_top

_TOP = re.compile(r"─{20,}|▔{20,}")
_INNER_RULE = re.compile(r" {0,2}(╌{20,}|─{20,})")
_CHOICE = re.compile(r" *(❯ )?(\d+)\. (.*)")
_PLACE = re.compile(r" {2,}(\d+) of \d+$")
_ASKER = re.compile(r" · from (?:the )?(.+?)(?: agent)?$")
_SCROLLED = re.compile(r" *[↑↓] \d+ more lines?.*|.*  [↑↓]")
_QUOTED = re.compile(r" *│ ?(.*)")
_NUMBERED = re.compile(r" *\d+(?: |$)")
_PERMISSION = re.compile(r" *(Do you want to|Would you like to) ")
_FILE_HEADINGS = ("Create file", "Edit file", "Overwrite file", "Write file")
_NEEDS_MORE = re.compile(r"\[.\] |Type something|Tell Claude what|Chat about this")
_YES = re.compile(r"Yes|Yes, manually approve edits")
_NO = re.compile(r"No|No, and tell Claude what to do differently.*|No, keep planning")
_ESCAPE = "\x1b"


def read_dialog(screen: Screen) -> Dialog:
    draft_top = box_top(screen)
    rows = screen.rows[:draft_top]
    top = max((number for number, row in enumerate(rows) if _TOP.fullmatch(row)), default=-1)
    rows, cursor_row = rows[top + 1 :], screen.cursor[1] - top - 1
    has_focus = 0 <= cursor_row < len(rows) and _is_focused(rows[cursor_row], screen.cursor[0])
    places = _choice_rows(rows, cursor_row if has_focus else None)
    kind = _kind(rows[: places[0]]) if places else DialogKind.OTHER
    if kind is DialogKind.OTHER:
        text = dedent("\n".join(rows)).strip("\n")
        gist = text if top >= 0 and draft_top is None else ""  # or it may not have been drawn yet
        return Dialog(kind=kind, text=text, gist=gist, obstacle="ccmux does not know this dialog")

    heading, *body = rows[: places[0]]
    place = _PLACE.search(heading)
    heading = _PLACE.sub("", heading)
    asker = _ASKER.search(heading) if kind is DialogKind.PERMISSION else None
    lines = list(_lines([heading, *body], screen.width, kind))
    choices = tuple(_choice(rows, number, screen.width, kind) for number in places)
    refusal = _ESCAPE if kind is DialogKind.PLAN else None  # its last choice wants feedback
    return Dialog(
        kind=kind,
        text=re.sub(r"\n{3,}", "\n\n", dedent("\n".join(line for line, _ in lines))).strip("\n"),
        choices=choices,
        gist=_gist(lines, kind),
        asker=asker[1] if asker else None,
        place=int(place[1]) if place else 1,
        is_cut=top < 0 or any(map(_SCROLLED.fullmatch, rows)),
        yes=next((one.key for one in choices if _YES.fullmatch(one.text)), None),
        no=next((one.key for one in choices if _NO.fullmatch(one.text)), refusal),
        obstacle=None if has_focus else _obstacle(has_draft=draft_top is not None),
    )


def _obstacle(*, has_draft: bool) -> str:
    return "a draft in its input box would take the key" if has_draft else "no choice has the focus"


def _is_focused(row: str, cursor_column: int) -> bool:
    choice = _CHOICE.fullmatch(row)
    return choice is not None and choice.start(1) == cursor_column


def _choice_rows(rows: Sequence[str], focused: int | None) -> list[int]:
    """The last run of rows that count up from 1 in the focused choice's column."""
    found = {number: match for number, row in enumerate(rows) if (match := _CHOICE.fullmatch(row))}
    if not found:
        return []
    column = found[max(found) if focused is None else focused].start(2)
    run: list[int] = []
    for number, match in found.items():
        if match.start(2) == column:
            run = [number] if match[2] == "1" else [*run, number]
    is_whole = [int(found[number][2]) for number in run] == list(range(1, len(run) + 1))
    return run if is_whole and len(run) > 1 and run[0] > 0 and focused in (None, *run) else []


def _kind(rows: Sequence[str]) -> DialogKind:
    texts = [row.strip() for row in rows if row.strip()]
    if texts[:1] == ["Ready to code?"]:
        return DialogKind.PLAN
    if any(text.startswith(("Ask · ", "Ask  ")) for text in texts[:4]) and not _has_inner_rule(rows):
        return DialogKind.QUESTION
    return DialogKind.PERMISSION if any(map(_PERMISSION.match, texts[-3:])) else DialogKind.OTHER


def _has_inner_rule(rows: Sequence[str]) -> bool:
    return any(row.startswith("╌") for row in rows)


def _choice(rows: Sequence[str], number: int, width: int, kind: DialogKind) -> Choice:
    match = _CHOICE.fullmatch(rows[number])
    assert match
    parts, previous = [match[3]], rows[number]
    for row in rows[number + 1 :]:
        if indent_of(row) < match.start(3):
            break
        if (between := glue(previous, row, _edge(width, kind))) is None:
            parts.append(row.strip())
        else:
            parts[-1] += between + row.strip()
        previous = row
    detail = " ".join(parts[1:]) if kind is DialogKind.QUESTION else ""
    return Choice(match[2], parts[0], detail, is_whole_answer=not _NEEDS_MORE.match(parts[0]))


def _edge(width: int, kind: DialogKind) -> int:
    return width - {DialogKind.PERMISSION: 1, DialogKind.QUESTION: 2}.get(kind, 3)


def _lines(rows: Sequence[str], width: int, kind: DialogKind) -> Iterator[tuple[str, bool]]:
    """Each line as it was before the pane's width broke it, and whether it is in the framed part."""
    is_file = rows[0].strip().startswith(_FILE_HEADINGS)
    blocks: list[list[str]] = [[]]
    for row in rows:
        if _INNER_RULE.fullmatch(row):
            blocks.append([])
        else:
            blocks[-1].append(row[:-1].rstrip() if _SCROLLED.fullmatch(row) else row)
    for number, block in enumerate(blocks):
        is_framed = number == 1 and len(blocks) > 2
        lines = _file_lines(block, width) if is_file and is_framed else _text_lines(block, _edge(width, kind))
        yield from ((line, is_framed) for line in lines)


def _text_lines(rows: Sequence[str], edge: int) -> list[str]:
    lines: list[str] = []
    previous = ""
    for row in rows:
        quoted, was_quoted = _QUOTED.fullmatch(row), _QUOTED.fullmatch(previous)
        text = quoted[1] if quoted else row.strip()
        between = glue(previous, text, edge) if bool(quoted) == bool(was_quoted) else None
        if quoted and between is not None:
            # A command keeps every character: the space at a break begins the next row.
            between = "" if text.startswith(" ") or cells(previous) >= edge else None
        if between is not None:
            lines[-1] += between + text
        else:
            lines.append(" " * indent_of(row) + text)
        previous = row
    return lines


def _file_lines(rows: Sequence[str], width: int) -> list[str]:
    """A file's lines are numbered, so a row without a number goes on with the last."""
    gutter = min((match.end() for row in rows if (match := _NUMBERED.match(row))), default=0)
    lines: list[str] = []
    previous = ""
    for row in rows:
        text = row[gutter:]
        if not lines or row[:gutter].strip() or text.startswith("\\ No newline") or not text:
            lines.append(row)
        elif text[0] in "+-" and text[0] == previous[gutter : gutter + 1]:  # a change, cut at the very edge
            lines[-1] += " " * (width - cells(previous)) + text[1:]
        else:
            lines[-1] += " " * (cells(previous) < width) + text.strip()
        previous = row
    return lines


def _gist(lines: Sequence[tuple[str, bool]], kind: DialogKind) -> str:
    texts = [line.strip() for line, _ in lines if line.strip()]
    framed = " ".join(line.strip() for line, is_framed in lines if is_framed)
    if kind is DialogKind.QUESTION:
        return texts[-1]
    if texts[0].startswith(_FILE_HEADINGS):
        return ": ".join(texts[:2])
    subject = texts[1] if texts[0].startswith("Tool use") else texts[0]
    return framed if kind is DialogKind.PLAN else f"{subject.rstrip(':')}: {framed or ' '.join(texts[1:-1])}"
