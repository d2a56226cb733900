"""The view of the past: search as you type, the end of the conversation below, and Enter to resume."""

import time
from collections.abc import Callable
from contextlib import suppress
from itertools import islice
from typing import ClassVar

from rich.text import Text
from textual import work
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.screen import ModalScreen
from textual.widgets import Input, OptionList, Static
from textual.worker import get_current_worker

from ccmux.actions.history import Found, History, latest_first
from ccmux.dashboard.detail import DetailView, Superseded, check_not_superseded
from ccmux.errors import CcmuxError
from ccmux.live import Live
from ccmux.model.session import Session
from ccmux.render.history import history_table
from ccmux.render.styled import styled
from ccmux.render.theme import Theme
from ccmux.text import count

_MOST_LISTED = 200
_TYPING_PAUSE = 0.15
_HINTS = "enter resume   escape back"


class PastScreen(ModalScreen[None]):
    AUTO_FOCUS = "Input"
    CSS = """
    PastScreen { background: ansi_default; }
    PastScreen Input, PastScreen Input:focus { display: block; }
    PastScreen OptionList { height: 3fr; border: none; padding: 0; background: ansi_default; }
    PastScreen OptionList { text-wrap: nowrap; text-overflow: clip; }
    PastScreen OptionList > .option-list--option-highlighted { text-style: reverse bold; }
    """
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("down", "move(1)"),
        Binding("up", "move(-1)"),
        Binding("pagedown", "move(10)"),
        Binding("pageup", "move(-10)"),
        Binding("escape", "dismiss"),
    ]

    def __init__(self, live: Live, theme: Theme, resume: Callable[[Session], object]) -> None:
        super().__init__()
        self._resume = resume
        self._live = live
        self._theme = theme
        self._found: list[Found] = []
        self._query = Input(placeholder="search what was said")
        self._query.cursor_blink = False
        self._list = OptionList()
        self._list.can_focus = False
        self._detail = DetailView(live, theme)
        self._hints = Static(id="hints", markup=False)
        self._is_current = False  # whether the list is of the present query

    def compose(self) -> ComposeResult:
        yield from (self._query, self._list, self._detail, self._hints)

    def on_mount(self) -> None:
        self._search("")

    def on_input_changed(self, event: Input.Changed) -> None:
        event.stop()
        self._is_current = False
        self._hints.update("Searching…")
        self._search(event.value)

    def on_input_submitted(self, event: Input.Submitted) -> None:
        event.stop()
        self.on_option_list_option_selected()

    def on_option_list_option_selected(self) -> None:
        if self._is_current and self._list.highlighted is not None:
            self._hints.update("Opening…")
            self._resume(self._found[self._list.highlighted].session)

    def on_option_list_option_highlighted(self) -> None:
        place = self._list.highlighted
        self._detail.follow(None if place is None else self._found[place].session)

    def action_move(self, steps: int) -> None:
        if self._found:
            self._list.highlighted = min(max((self._list.highlighted or 0) + steps, 0), len(self._found) - 1)

    def _show(self, query: str, found: list[Found], note: str) -> None:
        if query != self._query.value:
            return
        place = self._list.highlighted if self._is_current else 0
        self._found, self._is_current = found, True
        lines = history_table(found, self.size.width - 1, time.time(), self._theme)[1:]
        self._list.set_options(map(styled, lines))
        self._list.highlighted = min(place or 0, len(found) - 1) if found else None
        self.on_option_list_option_highlighted()
        self._hints.update(Text(f"{note}   {_HINTS}"))

    @work(thread=True, exclusive=True)
    def _search(self, query: str) -> None:
        if query and get_current_worker().cancelled_event.wait(_TYPING_PAUSE):
            return
        found: list[Found] = []
        show_at = time.monotonic() + 0.3

        def show_progress() -> None:
            nonlocal show_at
            check_not_superseded()
            if time.monotonic() > show_at:
                show_at = time.monotonic() + 0.3
                self.call_later(self._show, query, found[:], f"Read {history.searched} of {history.total}…")

        history = History(self._live)
        with suppress(Superseded, CcmuxError):
            for conversation in islice(history.find(query.split(), show_progress), _MOST_LISTED):
                found.append(conversation)
            note = count(len(found), "conversation") + " and more" * (history.searched < history.total)
            self.call_later(self._show, query, latest_first(found), note)
