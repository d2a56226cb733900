"""A change to a file: the numbered rows that its dialog draws, and the call behind them."""

import difflib
import re
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from ccmux.model.screen import OpenCall
from ccmux.sources.claude.formats.layout import as_typed
from ccmux.unwrap import can_wrap_into, squeezed

_NUMBER = re.compile(r" *\d+(?: |$)")
_LINE_CUT = re.compile(r"…\[\+\d+chars\]$")  # after 2,000 characters


class Drawn(NamedTuple):
    path: str
    rows: Sequence[str]  # none if Claude Code withholds all of it
    is_new_file: bool  # then the rows have no signs


def is_wrapped(rows: Sequence[str]) -> bool:
    return any(len(pieces) > 1 for pieces in _lines(rows))


def whole_change(call: OpenCall, drawn: Drawn) -> str | None:
    """A Write or an Edit as text, if it is the one that is drawn."""
    ending = re.sub(r"^(~|\.\./)*/?", "/", squeezed(drawn.path))
    if not squeezed(f"/{call.input.get('file_path')}").endswith(ending):
        return None
    content, old, new = (call.input.get(name) for name in ("content", "old_string", "new_string"))
    if call.name == "Write" and isinstance(content, str):
        lines = content.removesuffix("\n").split("\n")
        fits = _is_file(lines, drawn.rows) if drawn.is_new_file else _has_lines_of(content, drawn.rows, "+")
        width = len(str(len(lines)))  # as Claude Code numbers them
        numbered = (f"{number:>{width}} {line}" for number, line in enumerate(lines, 1))
        return "\n".join(numbered) if fits else None
    if call.name == "Edit" and isinstance(old, str) and isinstance(new, str):
        if not (_has_lines_of(new, drawn.rows, "+") and _has_lines_of(old, drawn.rows, "-")):
            return None
        note = ["At every place in the file:"] if call.input.get("replace_all") else []
        return "\n".join([*note, *_difference(old.split("\n"), new.split("\n"))])
    return None


def _lines(rows: Sequence[str]) -> list[list[str]]:
    """The rows of each line, without its number. A row that has no number continues the line above."""
    gutter = min((match.end() for row in rows if (match := _NUMBER.match(row))), default=0)
    starts = [index for index, row in enumerate(rows) if _NUMBER.match(row[:gutter])]

    def is_text(row: str) -> bool:
        return row.strip() not in ("", "...", "\\ No newline at end of file")

    return [
        [row[gutter:] for row in (rows[start], *filter(is_text, rows[start + 1 : end]))]
        for start, end in pairwise([*starts, len(rows)])
    ]


def _is_file(lines: Sequence[str], rows: Sequence[str]) -> bool:
    def is_line(line: str, pieces: Sequence[str]) -> bool:
        start, is_cut = _LINE_CUT.subn("", _plain("".join(pieces)))
        if is_cut:
            return _plain(line).startswith(start)
        return can_wrap_into(as_typed(line), list(map(as_typed, pieces)))

    drawn = _lines(rows)
    return not rows or (len(drawn) == len(lines) and all(map(is_line, lines, drawn)))


def _has_lines_of(text: str, rows: Sequence[str], sign: str) -> bool:
    """The diff has whole lines, while the text may begin and end in the middle of one."""
    changed = ("".join(row[1:] for row in pieces) for pieces in _lines(rows) if pieces[0].startswith(sign))
    drawn = [_LINE_CUT.sub("", _plain(line)) for line in changed]
    whole, lines = _plain(text), text.split("\n")
    ends = [_plain(line)[:1000] for line in (lines[0], lines[-1]) if line.strip()]
    return not whole or all(line in whole or any(end in line for end in ends) for line in drawn)


def _difference(old: Sequence[str], new: Sequence[str]) -> list[str]:
    lines = []
    for change, old_from, old_to, new_from, new_to in difflib.SequenceMatcher(None, old, new).get_opcodes():
        before, after = old[old_from:old_to], new[new_from:new_to]
        if change == "equal":
            lines += [f" {line}" for line in before]
        else:
            lines += [*(f"-{line}" for line in before), *(f"+{line}" for line in after)]
    return lines


def _plain(text: str) -> str:
    return squeezed(as_typed(squeezed(text)))
