"""Laying spans out in columns that fit a width."""

from collections.abc import Sequence
from typing import NamedTuple

from ccmux.render.theme import Theme
from ccmux.text import Span, cells, cut, width_of

Line = list[Span]
GAP = 2
_NARROWEST = 6


class Column(NamedTuple):
    heading: str
    least: int | None = None  # it is cut to fewer cells only when no column is left to drop
    drop: int = 0  # if cutting is not enough, the highest is dropped first; 0 is never dropped
    right: bool = False


def widths(columns: Sequence[Column], rows: Sequence[Sequence[Line]], width: int | None) -> list[int]:
    """Each column's width; 0 for one that is empty or has been dropped."""
    natural = []
    for index, column in enumerate(columns):
        widest = max((width_of(row[index]) for row in rows), default=0)
        natural.append(widest and max(widest, cells(column.heading)))
    if width is None:
        return natural
    sizes = [min(size, column.least or size) for size, column in zip(natural, columns, strict=True)]
    droppable = [index for index, column in enumerate(columns) if column.drop]
    droppable.sort(key=lambda index: columns[index].drop)
    while _total(sizes) > width and droppable:
        sizes[droppable.pop()] = 0
    while _total(sizes) > width and (cuttable := [i for i, column in enumerate(columns) if column.least]):
        widest = max(cuttable, key=sizes.__getitem__)
        if sizes[widest] <= _NARROWEST:
            break
        sizes[widest] -= 1
    spare = width - _total(sizes)
    while spare > 0 and (short := [index for index, size in enumerate(sizes) if 0 < size < natural[index]]):
        sizes[min(short, key=sizes.__getitem__)] += 1
        spare -= 1
    return sizes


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
    columns: Sequence[Column], rows: Sequence[Sequence[Line]], width: int | None, theme: Theme
) -> list[Line]:
    """A heading line, and a line for each row. Nothing if there are no rows."""
    if not rows:
        return []
    sizes = widths(columns, rows, width)
    headings = [[Span(column.heading, theme.dim)] for column in columns]
    lines = [row(columns, sizes, contents, theme.ellipsis) for contents in (headings, *rows)]
    return lines if width is None else [clip(line, width, theme.ellipsis) for line in lines]
