"""What stands beside the list: a text that scrolls, or a request, which knows what of it has been drawn."""

from collections.abc import Callable, Mapping, Sequence
from enum import StrEnum

from ccmux.model.screen import Request
from ccmux.model.session import Session
from ccmux.render.columns import Line
from ccmux.render.request_page import RequestPage, lay_out
from ccmux.render.theme import Theme
from ccmux.render.wrapping import wrapped
from ccmux.text import Span, count

READING_TIME = 0.8  # longer than a held key takes to repeat


class View(StrEnum):
    WORDS = "conversation"
    REQUEST = "request"  # in place of the words, while the session waits
    PANE = "pane"
    TIMELINE = "timeline"
    DIFF = "diff"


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
    def was_scrolled(self) -> bool:
        return self._top is not None

    @property
    def top(self) -> int:
        return max(min(self._start if self._top is None else self._top, self._length - self._room), 0)

    def take_over(self, earlier: "Page") -> "Page":
        """From the page that was read before about the same thing. Returns the one to show."""
        self._top, self.drawn_at = earlier._top, earlier.drawn_at
        return self

    def scroll(self, rows: int) -> None:
        if self.overflows or self.was_scrolled:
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


class DiffPage(Page):
    """`starts` has each file's first row."""

    def __init__(self, rows: Sequence[Line], starts: Mapping[str, int]) -> None:
        super().__init__(rows)
        self._starts = starts
        self.file = next(iter(starts), None)  # the one that a comment is about

    def take_over(self, earlier: Page) -> Page:
        """It stays at the same place in the same file, whatever has changed above."""
        if isinstance(earlier, DiffPage) and earlier.file and earlier.file in self._starts:
            self.file = earlier.file
            self._top = earlier.top and earlier.top + self._starts[self.file] - earlier._starts[self.file]
        return self

    def scroll(self, rows: int) -> None:
        super().scroll(rows)
        begun = [name for name, start in self._starts.items() if start <= self.top + 1]
        self.file = begun[-1] if begun else self.file

    def go_to_file(self, step: int) -> None:
        if self.file is not None:
            names = list(self._starts)
            self.file = names[(names.index(self.file) + step) % len(names)]
            self._top = self._starts[self.file] if self.file != names[0] else 0


class Confirmation(Page):
    """A question of the dashboard's own. `answers` has each key's meaning; any other key is a no."""

    def __init__(
        self,
        session: Session,
        text: Sequence[Line],
        answers: Mapping[str, str],
        press: Callable[[str], object],
    ) -> None:
        super().__init__(())
        self.session, self.answers, self.press = session, answers, press
        self._text = text
        self._drawn = 0  # how many of its first rows

    def lines(self, width: int, height: int, theme: Theme, now: float) -> list[Line]:
        self.rows = [
            row for line in self._text for row in wrapped(line, width, Span("  "), keeps_blanks=False)
        ]
        lines = super().lines(width, height, theme, now)
        self._drawn = max(self._drawn, self.top + self._room)
        return lines

    def objection(self, now: float, *, needs_all: bool) -> str | None:
        if self.drawn_at is None or now - self.drawn_at < READING_TIME:
            return "That came too soon to count. Read this, then press it again"
        if needs_all and self._drawn < self._length:
            return "There is more to read. J scrolls; then press it again"
        return None


class Picks:
    """What the user has chosen at a request, and not sent yet."""

    ticks: set[str] | None = None
    noted: str | None = None  # the choice that gets the text


class RequestView(Page):
    """`rows` are those of its text, for `width`."""

    def __init__(self, request: Request, rows: Sequence[Line], width: int) -> None:
        super().__init__(rows)
        self.request = request
        self.picks = Picks()
        self._width = width
        self._page = RequestPage()
        self._drawn: set[int] = set()  # rows of the text

    @property
    def ticks(self) -> set[str] | None:
        ticked = self.request.dialog.ticked
        return self.picks.ticks if self.picks.ticks is not None or ticked is None else set(ticked)

    def take_over(self, earlier: Page) -> Page:
        """A new width makes all the text unread again: ccmux itself may have enlarged this window."""
        if not isinstance(earlier, RequestView) or earlier.request.id != self.request.id:
            return self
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
