"""Breaking a line into rows, with every character kept."""

from collections.abc import Iterator

from rich.cells import cell_len

from ccmux.render.columns import Line
from ccmux.text import Span, cells


def wrapped(line: Line, width: int, lead: Span, *, keeps_blanks: bool = True) -> Iterator[Line]:
    """`lead` begins each further row. A row ends before a blank where it can, so that the blank shows."""
    row: Line = []
    room = width
    for text, colour in line:
        while _room_for(text[: 2 * room + 2]) > room or len(text) > 2 * room + 2:
            fitting = _fitting(text, room)
            blank = text.rfind(" ", 0, fitting + 1)
            least = 1 if room >= width - _room_for(lead.text) else 0  # an empty row must take something
            end = blank if blank > fitting // 2 else max(fitting, least)
            yield [*row, Span(text[:end], colour)]
            text = text[end:] if keeps_blanks else text[end:].removeprefix(" ")
            row, room = [lead], max(width - _room_for(lead.text), 1)
        row, room = [*row, Span(text, colour)], room - _room_for(text)
    yield row


def paragraph(text: str, width: int, colour: str | None = None) -> list[Line]:
    """For clean prose."""
    return list(wrapped([Span(text, colour)], max(width, 1), Span(""), keeps_blanks=False))


def _room_for(text: str) -> int:
    """Rich crops by widths of its own, which differ for some characters. The larger keeps each in sight."""
    return len(text) if text.isascii() else sum(max(cells(one), cell_len(one)) for one in text)


def _fitting(text: str, room: int) -> int:
    """How many of its first characters fit."""
    start = text[: 2 * room + 2]
    if start.isascii():
        return room
    for index, character in enumerate(start):
        if (room := room - _room_for(character)) < 0:
            return index
    return len(start)
