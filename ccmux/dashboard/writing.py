"""What the user writes. A text is kept until it has arrived, whatever happens meanwhile."""

import time
from collections.abc import Callable, Mapping
from typing import NamedTuple, Protocol

from ccmux.actions.sending import without_controls
from ccmux.dashboard import keys
from ccmux.dashboard.desk import Desk, in_words
from ccmux.dashboard.pages import READING_TIME
from ccmux.errors import CcmuxError
from ccmux.live import Live
from ccmux.model.session import Session
from ccmux.text import Span, clean

_CHECK_INTERVAL = 0.5
_KEYS = (("ctrl+j", "new line"), ("esc", "keep for later"))


class Purpose:
    """What a text is for."""

    session: Session  # a draft is kept for each
    may_be_empty = False
    is_answer = False
    verb = "send"
    opener = "s"  # the key
    variations: Mapping[str, str] = {}  # the keys that change where the text goes, with their meanings

    def heading(self, text: str) -> str:
        raise NotImplementedError

    def vary(self, key: str) -> None:
        """For one of the `variations`."""

    def check(self) -> None:
        """Raises CcmuxError if it could not be sent just now. It runs in a thread."""

    def question(self, text: str) -> str | None:
        """What the user must confirm first."""
        return None

    def send(self, live: Live, text: str) -> Callable[[], object]:
        """Runs in a thread. Returns what to do on the screen afterwards."""
        raise NotImplementedError


class Draft(NamedTuple):
    session: Session
    text: str


class Pad(Protocol):
    """The editor."""

    @property
    def text(self) -> str: ...

    def open(self, text: str) -> None: ...

    def close(self) -> None: ...


class Writer:
    def __init__(self, desk: Desk, pad: Pad) -> None:
        self.purpose: Purpose | None = None  # while the editor is open
        self.drafts: dict[str, Draft] = {}  # by their sessions' keys
        self._orphan: Draft | None = None  # in the editor, though its own session has gone
        self._desk, self._pad = desk, pad
        self._obstacle: str | None = None
        self._checked_at: float | None = None  # None while a check runs
        self._asked: tuple[str, float] | None = None  # the text that awaits its confirmation, and since when

    def open(self, purpose: Purpose) -> None:
        """Even if nothing can be sent: otherwise, what is typed next would count as keys."""
        self.close()
        draft = self.drafts.pop(purpose.session.key, None)
        self._orphan = None if draft else self._take_orphan()
        self.purpose, self._obstacle, self._asked, self._checked_at = purpose, None, None, 0
        self._pad.open(shown.text if (shown := draft or self._orphan) else "")
        self._desk.board.notice = None
        if self._orphan:
            self._desk.warn(f"You wrote this for {self._orphan.session.shown_name}, which has gone")
        self.show_heading()
        self.check()

    def show_heading(self) -> None:
        if purpose := self.purpose:
            board, pairs = self._desk.board, (("enter", purpose.verb), *purpose.variations.items(), *_KEYS)
            heading = Span(clean(purpose.heading(self._pad.text)), "bold")
            board.prompt = [[heading], keys.hints(pairs, board.theme)[:-1]]

    def close(self) -> None:
        if self.purpose:
            owner = self._owner(self.purpose)
            self._shut()
            self.keep(owner, self._pad.text)

    def keep(self, session: Session, text: str) -> None:
        """Before whatever has been written for that session since."""
        if not (text := without_controls(text)).strip():
            return
        if self.purpose and self.purpose.session.key == session.key:
            self._pad.open("\n".join(filter(None, (text, self._pad.text))))
        else:
            later = self.drafts.get(session.key)
            self.drafts[session.key] = Draft(session, f"{text}\n{later.text}" if later else text)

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
        is_confirmed = self._asked and self._asked[0] == text and time.time() - self._asked[1] > READING_TIME
        if (question := self._question(purpose, text)) and not is_confirmed:
            self._asked = text, time.time()
            desk.warn(f"{question}. Enter confirms")
            return
        if self._obstacle:
            desk.warn(f"Not sent: {self._obstacle}")
            return

        def failed(trouble: str) -> None:
            self.keep(purpose.session, text)
            desk.warn(f"{trouble}. Your text is kept: {purpose.opener} opens it")

        self._shut()
        desk.say(f"{purpose.verb.capitalize()}ing…")
        occupied = purpose.session if purpose.is_answer else None
        desk.act(
            lambda live: purpose.send(live, text), lambda afterwards: afterwards(), failed, occupies=occupied
        )

    def _take_orphan(self) -> Draft | None:
        """It could not be reached any more otherwise."""
        listed = {session.key for session in self._desk.live.sessions}
        return next((self.drafts.pop(key) for key in list(self.drafts) if key and key not in listed), None)

    def _owner(self, purpose: Purpose) -> Session:
        """Of the text in the editor. A session of a host's that was out of reach may come back."""
        is_orphan = self._orphan and self._orphan.text in self._pad.text
        return self._orphan.session if self._orphan and is_orphan else purpose.session

    def _question(self, purpose: Purpose, text: str) -> str | None:
        owner = self._owner(purpose)
        mix_up = f"This was written for {owner.shown_name}, and would go to {purpose.session.shown_name}"
        doubts = (mix_up if owner is not purpose.session else None, purpose.question(text))
        return ". ".join(filter(None, doubts))

    def _note(self, purpose: Purpose, obstacle: str | None) -> None:
        if purpose is not self.purpose:
            return
        board, self._checked_at = self._desk.board, time.time()
        if obstacle and (obstacle != self._obstacle or board.notice is None):
            self._desk.warn(f"This cannot be sent now: {obstacle}")
        elif self._obstacle and not obstacle:
            board.notice = None
        self._obstacle = obstacle
        self.show_heading()

    def _shut(self) -> None:
        self.purpose, self._desk.board.prompt, self._desk.board.notice = None, [], None
        self._pad.close()


def _obstacle_to(purpose: Purpose) -> str | None:
    try:
        purpose.check()
    except CcmuxError as error:
        return error.cause
    except Exception as error:
        return in_words(error)
    return None
