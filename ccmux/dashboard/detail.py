"""Beside the list: the selected pane as it looks now, or the selected session's timeline."""

import threading
import time
from functools import lru_cache

from rich.text import Text
from textual.app import ComposeResult
from textual.containers import VerticalScroll
from textual.message import Message
from textual.widgets import Static

from ccmux.errors import CcmuxError
from ccmux.model import Session
from ccmux.monitor.past import PastReader
from ccmux.render.chart import Chart
from ccmux.render.styled import styled
from ccmux.render.text import clean
from ccmux.render.theme import Theme
from ccmux.tmux.server import Server

_PREVIEW_INTERVAL = 1.0
_CHART_INTERVAL = 3.0
_CONTROLS = dict.fromkeys({*range(0x20), *range(0x7F, 0xA0)} - {ord("\n"), ord("\x1b")})


class _Superseded(Exception):
    """The user has moved on in the middle of a long read."""


class DetailView(VerticalScroll, can_focus=False):
    """A thread does the reading, so that neither tmux nor a huge transcript can hold up a key."""

    class Ready(Message):
        def __init__(self, text: Text) -> None:
            super().__init__()
            self.text = text

    def __init__(self, server: Server, theme: Theme) -> None:
        super().__init__()
        self.prefers_timeline = False
        self.text = Text()
        self._server = server
        self._look = theme
        self._session: Session | None = None
        self._subject: object = None
        self._nudge = threading.Event()
        self._is_closed = False
        self._heading = ""
        self._posted = Text()
        self._past: PastReader | None = None

    def compose(self) -> ComposeResult:
        yield Static(markup=False)

    def on_mount(self) -> None:
        threading.Thread(target=self._keep_drawing, daemon=True).start()

    def on_unmount(self) -> None:
        self._is_closed = True
        self._nudge.set()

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
            self._nudge.set()
            self.scroll_home(animate=False)
        kind = "timeline" if shows_timeline else "pane"
        heading = f"{clean(session.label)}: {kind}" if session else ""
        if heading != self._heading:
            self._heading, self.border_title = heading, Text(heading)

    def on_detail_view_ready(self, message: Ready) -> None:
        self.text = message.text
        self.query_one(Static).update(message.text)

    def _keep_drawing(self) -> None:
        while not self._is_closed:
            self._nudge.clear()
            session, pause = self._session, _CHART_INTERVAL
            try:
                if session and session.pane and not self.prefers_timeline:
                    pause = _PREVIEW_INTERVAL
                    self._post(_preview(tuple(self._capture(session.pane)), self.size.height))
                else:
                    self._post(self._chart(session) if session else Text())
            except CcmuxError as error:
                self._post(Text(clean(str(error))))
            except _Superseded:
                continue
            self._nudge.wait(pause)

    def _post(self, text: Text) -> None:
        if text != self._posted:
            self._posted = text
            self.post_message(self.Ready(text))

    def _capture(self, pane: str) -> list[str]:
        return self._server.run(("capture-pane", "-p", "-e", "-t", pane))

    def _chart(self, session: Session) -> Text:
        if session.transcript is None:
            return Text("No transcript yet.")
        subject = self._subject

        def check(_: int) -> None:
            if self._is_closed or self._subject != subject:
                raise _Superseded

        # Dropped first, so that a read that fails leaves no half-read state behind.
        past, self._past = self._past, None
        if past is None or past.path != session.transcript:
            self._post(Text("Reading…"))
            past = PastReader(session.transcript, growing=True)
        timeline = past.read(time.time() if session.is_at_work else None, check)
        self._past = past
        lines = Chart(timeline, max(self.size.width - 1, 20), self._look).lines()
        return Text("\n", no_wrap=True, overflow="crop").join(map(styled, lines))


@lru_cache(maxsize=1)
def _preview(captured: tuple[str, ...], height: int) -> Text:
    """The last lines that hold anything, which is where Claude Code asks its questions."""
    lines = list(Text.from_ansi("\n".join(captured).translate(_CONTROLS)).split("\n"))
    while lines and not lines[-1].plain.strip():
        lines.pop()
    return Text("\n", no_wrap=True, overflow="crop").join(lines[-max(height, 1) :])
