"""The state of one transcript: events in, in file order.

Invariants:
- The state depends on the events alone, so the same file always gives the same state.
- A new response ends whatever ran in the foreground before it. Background work outlives turns.
- Only a real response of this chain, or a compaction, changes the context figure.
"""

from collections.abc import Iterable
from enum import Enum, auto

from ccmux.model import Tasks
from ccmux.sources.claude.formats import events as ev
from ccmux.sources.claude.formats.work import OpenWork
from ccmux.times import is_before, plus

_OUT_OF_ORDER = 5.0  # a prompt can be written after its own reply, but only by moments


class Turn(Enum):
    OVER = auto()
    OPEN = auto()
    PROBABLY_OVER = auto()
    INTERRUPTED = auto()
    FAILED = auto()


_TURN_AFTER = {
    ev.Ending.CONTINUES: Turn.OPEN,
    ev.Ending.UNSURE: Turn.PROBABLY_OVER,
    ev.Ending.FINAL: Turn.OVER,
}


class Tracker:
    def __init__(self) -> None:
        self.work = OpenWork()
        self.turn = Turn.OVER
        self.turn_since: float | None = None
        self.first_at: float | None = None
        self.last_at: float | None = None
        self.prompted_at: float | None = None
        self.responded_at: float | None = None
        self.responses = 0
        self.left = False  # the last act was /clear or an exit
        self.command: str | None = None  # the last act, if it was a slash command
        self.session_id: str | None = None
        self.cwd: str | None = None
        self.version: str | None = None
        self.model: str | None = None
        self.requested_model: str | None = None
        self.tokens: int | None = None
        self.todos: Tasks | None = None
        self.custom_name: str | None = None
        self.generated_name: str | None = None
        self._message_id: str | None = None

    @property
    def knows_the_turn(self) -> bool:
        """True once a whole response has been seen, so that nothing earlier bears on the foreground."""
        return self.responses > 1 and self.model is not None

    @property
    def _awaits_first_response(self) -> bool:
        if self.turn is not Turn.OPEN or self.prompted_at is None:
            return False
        return self.responded_at is None or self.responded_at < self.prompted_at

    def apply(self, events: Iterable[ev.Event]) -> None:
        for event in events:
            self.step(event)

    def recall(self, earlier: Iterable[ev.Event]) -> None:
        """Fill in, from events before those applied, the facts whose latest value stands for ever."""
        before = Tracker()
        before.apply(event for event in earlier if isinstance(event, ev.Named | ev.TodosWritten))
        self.todos = self.todos or before.todos
        self.custom_name = self.custom_name or before.custom_name
        self.generated_name = self.generated_name or before.generated_name

    def step(self, event: ev.Event) -> None:
        self.first_at = self.first_at or event.at
        self.last_at = event.at or self.last_at
        match event:
            case ev.Responded():
                self._respond(event)
            case ev.ToolCalled():
                self.work.call_tool(event)
            case ev.CallAnswered() | ev.AgentBackgrounded() | ev.AgentResumed() | ev.CommandBackgrounded():
                self.work.answer(event)
            case ev.RequestSent():
                self.work.send_request(event.at)
            case ev.AgentCalled():
                self.work.call_agent(event)
            case ev.AgentIdentified():
                self.work.identify(event)
            case ev.TasksEnded():
                self.work.end_tasks(event)
            case ev.Prompted():
                self._prompt(event)
            case ev.TurnEnded():
                self.work.count_pending(event.at, event.pending_agents)
                if self.turn in (Turn.OPEN, Turn.PROBABLY_OVER):
                    self._enter(Turn.OVER, event.at)
            case ev.Interrupted():
                self.work.end_foreground(event.at)
                self._enter(Turn.INTERRUPTED, event.at)
            case ev.RequestFailed():
                self.work.end_foreground(event.at)
                self._enter(Turn.FAILED, event.at)
            case ev.CommandRun():
                self.left = self.left or event.name in ("clear", "exit")
                self.command = event.name
            case ev.Left():
                self.left = True
            case ev.CommandFinished() if self._awaits_first_response:
                self._enter(Turn.OVER, event.at)
            case _:
                self._describe(event)

    def _describe(self, event: ev.Event) -> None:
        match event:
            case ev.Compacted():
                self.tokens = event.tokens
            case ev.TodosWritten():
                self.todos = event.tasks
            case ev.Named(by_user=True):
                self.custom_name = event.name
            case ev.Named():
                self.generated_name = event.name
            case ev.Relocated():
                self.cwd = event.cwd
            case ev.Located():
                self.session_id = event.session_id or self.session_id
                self.cwd = event.cwd or self.cwd
                self.version = event.version or self.version

    def _prompt(self, prompt: ev.Prompted) -> None:
        self.prompted_at = prompt.at
        if prompt.by_user:
            self.left, self.command = False, None
        was_written_late = is_before(prompt.at, self.responded_at) and is_before(
            self.responded_at, plus(prompt.at, _OUT_OF_ORDER)
        )
        if not was_written_late:
            self._enter(Turn.OPEN, prompt.at)

    def _respond(self, response: ev.Responded) -> None:
        if response.message_id is None or response.message_id != self._message_id:
            self.responses += 1
            if response.message_id is not None:
                self.work.end_foreground(response.at, spare_early=True)
        self._message_id = response.message_id
        self.responded_at = response.at
        self.left, self.command = False, None
        if response.tokens is not None:
            self.tokens, self.model = response.tokens, response.model
            self.requested_model = response.requested_model
        self._enter(_TURN_AFTER[response.ending], response.at)

    def _enter(self, turn: Turn, at: float | None) -> None:
        # Text in mid-turn looks like an ending until the next block comes; the turn keeps its start.
        seems_to_end = turn is Turn.PROBABLY_OVER
        goes_on = self.turn is Turn.PROBABLY_OVER and turn is Turn.OPEN and at != self.prompted_at
        if turn is not self.turn and not seems_to_end and not goes_on:
            self.turn_since = at
        self.turn = turn
