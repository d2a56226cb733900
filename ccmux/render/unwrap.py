"""Joining the rows into which a program has broken its lines."""

from ccmux.render.text import cells


def indent_of(row: str) -> int:
    return len(row) - len(row.lstrip(" "))


def glue(row: str, following: str, edge: int) -> str | None:
    """What stood between a row of words and the text after it, or None if that text begins a new line.

    A row ends at column `edge` at the latest.
    """
    if not row.strip() or not following.strip():
        return None
    word = following.split()[0]
    if cells(row) >= edge and cells(row.split()[-1] + word) > edge - indent_of(row):
        return ""  # a word too long for any row
    return " " if cells(row) + 1 + cells(word) > edge else None
