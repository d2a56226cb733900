"""A request as a page of a given size, on which its choices never scroll."""

from collections.abc import Collection, Sequence

from msgspec import Struct

from ccmux.model.screen import Dialog, DialogKind
from ccmux.render.columns import Line, clip
from ccmux.render.request import choice_line, text_lines, warning_lines
from ccmux.render.theme import Theme
from ccmux.render.wrapping import wrapped
from ccmux.text import Span

_CONTINUED = "↪ "  # begins a wrapped row, which could otherwise pass for a line of its own
_GUTTER = Span("  ")  # begins every other row, so that the text cannot forge that sign
_LEAST_ROOM = 3


class RequestPage(Struct, frozen=True, kw_only=True):
    text: Sequence[Line] = ()
    room: int = 0  # how many rows of the text are in sight
    has_counter: bool = False  # a row below them says how many more there are
    choices: Sequence[Line] = ()
    has_choices: bool = False  # all choices are in sight, and some of the text


def text_rows(dialog: Dialog, width: int, theme: Theme) -> list[Line]:
    """This is the slow part of a page."""
    lines = text_lines(dialog, theme)
    if dialog.kind is DialogKind.PLAN:
        from ccmux.render.markdown import whole_markdown  # slow to import

        source = "\n".join("".join(span.text for span in line) for line in lines)
        if rows := whole_markdown(source, width - len(_GUTTER.text)):
            return [[_GUTTER, *row] for row in rows]
    return [row for line in lines for row in wrapped([_GUTTER, *line], width, Span(_CONTINUED, theme.dim))]


def lay_out(
    dialog: Dialog, text: Sequence[Line], ticks: Collection[str] | None, size: tuple[int, int], theme: Theme
) -> RequestPage:
    """`text` is from `text_rows`."""
    width, height = size
    lines = [choice_line(choice, ticks, theme) for choice in dialog.choices]
    below = (*warning_lines(dialog, theme), *lines)
    choices = [row for line in below for row in wrapped(line, width, _GUTTER, keeps_blanks=False)]
    if len(text) + len(choices) <= height:
        return RequestPage(text=text, room=len(text), choices=choices, has_choices=True)
    if len(choices) + 1 + _LEAST_ROOM > height:  # cut each to one row; show it whole after the text
        shortened = [clip(line, width, theme.ellipsis) for line in lines]
        text, choices = [*text, *(choices if shortened != choices else ())], shortened
    has_counter = height - len(choices) > 1
    room = min(max(height - len(choices) - has_counter, 0), len(text))
    return RequestPage(text=text, room=room, has_counter=has_counter, choices=choices, has_choices=room > 0)
