"""A window's layout as a tree, and that tree with a column at its right edge or without."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

_CELL = re.compile(r"(\d+)x(\d+),\d+,\d+(?:([{\[])|,(\d+))")
_CLOSING = {"{": "}", "[": "]"}
_LEAST = 2  # cells for a pane, of which a border's line may take one


class Cell(NamedTuple):
    width: int
    height: int
    pane: str | None = None  # for a leaf
    is_row: bool = False  # its children stand side by side
    children: "tuple[Cell, ...]" = ()

    @property
    def panes(self) -> list[str]:
        return [self.pane] if self.pane else [pane for child in self.children for pane in child.panes]

    @property
    def size(self) -> tuple[int, int]:
        return self.width, self.height


def parse(text: str) -> Cell | None:
    """None for a form that is not known, as with the floating panes of 3.7."""
    try:
        cell, end = _parse_at(text, len("0000,"))
    except (ValueError, IndexError, RecursionError):
        return None
    return cell if end == len(text) else None


def as_text(cell: Cell) -> str:
    body, checksum = _body(cell, 0, 0), 0
    for byte in body.encode():
        checksum = ((checksum >> 1) + ((checksum & 1) << 15) + byte) & 0xFFFF
    return f"{checksum:04x},{body}"


def without(cell: Cell, pane: str) -> Cell | None:
    """The others share its room, in proportion. None if there are no others."""
    if cell.pane:
        return None if cell.pane == pane else cell
    children = tuple(filter(None, (without(child, pane) for child in cell.children)))
    rest = cell._replace(children=children) if len(children) > 1 else next(iter(children), None)
    return rest and scaled(rest, *cell.size)


def with_column(cell: Cell, pane: str, width: int, size: tuple[int, int]) -> Cell | None:
    """In a window of that size. None if the others would not fit."""
    if (rest := scaled(cell, size[0] - width - 1, size[1])) is None:
        return None
    return Cell(
        *size, is_row=True, children=(*(rest.children if rest.is_row else [rest]), Cell(width, size[1], pane))
    )


def relabelled(cell: Cell, panes: Iterable[str]) -> Cell:
    """The same cells, with those panes in them."""
    names = iter(panes)
    if cell.pane:
        return cell._replace(pane=next(names))
    return cell._replace(children=tuple(relabelled(child, names) for child in cell.children))


def scaled(cell: Cell, width: int, height: int) -> Cell | None:
    if width < _least(cell, is_row=True) or height < _least(cell, is_row=False):
        return None
    if cell.pane:
        return Cell(width, height, cell.pane)
    sizes = [
        (share, height) if cell.is_row else (width, share)
        for share in _shares(cell, width if cell.is_row else height)
    ]
    children = (scaled(child, *size) for child, size in zip(cell.children, sizes, strict=True))
    return Cell(width, height, is_row=cell.is_row, children=tuple(filter(None, children)))


def _least(cell: Cell, *, is_row: bool) -> int:
    if cell.pane:
        return min(_LEAST, cell.width if is_row else cell.height)
    each = [_least(child, is_row=is_row) for child in cell.children]
    return sum(each) + len(each) - 1 if cell.is_row == is_row else max(each)


def _shares(cell: Cell, whole: int) -> Iterator[int]:
    before = [child.width if cell.is_row else child.height for child in cell.children]
    least = [_least(child, is_row=cell.is_row) for child in cell.children]
    room = whole - (len(before) - 1)
    for index, size in enumerate(before):
        share = min(
            max(round(room * size / sum(before[index:])), least[index]), room - sum(least[index + 1 :])
        )
        room -= share
        yield share


def _parse_at(text: str, start: int) -> tuple[Cell, int]:
    if (found := _CELL.match(text, start)) is None:
        raise ValueError(text)
    width, height, opening, end = int(found[1]), int(found[2]), found[3], found.end()
    if opening is None:
        return Cell(width, height, f"%{found[4]}"), end
    children: list[Cell] = []
    while text[end - 1] != _CLOSING[opening] or not children:
        child, end = _parse_at(text, end)
        children.append(child)
        end += 1
    return Cell(width, height, is_row=opening == "{", children=tuple(children)), end


def _body(cell: Cell, x: int, y: int) -> str:
    start = f"{cell.width}x{cell.height},{x},{y}"
    if cell.pane:
        return f"{start},{cell.pane[1:]}"
    inner = ",".join(_bodies(cell.children, x, y, is_row=cell.is_row))
    return f"{start}{{{inner}}}" if cell.is_row else f"{start}[{inner}]"


def _bodies(cells: Sequence[Cell], x: int, y: int, *, is_row: bool) -> Iterator[str]:
    for cell in cells:
        yield _body(cell, x, y)
        x, y = (x + cell.width + 1, y) if is_row else (x, y + cell.height + 1)
