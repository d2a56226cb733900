"""What each waiting session asks. Its call may not be on disk yet, so its screen is read once."""

import time
from collections.abc import Callable, Mapping, Sequence

from ccmux.model.program import Program
from ccmux.model.session import Session, State
from ccmux.system.loop import Alarm, Loop
from ccmux.tmux.capture import capture
from ccmux.tmux.server import Server

_LOOKS = (0.1, 0.6, 2.0)  # the pauses before them


class Asks:
    def __init__(
        self, server: Server, loop: Loop, programs: Mapping[str, Program], on_change: Callable[[], object]
    ) -> None:
        self.texts: dict[str, str] = {}  # by key
        self._server, self._programs, self._on_change = server, programs, on_change
        self._waiting: dict[str, Session] = {}
        self._due: dict[str, list[float]] = {}
        self._alarm = Alarm(loop, self._look)

    def follow(self, sessions: Sequence[Session]) -> None:
        before = self._waiting
        self._waiting = {
            one.key: one for one in sessions if one.state is State.WAITING and one.pane and one.is_local
        }
        same = {
            key
            for key, one in self._waiting.items()
            if key in before and _request(one) == _request(before[key])
        }
        self.texts = {key: text for key, text in self.texts.items() if key in self._waiting}
        self._due = {key: due for key, due in self._due.items() if key in same}
        for key in self._waiting.keys() - same:
            self._due[key] = [time.monotonic() + pause for pause in _LOOKS]
            self._alarm.set(_LOOKS[0])

    def _look(self) -> None:
        for key in [key for key, due in self._due.items() if due[0] <= time.monotonic()]:
            session = self._waiting[key]
            read, screen = (
                self._programs[session.program].read_dialog,
                capture(self._server, session.pane or ""),
            )
            if gist := read(screen, ()).gist if read and screen else "":
                self.texts[key] = gist
                self._on_change()
            del self._due[key][0]
            if gist or not self._due[key]:
                del self._due[key]
        if self._due:
            self._alarm.set(min(due[0] for due in self._due.values()) - time.monotonic())


def _request(session: Session) -> object:
    """In a queue of dialogs, only the end of the oldest call tells that the next has come."""
    oldest = min(session.tools, key=lambda tool: tool.started or 0, default=None)
    return session.event_at, session.request_stamp, oldest
