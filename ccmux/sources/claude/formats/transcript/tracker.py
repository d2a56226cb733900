"""The state of one transcript: events in, in file order.

Invariants:
- The state depends on the events alone, so the same file always gives the same state.
- A new response ends whatever ran in the foreground before it. Background work outlives turns.
- `answered_at` is set only by a record that ends a turn with an answer, and cleared by any sign of more.
- Only a real response of this chain, or a compaction, gives the context figure. A rewind voids it.
"""

from collections.abc import Iterable
from enum import Enum, auto

from ccmux.model.messages import EXCERPT, is_written_late
from ccmux.model.session import Tasks
from ccmux.model.times import is_before, is_since, latest, plus
from ccmux.sources.claude.formats.transcript import events as ev
from ccmux.sources.claude.formats.transcript.upcoming import Queue, Schedules
from ccmux.sources.claude.formats.transcript.work import Answer, OpenWork

_FIRING = 5.0  # the most seconds from a schedule's record to its prompt
_NOTING = 1.0  # the most from a command's output to the note that it leaves for the model
_LASTING = (ev.Named, ev.TodosWritten, ev.PullRequestOpened, ev.MessageWritten)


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
_GOING_ON = Turn.OPEN, ev.Ending.CONTINUES


class Tracker:
    def __init__(self) -> None:
        self.work = OpenWork()
        self.queue = Queue()
        self.schedules = Schedules()
        self.teammates: dict[str, bool] = {}  # those in panes of their own: whether each is at work
        self.turn = Turn.OVER
        self.turn_since: float | None = None
        self.first_at: float | None = None
        self.last_at: float | None = None
        self.newest_at: float | None = None  # a call that was held back is written after newer records
        self.prompted_at: float | None = None
        self.asked_at: float | None = None  # the last prompt that was the user's
        self.responded_at: float | None = None
        self.answered_at: float | None = None
        self.is_recurring = False  # a schedule or a Monitor has woken it since the user last spoke
        self.failure: ev.RequestFailed | None = None
        self.continues_after_limit: bool | None = None
        self.retries = 0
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
        self.branch: str | None = None
        self.pull_request: str | None = None
        self.prompt: str | None = None
        self.reply: str | None = None  # to that prompt
        self.prompt_taken_at: float | None = None  # when a prompt of the user's was last taken or queued
        self._replied_at: float | None = None
        self._message_id: str | None = None
        self._is_request_open = False
        self._fired_at: float | None = None
        self._command_ended_at: float | None = None
        self._has_note = False  # a command has left one, and no request has followed

    @property
    def knows_the_turn(self) -> bool:
        """True once a whole response has been seen: nothing before it can still run in the foreground."""
        return self.responses > 1 and self.model is not None

    @property
    def _awaits_first_response(self) -> bool:
        return self.turn is Turn.OPEN and not is_since(self.responded_at, self.prompted_at)

    def apply(self, events: Iterable[ev.Event]) -> None:
        for event in events:
            self.step(event)

    def fill_in_from(self, earlier: Iterable[ev.Event]) -> None:
        """Fill in the facts that never expire, such as names, from events older than those applied."""
        before = Tracker()
        before.apply(event for event in earlier if isinstance(event, _LASTING))
        self.todos = self.todos or before.todos
        self.pull_request = self.pull_request or before.pull_request
        if self.prompt is None:
            self.prompt, self.reply = before.prompt, self.reply or before.reply
        self.custom_name = self.custom_name or before.custom_name
        self.generated_name = self.generated_name or before.generated_name

    def step(self, event: ev.Event) -> None:
        if at := event.at:
            self.first_at, self.last_at = self.first_at or at, at
            if self.newest_at is None or self.newest_at < at:
                self.newest_at = at
        # Nearly all are of these kinds, and a `match` takes far longer to tell.
        if type(event) is ev.Responded:
            self._respond(event)
        elif type(event) is ev.ToolCalled:
            self.work.call_tool(event)
        elif type(event) is ev.MessageWritten:
            self._note_message(event)
        elif type(event) is ev.Prompted:
            self._prompt(event)
        elif isinstance(event, Answer):
            self.work.answer(event)
            self._is_request_open = False
        else:
            self._note_turn(event)

    def _note_turn(self, event: ev.Event) -> None:
        match event:
            case ev.RequestSent():
                self._request(event)
            case ev.AgentCalled():
                self.work.call_agent(event)
            case ev.AgentIdentified():
                self.work.identify(event)
            case ev.TasksEnded():
                self.work.end_tasks(event)
            case ev.TurnEnded():
                self._end_turn(event)
            case ev.AgentsPaused():
                self.work.pause_agents(event)
            case ev.AgentsStopped():
                self.answered_at = None
            case ev.Interrupted():
                self.work.end_foreground(event.at)
                self._enter(Turn.INTERRUPTED, event.at)
            case ev.RequestFailed():
                self.work.end_foreground(event.at)
                self.failure, self.continues_after_limit = event, None
                self._enter(Turn.FAILED, event.at)
            case ev.CommandRun():
                self.left = self.left or event.name in ("clear", "exit")
                self.command, self.queue.taken_at = event.name, None
                self.is_recurring = self._has_just_fired(event.at)
            case ev.Left():
                self.left = True
            case ev.CommandFinished():
                self._command_ended_at = event.at
                if self._awaits_first_response:
                    self._enter(Turn.OVER, event.at)
            case _:
                self._note_upcoming(event)

    def _note_upcoming(self, event: ev.Event) -> None:
        match event:
            case ev.Queued():
                self.queue.add(event)
                if event.is_notice:
                    self.answered_at = None
                else:
                    self.prompt_taken_at = event.at
            case ev.Unqueued():
                self.queue.remove(event)
            case ev.Steered():
                self.is_recurring = False
            case ev.Scheduled():
                self.schedules.add(event)
            case ev.Unscheduled():
                self.schedules.remove(event.task_id)
            case ev.ScheduleFired():
                self.schedules.fire(event)
                self.is_recurring, self._fired_at = True, event.at
            case ev.ContinuingSet():
                self.continues_after_limit = event.will_continue
            case ev.Retrying():
                self.retries = event.attempt
            case ev.TeammateSeen():
                if event.is_new or event.name in self.teammates:
                    self.teammates[event.name] = event.is_active
            case _:
                self._note_details(event)

    def _note_details(self, event: ev.Event) -> None:
        match event:
            case ev.PullRequestOpened():
                self.pull_request = event.url
            case ev.Compacted():
                self.tokens = event.tokens
            case ev.Rewound():
                self.tokens = None
            case ev.TodosWritten():
                self.todos = event.tasks
            case ev.Named(by_user=True):
                self.custom_name = event.name
            case ev.Named():
                self.generated_name = event.name
            case ev.Relocated():
                self._move_to(event.cwd)
            case ev.Located():
                self.session_id = event.session_id or self.session_id
                self._move_to(event.cwd or self.cwd)
                self.version = event.version or self.version
                branch = event.branch or self.branch
                self.branch = None if branch == "HEAD" else branch  # detached, or outside a repository

    def _note_message(self, message: ev.MessageWritten) -> None:
        if not message.is_prompt:
            self.reply, self._replied_at = message.text[-EXCERPT:], message.at
            return
        self.prompt = message.text[:EXCERPT]
        self.prompt_taken_at = latest(self.prompt_taken_at, message.at)
        if not is_written_late(message.at, self._replied_at):
            self.reply = None

    def _move_to(self, cwd: str | None) -> None:
        if cwd != self.cwd:
            self.cwd, self.branch = cwd, None

    def _prompt(self, prompt: ev.Prompted) -> None:
        self.prompted_at = prompt.at
        self.queue.taken_at, self.retries, self._is_request_open = None, 0, False
        has_just_fired = self._has_just_fired(prompt.at)
        if prompt.origin is ev.Origin.USER:
            self.left, self.command, self.asked_at = False, None, prompt.at
            self.is_recurring = has_just_fired
        elif prompt.origin is ev.Origin.REPEATER:
            self.is_recurring = True
        # On 2.1.358, /rename and /context leave a note that the model reads only with the next prompt.
        follows_command = is_before(prompt.at, plus(self._command_ended_at, _NOTING))
        self._has_note = follows_command and prompt.origin is ev.Origin.OTHER and prompt.digest is not None
        if not (self._has_note or is_written_late(prompt.at, self.responded_at)):
            self._enter(Turn.OPEN, prompt.at)

    def _has_just_fired(self, at: float | None) -> bool:
        """Some versions write a scheduled prompt like the user's: it is the first one after the firing."""
        fired_at, self._fired_at = self._fired_at, None
        return is_before(at, plus(fired_at, _FIRING))

    def _request(self, request: ev.RequestSent) -> None:
        is_retry = self._is_request_open if request.is_retry is None else request.is_retry
        self.retries = self.retries + 1 if is_retry else 0
        self._is_request_open = True
        self.work.send_request(request.at)
        if self._has_note:
            self._has_note = False
            self._enter(Turn.OPEN, request.at)

    def _end_turn(self, end: ev.TurnEnded) -> None:
        self.work.count_pending(end.at, end.pending_agents)
        has_answer = self.turn is Turn.OPEN and not self._awaits_first_response  # a call can end the turn
        if self.turn in (Turn.OPEN, Turn.PROBABLY_OVER):
            self.queue.drop_older(self.turn_since)
            self._enter(Turn.OVER, end.at)
        if end.pending_agents:  # their ends will start another turn
            self.answered_at = None
        elif has_answer:
            self.answered_at = self.responded_at

    def _respond(self, response: ev.Responded) -> None:
        if response.message_id is None or response.message_id != self._message_id:
            self.responses += 1
            if response.message_id is not None:
                self.work.end_foreground(response.at, keep_early=True)
        self._message_id = response.message_id
        self.responded_at = response.at
        self.left, self.command, self._has_note = False, None, False
        if response.tokens is not None:
            self.tokens, self.model = response.tokens, response.model
            self.requested_model = response.requested_model
        if not is_before(response.at, self.work.requested_at):  # it may be written after the next request
            self.retries, self._is_request_open = 0, False
        if (self.turn, response.ending) == _GOING_ON:
            return
        self._enter(_TURN_AFTER[response.ending], response.at)
        if response.ending is not ev.Ending.CONTINUES and response.model != "<synthetic>":
            self.answered_at = response.at

    def _enter(self, turn: Turn, at: float | None) -> None:
        # Text in mid-turn looks like an ending until the next block comes; the turn keeps its start.
        seems_to_end = turn is Turn.PROBABLY_OVER
        goes_on = self.turn is Turn.PROBABLY_OVER and turn is Turn.OPEN and at != self.prompted_at
        if turn is not self.turn and not seems_to_end and not goes_on:
            self.turn_since = at
        if turn not in (Turn.OVER, Turn.PROBABLY_OVER):
            self.answered_at = None
        self.turn = turn
