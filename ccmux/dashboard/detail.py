"""Beside the list: the selected pane as it looks now, or the selected session's timeline."""

import time
from collections.abc import Iterator

from rich.text import Text
from textual import work
from textual.app import ComposeResult
from textual.containers import VerticalScroll
from textual.message import Message
from textual.widgets import Static
from textual.worker import get_current_worker

from ccmux.errors import CcmuxError
from ccmux.model import Session
from ccmux.monitor.feed import Feed
from ccmux.render.chart import Chart
from ccmux.render.styled import styled
from ccmux.render.text import clean
from ccmux.render.theme import Theme

_PREVIEW_INTERVAL = 1.0
_CHART_INTERVAL = 3.0
_CONTROLS = dict.fromkeys({*range(0x20), *range(0x7F, 0xA0)} - {ord("\n"), ord("\x1b")})


class _Superseded(Exception):
    """The user has moved on in the middle of a long read."""


class DetailView(VerticalScroll, can_focus=False):
    """A worker does the reading, so that neither tmux nor a huge transcript can hold up a key."""

    class Ready(Message):
        def __init__(self, text: Text) -> None:
            super().__init__()
            self.text = text

    def __init__(self, feed: Feed, theme: Theme) -> None:
        super().__init__()
        self.prefers_timeline = False
        self.text = Text()
        self._feed = feed
        self._look = theme
        self._session: Session | None = None
        self._subject: object = None
        self._heading = ""

    def compose(self) -> ComposeResult:
        yield Static(markup=False)

    def on_resize(self) -> None:
        self.follow(self._session)

    def follow(self, session: Session | None) -> None:
        self._session = session
        shows_timeline = session is not None and (self.prefers_timeline or session.pane is None)
        subject = session and (
            shows_timeline,
            session.transcript if shows_timeline else session.pane,
            self.size,
        )
        if subject != self._subject:
            self._subject = subject
            self._keep_drawn(session, shows_timeline)
            self.scroll_home(animate=False)
        kind = "timeline" if shows_timeline else "pane"
        heading = f"{clean(session.shown_name)}: {kind}" if session else ""
        if heading != self._heading:
            self._heading, self.border_title = heading, Text(heading)

    def on_detail_view_ready(self, message: Ready) -> None:
        if message.text != self.text:
            self.text = message.text
            self.query_one(Static).update(message.text)

    @work(thread=True, exclusive=True)
    def _keep_drawn(self, session: Session | None, shows_timeline: bool) -> None:
        """Runs until the next subject's worker cancels it."""
        cancelled = get_current_worker().cancelled_event
        if session is None:
            self.post_message(self.Ready(Text()))
            return
        while not cancelled.is_set():
            try:
                for text in self._charts(session) if shows_timeline else self._previews(session):
                    if cancelled.is_set():
                        return
                    self.post_message(self.Ready(text))
            except CcmuxError as error:
                self.post_message(self.Ready(Text(clean(str(error)))))
            except _Superseded:
                return
            cancelled.wait(_CHART_INTERVAL)  # then it starts afresh, with nothing half read

    def _previews(self, session: Session) -> Iterator[Text]:
        cancelled, shown = get_current_worker().cancelled_event, None
        while not cancelled.is_set():
            captured = self._feed.server.run(("capture-pane", "-p", "-e", "-t", str(session.pane)))
            if captured != shown:
                yield _preview(shown := captured, self.size.height)
            cancelled.wait(_PREVIEW_INTERVAL)

    def _charts(self, session: Session) -> Iterator[Text]:
        if session.transcript is None:
            yield Text("No transcript yet.")
            return
        cancelled = get_current_worker().cancelled_event

        def check(_: int) -> None:
            if cancelled.is_set():
                raise _Superseded

        yield Text("Reading…")
        reading = self._feed.sources[session.program].timeline(session.transcript, growing=True)
        while not cancelled.is_set():
            is_at_work = self._session is not None and self._session.is_at_work
            timeline = reading.read(time.time() if is_at_work else None, check)
            lines = Chart(timeline, max(self.size.width - 1, 20), self._look).lines()
            yield Text("\n", no_wrap=True, overflow="crop").join(map(styled, lines))
            cancelled.wait(_CHART_INTERVAL)


def _preview(captured: list[str], height: int) -> Text:
    """The last lines that hold anything, which is where an agent asks its questions."""
    lines = list(Text.from_ansi("\n".join(captured).translate(_CONTROLS)).split("\n"))
    while lines and not lines[-1].plain.strip():
        lines.pop()
    return Text("\n", no_wrap=True, overflow="crop").join(lines[-max(height, 1) :])
