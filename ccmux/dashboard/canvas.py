"""A widget that shows lines, and sends the terminal only those that have changed."""

from collections.abc import Callable, Sequence

from rich.segment import Segment
from textual.geometry import Region
from textual.strip import Strip
from textual.widget import Widget

from ccmux.render.columns import Line
from ccmux.render.styled import style_of


class Canvas(Widget):
    ALLOW_SELECT = False

    def __init__(self, draw: Callable[[int, int], Sequence[Line]]) -> None:
        """`draw` is given the width and the height."""
        super().__init__()
        self.lines: Sequence[Line] = ()
        self._draw = draw
        self._drawn_size = self.size

    def redraw(self) -> None:
        if self.size.area:
            before, self.lines, self._drawn_size = self.lines, self._draw(*self.size), self.size
            changed = (y for y in range(self.size.height) if before[y : y + 1] != self.lines[y : y + 1])
            if regions := [Region(0, y, self.size.width, 1) for y in changed]:
                self.refresh(*regions)

    def render_line(self, y: int) -> Strip:
        if self._drawn_size != self.size:  # a frame is drawn before the resize event arrives
            self.lines, self._drawn_size = self._draw(*self.size), self.size
        line, base = self.lines[y] if y < len(self.lines) else (), self.rich_style
        segments = [Segment(text, base + style_of(colour)) for text, colour in line]
        return Strip(segments).adjust_cell_length(self.size.width, base)
