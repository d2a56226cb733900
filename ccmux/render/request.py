"""A request as lines, in which every character can be seen."""

import re
from collections.abc import Collection

from ccmux.model.screen import Choice, Dialog
from ccmux.render.columns import Line
from ccmux.render.theme import Theme
from ccmux.text import Span, clean, revealed

_CHANGED = re.compile(r"(?: *\d+ )?([+-])")  # after the line's number, if it has one
_DIFF_COLOURS = {"+": "green", "-": "red"}


def request_lines(dialog: Dialog, theme: Theme) -> list[Line]:
    choices = (choice_line(choice, None, theme) for choice in dialog.choices)
    return [*text_lines(dialog, theme), *warning_lines(dialog, theme), *choices]


def text_lines(dialog: Dialog, theme: Theme) -> list[Line]:
    def colour(line: str) -> str | None:
        sign = _CHANGED.match(line) if dialog.is_edit else None
        return _DIFF_COLOURS[sign[1]] if sign else None

    return [revealed(line, colour(line), theme.settings.color_warning) for line in dialog.text.split("\n")]


def warning_lines(dialog: Dialog, theme: Theme) -> list[Line]:
    cut = dialog.cut and f"This is not all of it, so it cannot be approved from here: {dialog.cut}."
    obstacle = dialog.obstacle and f"Answer it in its pane: {dialog.obstacle}."
    return [[Span(clean(text), theme.settings.color_warning)] for text in (cut, obstacle) if text]


def choice_line(choice: Choice, ticks: Collection[str] | None, theme: Theme) -> Line:
    """With `ticks`, its box shows those rather than the agent's."""
    key = Span(f"{clean(choice.key)} ", theme.settings.color_waiting)
    text = choice.text
    if ticks is not None and choice.label != text:
        text = f"[{'x' if choice.key in ticks else ' '}] {choice.label}"
    detail = [Span(f"  {clean(choice.detail)}", theme.dim)] if choice.detail else []
    return [key, Span(clean(text)), *detail]
