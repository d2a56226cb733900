"""Reading a session's page in a thread, so that neither tmux nor a huge transcript holds up a key."""

import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from threading import Event, Thread
from typing import NamedTuple

from rich.console import Console
from rich.text import Text

from ccmux.dashboard.desk import Desk
from ccmux.dashboard.pages import DiffPage, Page, Picks, RequestView, View
from ccmux.errors import CcmuxError
from ccmux.model.messages import EXCERPT
from ccmux.model.session import Session
from ccmux.model.timeline import with_open_wait
from ccmux.render.columns import Line
from ccmux.render.patch import by_file, diff_lines
from ccmux.render.request_page import text_rows
from ccmux.render.wrapping import paragraph, wrapped
from ccmux.text import Span, clean

_SKIMMING = 0.03  # a selection that moves on within this time costs nothing
_SKIMMING_HOSTS = 0.25  # there, each look is a login
_PREVIEW_INTERVAL = 1.0
_REQUEST_INTERVAL = 0.5  # the next of several questions comes with no event
_REMOTE_REQUEST_INTERVAL = 3.0
_CHART_INTERVAL = 3.0
_DIFF_INTERVAL = 3.0
_REMOTE_DIFF_INTERVAL = 30.0
_TRUST = 30.0  # or a window could be enlarged at each look; an answer checks for itself
_CONTROLS = dict.fromkeys({*range(0x20), *range(0x7F, 0xA0)} - {ord("\n"), ord("\x1b")})


class _Subject(NamedTuple):
    """A page is read anew when any of this changes."""

    key: str
    view: View
    width: int
    version: object
    is_busy: bool


class Superseded(Exception):
    """The user has moved on."""


class PageKeeper:
    """Has the page of whatever it is told to follow, once that is read."""

    def __init__(self, desk: Desk) -> None:
        self.page: Page | None = None
        self._desk = desk
        self._picks: dict[str, Picks] = {}  # by the request's id
        self._loader: _Loader | None = None

    def follow(self, session: Session | None, view: View, width: int) -> None:
        before = self._loader and self._loader.subject
        is_busy = view is View.REQUEST and session is not None and session.key in self._desk.busy
        subject = session and _Subject(session.key, view, width, _version(session, view), is_busy)
        if subject == before:
            return
        earlier = (
            self.page if subject and before and (subject.key, view) == (before.key, before.view) else None
        )
        self.drop()
        if session and subject:

            def show(page: Page) -> None:
                if self._loader is loader:
                    if isinstance(page, RequestView):
                        page.picks = self._picks.setdefault(page.request.id, page.picks)
                    is_news = view is View.WORDS
                    self.page = page.take_over(self.page) if self.page and not is_news else page

            self.page = earlier  # until the new one is read, so that nothing flickers
            self._loader = loader = _Loader(self._desk, session, subject, show)

    def drop(self) -> None:
        """The next `follow` reads anew."""
        if self._loader:
            self._loader.cancel()
        self.page = self._loader = None


def _version(session: Session, view: View) -> object:
    if view is View.WORDS:
        return session.prompt, session.reply, session.pull_request, session.has_queue
    if view is View.DIFF:
        return session.cwd, session.is_cwd_a_guess
    return session.pane, view is View.TIMELINE and session.transcript


class _Loader:
    """`show` is called on the screen's thread with each page."""

    def __init__(
        self, desk: Desk, session: Session, subject: _Subject, show: Callable[[Page], object]
    ) -> None:
        self.subject = subject
        self._live, self._theme, self._session = desk.live, desk.board.theme, session
        self._show: Callable[[Page], object] = lambda page: desk.post(partial(show, page))
        self._width = subject.width
        self._cancelled = Event()
        Thread(target=self._run, daemon=True).start()

    def cancel(self) -> None:
        self._cancelled.set()

    def _run(self) -> None:
        pages = {
            View.WORDS: self._words,
            View.REQUEST: self._requests,
            View.PANE: self._previews,
            View.TIMELINE: self._charts,
            View.DIFF: self._diffs,
        }[self.subject.view]
        with suppress(Superseded):
            self._pause(_SKIMMING_HOSTS if self._session.host else _SKIMMING)
            while True:
                try:
                    for page in pages():
                        self._pause(0)
                        self._show(page)
                    return
                except (CcmuxError, OSError) as error:
                    self._show(self._note(getattr(error, "cause", str(error))))
                self._pause(_CHART_INTERVAL)  # then it starts afresh, with nothing half read

    def _pause(self, seconds: float) -> None:
        if self._cancelled.wait(seconds):
            raise Superseded

    def _note(self, text: str) -> Page:
        return Page(paragraph(clean(text), self._width, self._theme.dim))

    # What these import would hold up the first keys.

    def _words(self) -> Iterator[Page]:
        from ccmux.actions.reading import with_whole_words
        from ccmux.render.exchange import exchange_rows

        session = self._session
        is_cut = any(len(text or "") >= EXCERPT for text in (session.prompt, session.reply))
        if session.is_local or (session.host and is_cut):
            session = with_whole_words(self._live, session)
        rows, start = exchange_rows(session, self._width, self._theme)
        yield Page(rows, start) if rows else self._note("Nothing has been said yet.")

    def _requests(self) -> Iterator[Page]:
        from ccmux.actions.requests import open_request

        shown = None
        while not self.subject.is_busy:  # the next request is shown only once its keys work
            request = open_request(self._live, self._live.successor(self._session), trusting=_TRUST)
            if request is None:
                yield self._note("" if shown else "ccmux cannot read what it asks. Enter goes to its pane.")
            elif request != shown:
                yield RequestView(request, text_rows(request.dialog, self._width, self._theme), self._width)
            shown = request
            self._pause(_REMOTE_REQUEST_INTERVAL if self._session.host else _REQUEST_INTERVAL)

    def _previews(self) -> Iterator[Page]:
        shown = None
        while True:
            captured = self._live.server.run(("capture-pane", "-p", "-e", "-t", str(self._session.pane)))
            if captured != shown:
                rows = _rows_of_pane(shown := captured)
                yield Page(rows, start=len(rows))  # its end is where an agent asks its questions
            self._pause(_PREVIEW_INTERVAL)

    def _diffs(self) -> Iterator[Page]:
        from ccmux.actions.checkout import patch_of

        shown = None
        while True:
            began = time.monotonic()
            if (patch := patch_of(self._session)) != shown:
                yield self._diff_page(patch) if patch else self._note("Nothing has changed.")
                shown = patch
            usual = _REMOTE_DIFF_INTERVAL if self._session.host else _DIFF_INTERVAL
            self._pause(max(usual, 10 * (time.monotonic() - began)))

    def _diff_page(self, patch: bytes) -> DiffPage:
        rows, starts = list[Line](), dict[str, int]()
        for name, line in diff_lines(by_file(patch.decode(errors="replace")), self._theme):
            if name is not None:
                starts.setdefault(name, len(rows))
            rows += wrapped(line, self._width, Span("↪", self._theme.dim))
        return DiffPage(rows, starts)

    def _charts(self) -> Iterator[Page]:
        from ccmux.actions.reading import timeline_of
        from ccmux.render.chart import Chart

        if self._session.transcript is None:
            yield self._note("No transcript yet.")
            return
        yield self._note("Reading…")
        reading = timeline_of(self._live, self._session, growing=True)
        while True:
            latest, now = self._live.successor(self._session), time.time()
            timeline = reading.read(now if latest.is_at_work else None, lambda _: self._pause(0))
            yield Page(
                Chart(with_open_wait(timeline, latest, now), max(self._width, 20), self._theme).lines()
            )
            self._pause(_CHART_INTERVAL)


def _rows_of_pane(captured: list[str]) -> list[Line]:
    from ccmux.render.markdown import line_of

    console, text = Console(), Text.from_ansi("\n".join(captured).translate(_CONTROLS))
    text.spans = [span for span in text.spans if not getattr(span.style, "link", None)]
    rows = [line_of(line.render(console)) for line in text.split("\n")]
    while rows and not rows[-1]:
        rows.pop()
    return rows
