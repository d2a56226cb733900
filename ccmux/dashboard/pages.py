"""What stands beside the list: a text that scrolls, or a request, which knows what of it has been drawn."""

from collections.abc import Sequence
from enum import StrEnum

from ccmux.model.screen import Request
from ccmux.render.columns import Line
from ccmux.render.request_page import RequestPage, lay_out
from ccmux.render.theme import Theme
from ccmux.text import Span, count

READING_TIME = 0.8  # longer than a held key takes to repeat


class View(StrEnum):
    WORDS = "conversation"
    REQUEST = "request"  # in place of the words, while the session waits
    PANE = "pane"
    TIMELINE = "timeline"


class Page:
    """`start` is the row from which it is best read, if it does not fit."""

    def __init__(self, rows: Sequence[Line], start: int = 0) -> None:
        self.rows = rows
        self.drawn_at: float | None = None
        self._start = start
        self._top: int | None = None  # until the user scrolls
        self._room = self._length = 0

    @property
    def overflows(self) -> bool:
        return self._length > self._room

    @property
    def top(self) -> int:
        return max(min(self._start if self._top is None else self._top, self._length - self._room), 0)

    def take_over(self, earlier: "Page") -> "Page":
        """From the page that was read before about the same thing. Returns the one to show."""
        self._top, self.drawn_at = earlier._top, earlier.drawn_at
        return self

    def scroll(self, rows: int) -> None:
        self._top = self.top + max(min(rows, self._room), -self._room)

    def turn(self, direction: int) -> None:
        self.scroll(direction * max(self._room - 1, 1))

    def lines(self, width: int, height: int, theme: Theme, now: float) -> list[Line]:
        self._length = len(self.rows)
        self._room = height if self._length <= height else max(height - 1, 1)
        self.drawn_at = self.drawn_at or now
        return [*self._in_sight(self.rows), *([self._counter(theme.dim)] if self.overflows else [])]

    def _in_sight(self, rows: Sequence[Line]) -> Sequence[Line]:
        return rows[self.top : self.top + self._room]

    def _counter(self, colour: str) -> Line:
        below = self._length - self.top - self._room
        return [
            Span(
                f"{count(below, 'more row')}: J scrolls" if below > 0 else "That is the end: K scrolls back",
                colour,
            )
        ]


class RequestView(Page):
    """`rows` are those of its text, for `width`."""

    def __init__(self, request: Request, rows: Sequence[Line], width: int) -> None:
        super().__init__(rows)
        self.request = request
        ticked = request.dialog.ticked
        self.ticks = None if ticked is None else set(ticked)  # the user's, until they are sent
        self._width = width
        self._page = RequestPage()
        self._drawn: set[int] = set()  # rows of the text

    def take_over(self, earlier: Page) -> Page:
        """A new width makes all the text unread again: ccmux itself may have enlarged this window."""
        if not isinstance(earlier, RequestView) or earlier.request.id != self.request.id:
            return self
        self.ticks = earlier.ticks
        if (earlier.rows, earlier._width, earlier.request.dialog.choices) == (
            self.rows,
            self._width,
            self.request.dialog.choices,
        ):
            self._top, self.drawn_at, self._drawn = earlier._top, earlier.drawn_at, earlier._drawn
            self._page, self._room, self._length = earlier._page, earlier._room, earlier._length
        return self

    def lines(self, width: int, height: int, theme: Theme, now: float) -> list[Line]:
        if width != self._width:  # its rows for this width are on their way
            self._page, self.drawn_at = RequestPage(), None
            return []
        self._page = page = lay_out(self.request.dialog, self.rows, self.ticks, (width, height), theme)
        self._length, self._room = len(page.text), page.room
        self._drawn.update(range(self.top, self.top + page.room))
        self.drawn_at = self.drawn_at or now
        counter = [self._counter(theme.settings.color_warning)] if page.has_counter else []
        return [*self._in_sight(page.text), *counter, *page.choices]

    def objection(self, now: float, not_before: float, *, approves: bool) -> str | None:
        """Why a key must not answer the request yet. If some text is unread, scroll to it."""
        if self.drawn_at is None or now - max(self.drawn_at, not_before) < READING_TIME:
            return "That came too soon to count. Read the request, then press it again"
        if approves and not self._page.has_choices:
            return "This terminal is too small to show the choices. Enter goes to the pane"
        if approves and (unseen := set(range(self._length)) - self._drawn):
            self._top = min(unseen)
            return "Not answered: there was more to read. J and K scroll; then press it again"
        return None
