"""How a conversation's last turn stands, by its rows alone. After a kill, they say that it goes on."""

import re
from collections.abc import Sequence
from enum import Enum, auto

from msgspec import Struct

from ccmux.model.messages import EXCERPT
from ccmux.model.session import Tasks
from ccmux.model.times import is_before, latest
from ccmux.sources.opencode.formats.rows import MessageRow, Part, SessionRow

_REFUSED = re.compile(r"The user (rejected permission to use this specific tool call\.$|dismissed)")
_GOES_ON = ("tool-calls", "unknown")


class Turn(Enum):
    NONE = auto()
    RESPONDING = auto()
    BETWEEN = auto()  # a response is due
    FINISHED = auto()
    STOPPED = auto()  # by a refusal, or it was only a shell command
    INTERRUPTED = auto()
    FAILED = auto()


OPEN = (Turn.RESPONDING, Turn.BETWEEN)


class Conversation(Struct, frozen=True, kw_only=True):
    row: SessionRow
    turn: Turn = Turn.NONE
    asked: MessageRow | None = None  # the last prompt
    response: MessageRow | None = None  # the last one
    counted: MessageRow | None = None  # the last one that has its tokens
    has_output: bool = False  # the last response
    calls: tuple[Part, ...] = ()  # those that run
    children: "tuple[Conversation, ...]" = ()  # of the subagents that run
    prompt: str | None = None
    reply: str | None = None
    tasks: Tasks | None = None

    @property
    def prompted_at(self) -> float | None:
        return self.asked.created if self.asked else None

    @property
    def last_at(self) -> float | None:
        return latest(
            self.prompted_at, *((self.response.created, self.response.completed) if self.response else ())
        )

    @property
    def error(self) -> str | None:
        error = self.response.error if self.response and self.turn is Turn.FAILED else None
        return (error.data.message or error.name)[:EXCERPT] if error else None

    @property
    def family(self) -> "list[Conversation]":
        return [self, *(member for child in self.children for member in child.family)]


def turn_of(asked: MessageRow | None, response: MessageRow | None, parts: Sequence[Part]) -> Turn:
    """`parts` are the response's."""
    if response is None:
        return Turn.BETWEEN if asked else Turn.NONE
    is_answered = asked is None or not is_before(response.created, asked.created)
    if response.completed is None:
        return Turn.RESPONDING
    is_refused = any(_REFUSED.match(part.state.error or "") for part in parts)
    # A queued prompt stays unanswered after a turn that was cut short.
    if (
        asked
        and not is_answered
        and not ((response.error or is_refused) and is_before(asked.created, response.completed))
    ):
        return Turn.BETWEEN
    if response.error:
        return Turn.INTERRUPTED if response.was_interrupted else Turn.FAILED
    if is_refused or response.finish is None:
        return Turn.STOPPED
    return Turn.BETWEEN if response.finish in _GOES_ON else Turn.FINISHED
