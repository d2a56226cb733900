"""Laying spans out in columns that fit a width."""

from collections.abc import Sequence
from typing import NamedTuple

from ccmux.text import Span, cells, cut, width_of

Line = list[Span]
GAP = 2


class Column(NamedTuple):
    heading: str
    least: int | None = None  # it may be cut down to this many cells
    drop: int = 0  # when cutting is not enough, the highest goes first; 0 never goes
    right: bool = False


def widths(columns: Sequence[Column], rows: Sequence[Sequence[Line]], width: int | None) -> list[int]:
    """Each column's width; 0 for one that is empty or has been dropped."""
    natural = [max((width_of(row[index]) for row in rows), default=0) for index in range(len(columns))]
    natural = [
        size and max(size, cells(column.heading)) for size, column in zip(natural, columns, strict=True)
    ]
    if width is None:
        return natural
    least = [min(size, column.least or size) for size, column in zip(natural, columns, strict=True)]
    droppable = sorted(
        (index for index, column in enumerate(columns) if column.drop), key=lambda i: columns[i].drop
    )
    while _total(least) > width and droppable:
        least[droppable.pop()] = 0
    spare = width - _total(least)
    while spare > 0 and (short := [i for i, size in enumerate(least) if 0 < size < natural[i]]):
        least[min(short, key=least.__getitem__)] += 1
        spare -= 1
    return least


def _total(sizes: Sequence[int]) -> int:
    return sum(size + GAP for size in sizes if size) - GAP


def clip(line: Sequence[Span], width: int, ellipsis: str = "…") -> Line:
    if width_of(line) <= width:
        return list(line)
    kept: Line = []
    for text, colour in line:
        if cells(text) + cells(ellipsis) > width:
            return [*kept, Span(cut(text + " " * len(ellipsis) * 2, width, ellipsis), colour)]
        kept.append(Span(text, colour))
        width -= cells(text)
    return kept


def row(
    columns: Sequence[Column], sizes: Sequence[int], contents: Sequence[Line], ellipsis: str = "…"
) -> Line:
    line: Line = []
    for column, size, content in zip(columns, sizes, contents, strict=True):
        if size:
            content = clip(content, size, ellipsis)
            padding = Span(" " * (size - width_of(content)))
            line += [*([padding, *content] if column.right else [*content, padding]), Span(" " * GAP)]
    return line[:-1]


def layout(
    columns: Sequence[Column],
    rows: Sequence[Sequence[Line]],
    width: int | None,
    dim: str,
    ellipsis: str = "…",
) -> list[Line]:
    """A heading line, and a line for each row."""
    sizes = widths(columns, rows, width)
    headings = [[Span(column.heading, dim)] for column in columns]
    lines = [row(columns, sizes, contents, ellipsis) for contents in (headings, *rows)]
    return lines if width is None else [clip(line, width, ellipsis) for line in lines]
