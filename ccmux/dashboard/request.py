"""A request: its text scrolls, and its choices stay below. It knows which rows it has drawn."""

import time

from textual.strip import Strip
from textual.widget import Widget

from ccmux.model.screen import Request
from ccmux.render.request import RequestPage, lay_out
from ccmux.render.styled import styled
from ccmux.render.theme import Theme
from ccmux.text import Span, count, cut

READING_TIME = 0.8  # longer than a held key takes to repeat


class RequestView(Widget):
    def __init__(self, theme: Theme) -> None:
        super().__init__()
        self.request: Request | None = None
        self._theme = theme
        self._page = RequestPage()
        self._laid_out_for: tuple[Request | None, int, int] | None = None
        self._top = 0
        self._drawn: set[int] = set()  # rows of the text
        self._drawn_at: float | None = None  # when its choices were first drawn

    def show(self, request: Request | None) -> None:
        self.request, self._laid_out_for = request, None
        self.refresh()

    def restart_clock(self) -> None:
        """The user was looking at something else, so the reading time starts again."""
        self._drawn_at = time.monotonic() if self._drawn_at else None

    def objection(self, key: str, not_before: float) -> str | None:
        """Why that key must not answer the request yet. If some text is unread, scroll to it."""
        assert self.request
        is_current = self._laid_out_for == (self.request, *self.size)
        if is_current and not self._page.has_choices:
            return "This terminal is too small to show the choices. Enter goes to the pane"
        since = max(self._drawn_at, not_before) if is_current and self._drawn_at else None
        if since is None or time.monotonic() - since < READING_TIME:
            return "That came too soon to count. Read the request, then press it again"
        unseen = set(range(len(self._page.text))) - self._drawn
        if unseen and key != self.request.dialog.no:
            self._scroll_to_row(min(unseen))
            return "Not answered: there was more to read. J and K scroll; then press it again"
        return None

    def turn(self, direction: int) -> None:
        self._scroll_to_row(self._top + direction * max(self._page.room - 1, 1))

    def render_line(self, y: int) -> Strip:
        page, width = self._current_page(), self.size.width
        lines = [*page.text[self._top : self._top + page.room], *self._counter(), *page.choices]
        if y < page.room:
            self._drawn.add(self._top + y)
        if y == len(lines) - 1 and self._drawn_at is None:
            self._drawn_at = time.monotonic()
        line = styled(lines[y] if y < len(lines) else [])
        return Strip(line.render(self.app.console)).apply_style(self.rich_style).adjust_cell_length(width)

    def on_mouse_scroll_down(self) -> None:
        self._scroll_to_row(self._top + min(3, self._page.room))

    def on_mouse_scroll_up(self) -> None:
        self._scroll_to_row(self._top - min(3, self._page.room))

    def _current_page(self) -> RequestPage:
        """A new width makes all the text unread again: ccmux itself may have enlarged this window."""
        before, self._laid_out_for = self._laid_out_for, (self.request, *self.size)
        if before != self._laid_out_for:
            request, width, height = self._laid_out_for
            self._page = lay_out(request.dialog, width, height, self._theme) if request else RequestPage()
            if before is None or before[:2] != (request, width):
                self._top, self._drawn, self._drawn_at = 0, set(), None
            self._top = min(self._top, max(len(self._page.text) - self._page.room, 0))
        return self._page

    def _counter(self) -> list[list[Span]]:
        page = self._page
        if not page.has_counter:
            return []
        below = len(page.text) - self._top - page.room
        note = f"{count(below, 'more row')}: J scrolls" if below else "That is all of it: K scrolls back"
        return [[Span(cut(note, self.size.width), self._theme.settings.color_warning)]]

    def _scroll_to_row(self, row: int) -> None:
        self._top = min(max(row, 0), max(len(self._page.text) - self._page.room, 0))
        self.refresh()
