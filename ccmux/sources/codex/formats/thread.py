"""The state of one thread: its rollout's lines in, in order."""

from collections import deque
from collections.abc import Iterator, Mapping
from enum import Enum, auto
from typing import NamedTuple

from ccmux.model.limits import Reading, with_reading
from ccmux.model.messages import EXCERPT
from ccmux.model.session import Context, Tasks, Tool
from ccmux.model.times import is_before, plus
from ccmux.sources.codex.formats import calls
from ccmux.sources.codex.formats.origin import Origin, read_origin
from ccmux.sources.codex.formats.records import (
    ROLLBACK,
    Payload,
    Record,
    goal_in,
    message_in,
    readings_in,
    records,
)

_MOST_COMMANDS = 64
_MOST_EXCHANGES = 8
_FIXED_PROMPT = 12_000  # tokens that Codex leaves out of both the use and the window
_GOAL_PAUSE = 2.0  # a goal's next turn usually begins within 50 ms
_START_GRAIN = 1.5  # of a process


class Turn(Enum):
    NONE = auto()
    OPEN = auto()
    COMPLETE = auto()
    INTERRUPTED = auto()
    FAILED = auto()


class Command(NamedTuple):
    """One that its call has left running."""

    tool: Tool
    left_at: float | None

    def may_have_begun(self, moment: float) -> bool:
        is_early = is_before(moment + _START_GRAIN, self.tool.started)
        return not is_early and not is_before(self.left_at, moment - _START_GRAIN)


class Thread:
    def __init__(self, origin: Origin | None = None) -> None:
        self.origin = origin
        self.turn = Turn.NONE
        self.turn_since: float | None = None
        self.turns = 0  # at least so many have begun
        self.work_since: float | None = None  # the start of the last turn, or of a goal's first
        self.last_at: float | None = None
        self._chosen_at: float | None = None
        self.prompt_taken_at: float | None = None
        self.command_ended_at: float | None = None
        self.has_replied = False  # in this turn
        self.has_plan = False  # this turn has proposed one
        self.calls: dict[str, list[Tool]] = {}
        self.escalations: set[str] = set()  # the open calls that ask to leave the sandbox
        self.commands: dict[str, Command] = {}  # by process id
        self.records_ends = False  # of failed turns, and of commands that nobody polls; 0.142.2 does not
        self.error: str | None = None
        self.model: str | None = None
        self.tasks: Tasks | None = None
        self.prompt: str | None = None
        self.reply: str | None = None
        self.skipped = 0
        self.readings: tuple[Reading, ...] = ()
        self._exchanges: deque[tuple[str | None, str | None]] = deque(maxlen=_MOST_EXCHANGES)  # earlier ones
        self._cwd: str | None = None
        self._has_goal = False
        self._is_goal_new = False  # set since the last turn began; older versions name no trigger
        self._polls: dict[str, str | None] = {}  # by call: the process
        self._tokens: int | None = None
        self._context_window: int | None = None

    @property
    def cwd(self) -> str | None:
        return self._cwd or (self.origin.cwd if self.origin else None)

    @property
    def is_side_chat(self) -> bool:
        return self.origin is not None and self.origin.side_chat_of is not None

    @property
    def chosen_at(self) -> float | None:
        """When a user last made it, returned to it or prompted it."""
        return self._chosen_at or (self.origin.created if self.origin else None)

    @property
    def goes_on_until(self) -> float | None:
        """Under a goal, Codex begins the next turn by itself. No record says that it will not."""
        has_ended = self.turn in (Turn.COMPLETE, Turn.FAILED)
        return plus(self.turn_since, _GOAL_PAUSE) if self._has_goal and has_ended else None

    @property
    def context(self) -> Context | None:
        tokens, limit = self._tokens or 0, self._context_window or 0
        if not (0 < tokens < 2**53 and _FIXED_PROMPT < limit < 2**53):
            return None
        left = min(max(limit - tokens, 0) / (limit - _FIXED_PROMPT), 1)
        return Context(tokens, limit, 100 - int(100 * left + 0.5), False)

    def end_earlier_part(self) -> None:
        """What was applied so far came before a rewind or a fork. It was said, but none of it goes on."""
        self._enter(Turn.NONE, None)
        self.has_replied = self.has_plan = self._has_goal = self._is_goal_new = False
        self.commands = {}
        self._chosen_at = self._cwd = self.work_since = None

    def apply(self, lines: bytes) -> None:
        for _ in self.follow(lines):
            pass

    def follow(self, lines: bytes) -> Iterator[Record]:
        """Applies each of the thread's own records, and then yields it."""
        if self.origin is None:
            self.origin = read_origin(lines.lstrip().partition(b"\n")[0])
        for record in records(lines):
            if record is None:
                self.skipped += 1
            elif record.type != "session_meta" and not self._is_inherited(record):
                self.last_at = record.at or self.last_at
                self._step(record.payload, record.at)
                self._note_details(record)
                yield record

    def _is_inherited(self, record: Record) -> bool:
        return is_before(record.ordinal, self.origin.first_own_ordinal if self.origin else None)

    def _step(self, payload: Payload, at: float | None) -> None:
        if payload.type == "task_started":
            self._start_turn(payload, at)
        elif payload.type == "task_complete":
            self._enter(Turn.FAILED if payload.error else Turn.COMPLETE, at)
            self.error = (payload.error.message or "")[:EXCERPT] or None if payload.error else None
            if payload.last_agent_message is None and not self.records_ends:  # 0.142.2 records no failure
                self.has_replied = False
        elif payload.type == "turn_aborted":
            self._enter(Turn.INTERRUPTED, at)
        elif payload.type == ROLLBACK:
            self._roll_back(payload.num_turns, at)
        elif payload.type == "thread_settings_applied":
            self._chosen_at = at
        elif payload.goal:
            self._has_goal = self._is_goal_new = payload.goal.status == "active"
        elif payload.type in calls.STARTS and payload.call_id:
            self._start_call(payload.call_id, payload, at)
        elif payload.type in calls.ENDS and payload.call_id:
            self._end_call(payload.call_id, payload, at)
        elif payload.type == "exec_command_end" or (payload.item and payload.item.type == "CommandExecution"):
            self.commands.pop(str((payload.item or payload).process_id), None)
            self.command_ended_at = at
        elif payload.item and payload.item.type == "Plan":
            self.has_plan = True

    def _start_turn(self, payload: Payload, at: float | None) -> None:
        goes_on = is_before(at, self.goes_on_until)
        is_for_goal = payload.turn_attribution is not None and payload.turn_attribution.turn_trigger == "goal"
        self._has_goal, self._is_goal_new = is_for_goal or goes_on or self._is_goal_new, False
        self.work_since = (self.work_since if goes_on else None) or at
        self._enter(Turn.OPEN, at)
        self.has_replied = self.has_plan = False
        self._chosen_at = at
        self.turns += 1

    def _roll_back(self, prompts: int, at: float | None) -> None:
        for _ in range(min(prompts, _MOST_EXCHANGES + 1)):
            self.prompt, self.reply = self._exchanges.pop() if self._exchanges else (None, None)
        self._enter(Turn.NONE, at)
        self.has_replied = self.has_plan = False

    def _start_call(self, key: str, call: Payload, at: float | None) -> None:
        if self.turn is Turn.NONE:  # it began before the part that was read
            self._enter(Turn.OPEN, at)
        self.calls[key] = tools = calls.tools_of(call, at)
        names = {tool.name for tool in tools}
        if "update_plan" in names:
            self.tasks = calls.plan_of(call) or self.tasks
        if "write_stdin" in names:
            self._polls[key] = calls.polled_process(call)
        if "exec_command" in names and calls.may_need_approval(call):
            self.escalations.add(key)

    def _end_call(self, key: str, result: Payload, at: float | None) -> None:
        self.escalations.discard(key)
        started = [tool for tool in self.calls.pop(key, ()) if tool.name == "exec_command"]
        if (polled := self._polls.pop(key, None)) and not started and calls.has_exited(result):
            self.commands.pop(polled, None)
        if started and (process := calls.running_process(result)):
            commands = [*self.commands.items(), (process, Command(started[0], at))]
            self.commands = dict(commands[-_MOST_COMMANDS:])

    def _note_details(self, record: Record) -> None:
        payload, info = record.payload, record.payload.info
        usage = payload.usage or (info.last_token_usage if info else None)
        self._tokens = (usage.total_tokens if usage else None) or self._tokens
        self._context_window = (info or payload).model_context_window or self._context_window
        if record.type in ("turn_context", "token_usage_record") and payload.model:
            self.model = payload.model[:EXCERPT]
        if settings := payload if record.type == "turn_context" else payload.thread_settings:
            self._cwd = settings.cwd or self._cwd
        self.records_ends = record.ordinal is not None
        for reading in readings_in(record) if payload.rate_limits else ():
            self.readings = with_reading(self.readings, reading)
        if (goal := goal_in(record)) and self.turn is not Turn.OPEN:
            self.prompt, self.reply = goal[:EXCERPT], None
        elif (message := message_in(record)) and message.is_prompt:
            self._exchanges.append((self.prompt, self.reply))
            self.prompt, self.reply, self.prompt_taken_at = message.text[:EXCERPT], None, message.at
        elif message:
            self.reply, self.has_replied = message.text[-EXCERPT:], True

    def _enter(self, turn: Turn, at: float | None) -> None:
        self.turn, self.turn_since, self.error = turn, at, None
        self.calls, self._polls, self.escalations = {}, {}, set()


def families(threads: Mapping[str, Thread]) -> dict[str, dict[str, Thread]]:
    """Each main thread, with its subagents and its side chats."""
    found: dict[str, dict[str, Thread]] = {}
    roots: dict[str | None, str] = {}
    for key, thread in sorted(threads.items()):  # ids sort by time, so a parent comes before its child
        if (origin := thread.origin) is None:
            continue
        above = (origin.parent_id, origin.main_id) if origin.role else (origin.side_chat_of,)
        if root := next(filter(None, map(roots.get, above)), None):
            roots[key], found[root][key] = root, thread
        elif not origin.role:
            roots[key], found[key] = key, {}
    return found
