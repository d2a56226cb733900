"""The view of the past: search as you type, the end of the conversation below, and Enter to resume."""

import time
from collections.abc import Callable
from functools import partial
from itertools import islice
from threading import Event, Thread
from typing import ClassVar

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.screen import ModalScreen
from textual.widgets import Input

from ccmux.actions.history import Found, History, latest_first
from ccmux.dashboard import keys
from ccmux.dashboard.board import heading
from ccmux.dashboard.canvas import Canvas
from ccmux.dashboard.desk import Desk
from ccmux.dashboard.editor import Field
from ccmux.dashboard.listing import highlighted
from ccmux.dashboard.loader import PageKeeper, Superseded
from ccmux.dashboard.pages import View
from ccmux.errors import CcmuxError
from ccmux.model.session import Session
from ccmux.render.columns import Line
from ccmux.render.history import history_table
from ccmux.text import Span, clean, count

_MOST_LISTED = 200
_TYPING_PAUSE = 0.15
_PROGRESS_INTERVAL = 0.3
_KEYS = (("enter", "resume"), ("esc", "back"))


class PastScreen(ModalScreen[None]):
    AUTO_FOCUS = "Field"
    CSS = "PastScreen { background: ansi_default; }"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("down", "move(1)"),
        Binding("up", "move(-1)"),
        Binding("pagedown", "move(10)"),
        Binding("pageup", "move(-10)"),
        Binding("escape,ctrl+c", "dismiss", priority=True),
    ]

    def __init__(self, desk: Desk, resume: Callable[[Session], object]) -> None:
        super().__init__()
        self.canvas = Canvas(self._draw)
        self._desk, self._resume, self._theme = desk, resume, desk.board.theme
        self._pages = PageKeeper(desk)
        self._found: list[Found] = []
        self._table: tuple[int, list[Line]] | None = None  # with the width that it is for
        self._place = self._top = self._room = 0
        self._note = ""
        self._is_current = False  # whether the list is of the present query
        self._cancelled = Event()  # of the present search

    def compose(self) -> ComposeResult:
        yield from (Field("search what was said"), self.canvas)

    def on_mount(self) -> None:
        self._search("")

    def on_unmount(self) -> None:
        self._cancelled.set()
        self._pages.drop()

    def on_input_changed(self, event: Input.Changed) -> None:
        event.stop()
        self._search(event.value)

    def on_input_submitted(self, event: Input.Submitted) -> None:
        event.stop()
        self._choose()

    def on_click(self, event: events.Click) -> None:
        event.stop()
        if event.widget is self.canvas and event.y < self._room:
            self.action_move(self._top + event.y - self._place)
            if event.chain > 1:
                self._choose()

    def on_mouse_scroll_down(self, event: events.MouseEvent) -> None:
        self._wheel(event, 1)

    def on_mouse_scroll_up(self, event: events.MouseEvent) -> None:
        self._wheel(event, -1)

    def action_move(self, steps: int) -> None:
        self._place = max(min(self._place + steps, len(self._found) - 1), 0)
        self.canvas.redraw()

    def _wheel(self, event: events.MouseEvent, direction: int) -> None:
        event.stop()
        if event.y > self._room and self._pages.page:
            self._pages.page.turn(direction)
        self.action_move(direction * (event.y <= self._room))

    def _choose(self) -> None:
        if self._is_current and self._found:
            self._resume(self._found[self._place].session)
            self.canvas.redraw()

    def _draw(self, width: int, height: int) -> list[Line]:
        now, theme = time.time(), self._theme
        if self._table is None or self._table[0] != width:
            self._table = width, history_table(self._found, width, now, theme)[1:]
        self._room = room = max(height * 3 // 5 - 1, 1)
        self._top = min(max(self._top, self._place - room + 1), self._place)
        rows = enumerate(self._table[1][self._top : self._top + room], self._top)
        lines = [highlighted(line, width) if number == self._place else line for number, line in rows]
        lines += [[]] * (room - len(lines))
        session = self._found[self._place].session if self._found else None
        self._pages.follow(session, View.WORDS, width)
        if session:
            lines.append(heading(session, View.WORDS, width, theme))
            lines += self._pages.page.lines(width, height - room - 2, theme, now) if self._pages.page else []
        notice = self._desk.board.notice
        footer = [Span(f"{clean(notice.text) if notice else self._note}   "), *keys.hints(_KEYS, theme)]
        return [*lines[: height - 1], *[[]] * (height - 1 - len(lines)), footer]

    def _search(self, query: str) -> None:
        self._cancelled.set()
        self._cancelled, self._is_current, self._note = Event(), False, "Searching…"
        self._desk.board.notice = None
        Thread(target=self._find, args=(query, self._cancelled), daemon=True).start()
        self.canvas.redraw()

    def _show(self, cancelled: Event, found: list[Found], note: str) -> None:
        if not cancelled.is_set():
            self._place = max(min(self._place, len(found) - 1), 0) if self._is_current else 0
            self._found, self._table, self._note, self._is_current = found, None, note, True

    def _find(self, query: str, cancelled: Event) -> None:
        if query and cancelled.wait(_TYPING_PAUSE):
            return
        found: list[Found] = []
        show_at = time.monotonic() + _PROGRESS_INTERVAL

        def show_progress() -> None:
            nonlocal show_at
            if cancelled.is_set():
                raise Superseded
            if time.monotonic() > show_at:
                show_at = time.monotonic() + _PROGRESS_INTERVAL
                note = f"Read {history.searched} of {history.total}…"
                self._desk.post(partial(self._show, cancelled, found[:], note))

        history = History(self._desk.live)
        try:
            for conversation in islice(history.find(query.split(), show_progress), _MOST_LISTED):
                found.append(conversation)
            note = count(len(found), "conversation") + " and more" * (history.searched < history.total)
        except Superseded:
            return
        except CcmuxError as error:
            note = error.cause
        self._desk.post(partial(self._show, cancelled, latest_first(found), note))
