"""What the user writes. A text is kept until it has arrived, whatever happens meanwhile."""

import time
from collections.abc import Callable
from typing import Protocol

from ccmux.dashboard import keys
from ccmux.dashboard.desk import Desk, in_words
from ccmux.errors import CcmuxError
from ccmux.live import Live
from ccmux.text import Span, clean

_DOUBLED = 0.4  # an Enter that follows another so soon is no confirmation
_CHECK_INTERVAL = 0.5
_KEYS = (("enter", "send"), ("ctrl+j", "new line"), ("esc", "keep for later"))


class Purpose:
    """What a text is for."""

    key: str  # a draft is kept for each
    heading: str
    may_be_empty = False

    def check(self) -> None:
        """Raises CcmuxError if it could not be sent just now. It runs in a thread."""

    def question(self, text: str) -> str | None:
        """What the user must confirm first."""
        return None

    def send(self, live: Live, text: str) -> Callable[[], object]:
        """Runs in a thread. Returns what to do on the screen afterwards."""
        raise NotImplementedError


class Pad(Protocol):
    """The editor."""

    @property
    def text(self) -> str: ...

    def open(self, text: str) -> None: ...

    def close(self) -> None: ...


class Writer:
    def __init__(self, desk: Desk, pad: Pad) -> None:
        self.purpose: Purpose | None = None  # while the editor is open
        self.drafts: dict[str, str] = {}
        self._desk, self._pad = desk, pad
        self._obstacle: str | None = None
        self._checked_at: float | None = None  # None while a check runs
        self._asked: tuple[str, float] | None = None  # the text that awaits its confirmation, and since when

    def open(self, purpose: Purpose) -> None:
        """Even if nothing can be sent: otherwise, what is typed next would count as keys."""
        listed = {session.key for session in self._desk.live.sessions}
        orphan = next((key for key in self.drafts if key and key not in listed), None)
        if purpose.key not in self.drafts and orphan:  # its session has ended
            self.drafts[purpose.key] = self.drafts.pop(orphan)
        self.purpose, self._obstacle, self._asked, self._checked_at = purpose, None, None, 0
        self._pad.open(self.drafts.pop(purpose.key, ""))
        self._desk.board.notice = None
        self._desk.board.prompt = [
            Span(f"{clean(purpose.heading)}  ", "bold"),
            *keys.hints(_KEYS, self._desk.board.theme)[:-1],
        ]
        self.check()

    def close(self) -> None:
        if self.purpose:
            key = self.purpose.key
            self._shut()
            self.keep(key, self._pad.text)

    def keep(self, key: str, text: str) -> None:
        """Before whatever has been written for that key since."""
        if not text.strip():
            return
        if self.purpose and self.purpose.key == key:
            self._pad.open("\n".join(filter(None, (text, self._pad.text))))
        else:
            self.drafts[key] = "\n".join(filter(None, (text, self.drafts.get(key))))

    def check(self) -> None:
        """Say at once, and while the user writes, if it could not be sent."""
        purpose = self.purpose
        if purpose and self._checked_at is not None and time.time() - self._checked_at > _CHECK_INTERVAL:
            self._checked_at = None
            self._desk.in_thread(lambda: _obstacle_to(purpose), lambda found: self._note(purpose, found))

    def submit(self) -> None:
        purpose, text, desk = self.purpose, self._pad.text, self._desk
        if purpose is None or not (text.strip() or purpose.may_be_empty):
            return
        is_confirmed = self._asked and self._asked[0] == text and time.time() - self._asked[1] > _DOUBLED
        if (question := purpose.question(text)) and not is_confirmed:
            self._asked = text, time.time()
            desk.warn(question)
            return
        if self._obstacle:
            desk.warn(f"Not sent: {self._obstacle}")
            return

        def failed(trouble: str) -> None:
            self.keep(purpose.key, text)
            desk.warn(f"{trouble}. Your text is kept: s opens it")

        self._shut()
        desk.say("Sending…")
        desk.act(lambda live: purpose.send(live, text), lambda afterwards: afterwards(), failed)

    def _note(self, purpose: Purpose, obstacle: str | None) -> None:
        if purpose is not self.purpose:
            return
        board, self._checked_at = self._desk.board, time.time()
        if obstacle and (obstacle != self._obstacle or board.notice is None):
            self._desk.warn(f"This cannot be sent now: {obstacle}")
        elif self._obstacle and not obstacle:
            board.notice = None
        self._obstacle = obstacle

    def _shut(self) -> None:
        self.purpose, self._desk.board.prompt, self._desk.board.notice = None, [], None
        self._pad.close()


def _obstacle_to(purpose: Purpose) -> str | None:
    try:
        purpose.check()
    except CcmuxError as error:
        return error.cause
    except OSError as error:
        return in_words(error)
    return None
