"""Reading text back from the rows in which a program has drawn it."""

import re
from collections.abc import Iterable, Sequence
from itertools import accumulate, pairwise

from ccmux.text import cells

DIVIDER = "│"
_SLACK = 2


def indent_of(row: str) -> int:
    return len(row) - len(row.lstrip(" "))


def rows_matching(pattern: re.Pattern[str], rows: Iterable[str]) -> dict[int, re.Match[str]]:
    """By row number, each row that the pattern matches in full."""
    return {number: match for number, row in enumerate(rows) if (match := pattern.fullmatch(row))}


def squeezed(text: str) -> str:
    """Without white space, so the same however it was wrapped."""
    return "".join(text.split())


def one_line(rows: Iterable[str]) -> str:
    return " ".join(word for row in rows for word in row.split())


def glue(row: str, following: str, edge: int) -> str | None:
    """What stood between a row of words and the text after it, or None if that text begins a new line.

    A row ends at column `edge` at the latest. This is a guess, which is good enough for prose alone.
    """
    if not row.strip() or not following.strip():
        return None
    word = following.split()[0]
    if cells(row) >= edge and cells(row.split()[-1] + word) > edge - indent_of(row):
        return ""  # a word too long for any row
    return " " if cells(row) + 1 + cells(word) > edge else None


def prose(rows: Sequence[str], edge: int) -> list[str]:
    lines: list[str] = []
    for previous, row in pairwise(["", *rows]):
        if (between := glue(previous, row, edge)) is None:
            lines.append(row)
        else:
            lines[-1] += between + row.strip()
    return lines


def may_be_wrapped(texts: Sequence[str], room: int) -> bool:
    """Whether any of these rows, of `room` cells each, may have been wrapped onto the next."""

    def has_room_for_next_word(text: str, following: str) -> bool:
        word = "".join(following.split()[:1])
        joined = f"{text} {' ' * indent_of(following)}{word}"
        doubtful = sum(not character.isascii() for character in joined)  # programs disagree on their widths
        return cells(joined) + doubtful + _SLACK <= room

    return not all(has_room_for_next_word(*pair) for pair in pairwise([*texts, ""]))


def can_wrap_into(text: str, rows: Sequence[str]) -> bool:
    """Whether the rows are that text, with only further line breaks. How wide a blank is does not count."""
    drawn = "\n".join(rows)
    if squeezed(text) != squeezed(drawn):
        return False
    breaks = _ends(rows)
    return _ends(text.split("\n")) <= breaks and _ends(text.split()) | breaks == _ends(drawn.split()) | breaks


def _ends(pieces: Iterable[str]) -> set[int]:
    """The offset at which each piece ends, not counting white space."""
    return set(accumulate((len(squeezed(piece)) for piece in pieces), initial=0))


def halves(row: str, column: int) -> tuple[str, str]:
    """Split a row at the divider in that column. The text may hold dividers too, and widths may be off."""
    starts = accumulate(map(cells, row), initial=0)
    distances = {
        index: abs(start - column)
        for index, (character, start) in enumerate(zip(row, starts, strict=False))
        if character == DIVIDER
    }
    nearest = min(distances, key=distances.__getitem__, default=None)
    doubtful = sum(not character.isascii() for character in row[:nearest])
    if nearest is None or distances[nearest] > doubtful:
        return row, ""
    return row[:nearest].rstrip(), row[nearest + 1 :]
