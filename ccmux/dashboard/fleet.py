"""The list of sessions. It draws only the lines in view, so its cost does not grow with their number."""

import time
from collections.abc import Sequence

from rich.style import Style
from textual import events
from textual.geometry import Region, Size
from textual.message import Message
from textual.scroll_view import ScrollView
from textual.strip import Strip

from ccmux.model.session import Session, State
from ccmux.render import fleet
from ccmux.render.columns import Line
from ccmux.render.styled import styled
from ccmux.render.theme import Theme
from ccmux.text import Span

_SELECTED = Style(reverse=True, bold=True)


class FleetView(ScrollView, can_focus=False):
    """The heading takes the top line, and stays there."""

    class Moved(Message):
        pass

    class Chosen(Message):
        pass

    def __init__(self, theme: Theme) -> None:
        super().__init__()
        self.sessions: Sequence[Session] = ()
        self._theme = theme
        self._selected_key: str | None = None
        self._folded: set[str] = set()
        self._rows: list[fleet.Row] = []
        self._cached_painter: fleet.RowPainter | None = None
        self._drawn: dict[int, Line] = {}

    @property
    def selected(self) -> Session | None:
        return next((session for session in self.sessions if session.key == self._selected_key), None)

    @property
    def _painter(self) -> fleet.RowPainter:
        """Made on demand, since a frame is drawn before the resize event arrives."""
        width = max(self.size.width - 1, 0)  # a cell for the scrollbar
        if self._cached_painter is None or self._cached_painter.width != width:
            self._cached_painter = fleet.RowPainter(self.sessions, width, self._theme)
        return self._cached_painter

    def show(self, sessions: Sequence[Session]) -> None:
        index = self._selected_index()
        self.sessions = sessions
        if self.selected is None:  # its neighbour takes over
            self._selected_key = sessions[min(index, len(sessions) - 1)].key if sessions else None
        self._lay_out()
        if self._selected_index() != index:
            self._reveal()

    def move(self, steps: int) -> None:
        if self.sessions:
            self._select(self.sessions[min(max(self._selected_index() + steps, 0), len(self.sessions) - 1)])

    def go_to_next_waiting(self, after: Session) -> None:
        others = (session for session in self.sessions if session.key != after.key)
        following = next((session for session in others if session.state is State.WAITING), None)
        if following and self._selected_key == after.key:
            self._select(following)

    def fold(self) -> None:
        if self._selected_key:
            self._folded ^= {self._selected_key}
            self._lay_out()

    def text_at(self, y: int) -> Line:
        if row := self._row_at(y):
            return self._painter.line(row, time.time())
        return self._painter.heading() if y == 0 else []

    def render_line(self, y: int) -> Strip:
        self._drawn[y] = line = self.text_at(y)
        width, row = self.scrollable_content_region.width, self._row_at(y)
        style = self.rich_style
        if row and row.session.key == self._selected_key and row.depth == 0:
            # In reverse video, each colour would become a background.
            line, style = [Span(span.text) for span in line], style + _SELECTED
        strip = Strip(styled(line).render(self.app.console))
        return strip.apply_style(style).adjust_cell_length(width, style)

    def on_mount(self) -> None:
        self.set_interval(1, self._redraw_changes)

    def on_click(self, event: events.Click) -> None:
        if row := self._row_at(event.y):
            self._select(row.session)
            if event.chain > 1:
                self.post_message(self.Chosen())

    def _row_at(self, y: int) -> fleet.Row | None:
        index = self.scroll_offset.y + y - 1
        return self._rows[index] if y > 0 and index < len(self._rows) else None

    def _selected_index(self) -> int:
        keys = [session.key for session in self.sessions]
        return keys.index(self._selected_key) if self._selected_key in keys else 0

    def _select(self, session: Session) -> None:
        self._selected_key = session.key
        self._reveal()
        self.refresh()
        self.post_message(self.Moved())

    def _reveal(self) -> None:
        indexes = [index for index, row in enumerate(self._rows) if row.session.key == self._selected_key]
        if indexes:
            height = min(len(indexes) + 1, max(self.size.height, 1))
            self.scroll_to_region(Region(0, indexes[0], 1, height), animate=False, immediate=True)

    def _lay_out(self) -> None:
        self._rows = list(fleet.rows(self.sessions, self._folded))
        self._cached_painter = None
        self.virtual_size = Size(0, len(self._rows) + 1)
        self.refresh()

    def _redraw_changes(self) -> None:
        for y in range(self.size.height):
            if self._drawn.get(y) != self.text_at(y):
                self.refresh(Region(0, y, self.size.width, 1))
