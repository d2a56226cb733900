"""Beside the list: what the selected session asks or last said; or its pane, or its timeline."""

import time
from collections.abc import Iterator
from enum import StrEnum
from functools import partial

from rich.text import Text
from textual import work
from textual.app import ComposeResult
from textual.containers import VerticalScroll
from textual.message import Message
from textual.widgets import Static
from textual.worker import get_current_worker

from ccmux.actions.reading import timeline_of, with_whole_words
from ccmux.actions.requests import open_request
from ccmux.dashboard.request import RequestView
from ccmux.errors import CcmuxError
from ccmux.live import Live
from ccmux.model.screen import Request
from ccmux.model.session import Session, State
from ccmux.model.timeline import with_open_wait
from ccmux.render.chart import Chart
from ccmux.render.details import exchange_lines
from ccmux.render.styled import styled
from ccmux.render.theme import Theme
from ccmux.text import Span, clean

_PREVIEW_INTERVAL = 1.0
_REQUEST_INTERVAL = 0.5  # the next of several questions comes with no event
_REMOTE_REQUEST_INTERVAL = 3.0  # each look is a login
_TRUST = 30.0  # or a window could be enlarged at each look; an answer checks for itself
_CHART_INTERVAL = 3.0
_MOST_LINES = 500  # of a prompt and its reply
_CONTROLS = dict.fromkeys({*range(0x20), *range(0x7F, 0xA0)} - {ord("\n"), ord("\x1b")})


class Page(StrEnum):
    WORDS = "conversation"
    REQUEST = "request"  # in place of the words, while the session waits
    PANE = "pane"
    TIMELINE = "timeline"


class Superseded(Exception):
    """The user has moved on in the middle of a long read."""


def check_not_superseded(*_: object) -> None:
    if get_current_worker().is_cancelled:
        raise Superseded


class DetailView(VerticalScroll, can_focus=False):
    """A worker does the reading, so that neither tmux nor a huge transcript can hold up a key."""

    class RequestShown(Message):
        pass

    def __init__(self, live: Live, theme: Theme) -> None:
        super().__init__()
        self.preferred = Page.WORDS
        self.text = Text()
        self.request_view = RequestView(theme)
        self.request_view.display = False
        self._live = live
        self._theme = theme
        self._session: Session | None = None
        self._page = Page.WORDS
        self._subject: object = None

    def compose(self) -> ComposeResult:
        yield Static(markup=False)
        yield self.request_view

    @property
    def request(self) -> Request | None:
        """The one on the screen."""
        return self.request_view.request

    def turn(self, direction: int) -> None:
        if self.request:
            self.request_view.turn(direction)
        else:
            self.scroll_relative(y=direction * max(self.size.height // 2, 1), animate=False)

    def on_resize(self) -> None:
        self.follow(self._session)
        self.call_after_refresh(self._note_overflow)

    def toggle(self, page: Page) -> None:
        self.preferred = Page.WORDS if self.preferred is page else page
        self.follow(self._session)

    def follow(self, session: Session | None) -> None:
        self._session = session
        page = self._page_for(session) if session else Page.WORDS
        subject = session and (page, session.key, self._what_decides(page, session))
        if subject == self._subject:
            return
        self._subject, self._page = subject, page
        self._show_request(None)
        self.set_classes(page)
        self.border_title = Text(_heading(session, page) if session else "")
        self._keep_drawn(subject, session, page)

    def _show(self, subject: object, text: Text, request: Request | None = None) -> None:
        if subject != self._subject:
            return
        if text != self.text:
            self.text = text
            self.query_one(Static).update(text)
            (self.scroll_end if self._page is Page.WORDS else self.scroll_home)(animate=False)
            self.call_after_refresh(self._note_overflow)
        self._show_request(request)

    def _show_request(self, request: Request | None) -> None:
        if request != self.request:
            self.request_view.show(request)
            self.request_view.display, self.query_one(Static).display = bool(request), not request
            self.call_after_refresh(self._note_overflow)
            self.post_message(self.RequestShown())

    def _note_overflow(self) -> None:
        self.border_subtitle = "there is more: J and K scroll" if self.max_scroll_y else None
        self.set_class(self.max_scroll_y > 0, "overflowing")

    def _page_for(self, session: Session) -> Page:
        if self.preferred is Page.TIMELINE or (self.preferred is Page.PANE and session.pane):
            return self.preferred
        has_request = session.state is State.WAITING and (session.pane or session.host)
        return Page.REQUEST if has_request else Page.WORDS

    def _what_decides(self, page: Page, session: Session) -> object:
        if page is Page.WORDS:
            return session.prompt, session.reply, session.branch, session.pull_request
        return session.pane if page is Page.REQUEST else (session.pane, session.transcript, self.size)

    @work(thread=True, exclusive=True)
    def _keep_drawn(self, subject: object, session: Session | None, page: Page) -> None:
        """Runs until the next subject's worker cancels it."""
        cancelled, show = get_current_worker().cancelled_event, partial(self.call_later, self._show, subject)
        if session is None or page is Page.WORDS:
            show(self._words(session) if session else Text())
            return
        while page is Page.REQUEST and not cancelled.is_set():
            try:
                show(Text(), open_request(self._live, self._live.successor(session), trusting=_TRUST))
            except (CcmuxError, OSError) as error:
                show(Text(clean(str(error))))
            cancelled.wait(_REMOTE_REQUEST_INTERVAL if session.host else _REQUEST_INTERVAL)
        while not cancelled.is_set():
            try:
                for text in self._charts(session) if page is Page.TIMELINE else self._previews(session):
                    show(text)
            except CcmuxError as error:
                show(Text(clean(str(error))))
            except Superseded:
                return
            cancelled.wait(_CHART_INTERVAL)  # then it starts afresh, with nothing half read

    def _words(self, session: Session) -> Text:
        whole = with_whole_words(self._live, session) if session.is_local else session
        lines = exchange_lines(whole, self._theme)[-_MOST_LINES:]
        link = [[], [Span(clean(session.pull_request))]] if session.pull_request else []
        return Text("\n").join(map(styled, [*lines, *link] or [[Span("Nothing has been said yet.")]]))

    def _previews(self, session: Session) -> Iterator[Text]:
        cancelled, shown = get_current_worker().cancelled_event, None
        while not cancelled.is_set():
            captured = self._live.server.run(("capture-pane", "-p", "-e", "-t", str(session.pane)))
            if captured != shown:
                yield _preview(shown := captured, self.size.height)
            cancelled.wait(_PREVIEW_INTERVAL)

    def _charts(self, session: Session) -> Iterator[Text]:
        if session.transcript is None:
            yield Text("No transcript yet.")
            return
        cancelled = get_current_worker().cancelled_event
        yield Text("Reading…")
        reading = timeline_of(self._live, session, growing=True)
        while not cancelled.is_set():
            latest, now = self._session or Session(), time.time()
            timeline = reading.read(now if latest.is_at_work else None, check_not_superseded)
            timeline = with_open_wait(timeline, latest, now)
            lines = Chart(timeline, max(self.size.width - 1, 20), self._theme).lines()
            yield Text("\n", no_wrap=True, overflow="crop").join(map(styled, lines))
            cancelled.wait(_CHART_INTERVAL)


def _heading(session: Session, page: Page) -> str:
    branch = f" on {session.branch}" if session.branch else ""
    return clean(f"{session.shown_name}: {page}{branch}")


def _preview(captured: list[str], height: int) -> Text:
    """The last lines that hold anything, which is where an agent asks its questions."""
    lines = list(Text.from_ansi("\n".join(captured).translate(_CONTROLS)).split("\n"))
    while lines and not lines[-1].plain.strip():
        lines.pop()
    return Text("\n", no_wrap=True, overflow="crop").join(lines[-max(height, 1) :])
