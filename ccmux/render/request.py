"""A request as lines; and as a page of a given size, on which its choices never scroll."""

from collections.abc import Iterator, Sequence
from functools import lru_cache

from msgspec import Struct

from ccmux.model.screen import Dialog
from ccmux.render.columns import Line, clip
from ccmux.render.theme import Theme
from ccmux.text import Span, cells, clean, clean_lines

_CONTINUED = "↪ "  # begins a wrapped row, which could otherwise pass for a line of its own
_GUTTER = Span("  ")  # begins every other row, so that the text cannot forge that sign
_LEAST_ROOM = 3


class RequestPage(Struct, frozen=True, kw_only=True):
    text: Sequence[Line] = ()
    room: int = 0  # how many rows of the text are in sight
    has_counter: bool = False  # a row below them says how many more there are
    choices: Sequence[Line] = ()
    has_choices: bool = False  # all choices are in sight, and some of the text


def request_lines(dialog: Dialog, theme: Theme) -> list[Line]:
    return [*_text(dialog), *_warnings(dialog, theme), *_choices(dialog, theme)]


def lay_out(dialog: Dialog, width: int, height: int, theme: Theme) -> RequestPage:
    text, lines = _wrapped_text(dialog.text, width, theme.dim), _choices(dialog, theme)
    warnings = [row for line in _warnings(dialog, theme) for row in _wrapped(line, width, Span("  "))]
    choices = [*warnings, *(row for line in lines for row in _wrapped(line, width, Span("  ")))]
    if len(text) + len(choices) <= height:
        return RequestPage(text=text, room=len(text), choices=choices, has_choices=True)
    if len(choices) + 1 + _LEAST_ROOM > height:  # cut each to one row; show it whole after the text
        shortened = [clip(line, width, theme.ellipsis) for line in lines]
        text, choices = [*text, *(choices if shortened != choices else ())], shortened
    has_counter = height - len(choices) > 1
    room = min(max(height - len(choices) - has_counter, 0), len(text))
    return RequestPage(text=text, room=room, has_counter=has_counter, choices=choices, has_choices=room > 0)


def _text(dialog: Dialog) -> list[Line]:
    return [[Span(line)] for line in clean_lines(dialog.text).split("\n")]


def _warnings(dialog: Dialog, theme: Theme) -> list[Line]:
    cut = dialog.cut and f"This is not all of it, so it cannot be approved from here: {dialog.cut}."
    obstacle = dialog.obstacle and f"Answer it in its pane: {dialog.obstacle}."
    return [[Span(text, theme.settings.color_warning)] for text in (cut, obstacle) if text]


def _choices(dialog: Dialog, theme: Theme) -> list[Line]:
    lines = []
    for choice in dialog.choices:
        key = Span(f"{clean(choice.key)} ", theme.settings.color_waiting)
        detail = [Span(f"  {clean(choice.detail)}", theme.dim)] if choice.detail else []
        lines.append([key, Span(clean(choice.text)), *detail])
    return lines


@lru_cache(maxsize=2)
def _wrapped_text(text: str, width: int, colour: str) -> list[Line]:
    lines = clean_lines(text).split("\n")
    return [row for line in lines for row in _wrapped([_GUTTER, Span(line)], width, Span(_CONTINUED, colour))]


def _wrapped(line: Line, width: int, lead: Span) -> Iterator[Line]:
    """Every character is kept. A row ends before a blank where it can, so that the blank shows."""
    row: Line = []
    room = width
    for text, colour in line:
        while cells(text[: 2 * room + 2]) > room or len(text) > 2 * room + 2:
            fitting = _fitting(text, room)
            blank = text.rfind(" ", 0, fitting + 1)
            least = 1 if row in ([], [lead], [_GUTTER]) else 0  # an empty row must take something
            end = blank if blank > fitting // 2 else max(fitting, least)
            yield [*row, Span(text[:end], colour)]
            text, row, room = text[end:], [lead], max(width - cells(lead.text), 1)
        row, room = [*row, Span(text, colour)], room - cells(text)
    yield row


def _fitting(text: str, room: int) -> int:
    """How many of its first characters fit."""
    start = text[: 2 * room + 2]
    if start.isascii():
        return room
    for index, character in enumerate(start):
        if (room := room - cells(character)) < 0:
            return index
    return len(start)
