"""The state of one thread: its rollout's lines in, in order."""

from collections.abc import Iterator, Mapping
from enum import Enum, auto

from ccmux.model.messages import EXCERPT
from ccmux.model.session import Context, Tasks, Tool
from ccmux.sources.codex.formats import calls
from ccmux.sources.codex.formats.records import Payload, Record, message_in, records

_MOST_COMMANDS = 64


class Turn(Enum):
    NONE = auto()
    OPEN = auto()
    COMPLETE = auto()
    INTERRUPTED = auto()
    FAILED = auto()


class Thread:
    def __init__(self) -> None:
        self.meta: Payload | None = None
        self.created: float | None = None
        self.turn = Turn.NONE
        self.turn_since: float | None = None
        self.last_at: float | None = None
        self.chosen_at: float | None = None  # when a user last made it, returned to it or prompted it
        self.prompt_taken_at: float | None = None
        self.command_ended_at: float | None = None
        self.has_replied = False  # in this turn
        self.has_plan = False  # this turn has proposed one
        self.calls: dict[str, list[Tool]] = {}
        self.commands: dict[str, Tool] = {}  # left running, by process id
        self.error: str | None = None
        self.model: str | None = None
        self.tasks: Tasks | None = None
        self.prompt: str | None = None
        self.reply: str | None = None
        self.skipped = 0
        self._tokens: int | None = None
        self._context_window: int | None = None

    @property
    def context(self) -> Context | None:
        tokens, limit = self._tokens or 0, self._context_window or 0
        if not (0 < tokens < 2**53 and 0 < limit < 2**53):
            return None
        return Context(tokens, limit, min(round(100 * tokens / limit), 100), False)

    def apply(self, lines: bytes) -> None:
        for _ in self.follow(lines):
            pass

    def follow(self, lines: bytes) -> Iterator[Record]:
        """Applies each of the thread's own records, and then yields it."""
        for record in records(lines):
            if record is None:
                self.skipped += 1
            elif record.type == "session_meta" and self.meta is None:
                self.meta, self.created, self.chosen_at = record.payload, record.at, record.at
            elif not self._is_inherited(record):
                self.last_at = record.at or self.last_at
                self._step(record.payload, record.at)
                self._note_details(record)
                yield record

    def _is_inherited(self, record: Record) -> bool:
        """A subagent's file begins with a copy of its parent's history."""
        start = self.meta.subagent_history_start_ordinal if self.meta else None
        return start is not None and record.ordinal is not None and record.ordinal < start

    def _step(self, payload: Payload, at: float | None) -> None:
        if payload.type == "task_started":
            self._enter(Turn.OPEN, at)
            self.has_replied = self.has_plan = False
            self.chosen_at = at
        elif payload.type == "task_complete":
            self._enter(Turn.FAILED if payload.error else Turn.COMPLETE, at)
            self.error = (payload.error.message or "")[:EXCERPT] or None if payload.error else None
        elif payload.type == "turn_aborted":
            self._enter(Turn.INTERRUPTED, at)
        elif payload.type == "thread_settings_applied":
            self.chosen_at = at
        elif payload.type in calls.STARTS and payload.call_id:
            if self.turn is Turn.NONE:  # it began before the part that was read
                self._enter(Turn.OPEN, at)
            self.calls[payload.call_id] = tools = calls.tools_of(payload, at)
            if any(tool.name == "update_plan" for tool in tools):
                self.tasks = calls.plan_of(payload) or self.tasks
        elif payload.type in calls.ENDS:
            answered = self.calls.pop(payload.call_id or "", ())
            started = [tool for tool in answered if tool.name == "exec_command"]
            if started and (process := calls.running_process(payload)):
                self.commands = dict([*self.commands.items(), (process, started[0])][-_MOST_COMMANDS:])
        elif payload.item and payload.item.type == "CommandExecution":
            self.commands.pop(str(payload.item.process_id), None)
            self.command_ended_at = at
        elif payload.item and payload.item.type == "Plan":
            self.has_plan = True

    def _note_details(self, record: Record) -> None:
        payload, info = record.payload, record.payload.info
        usage = payload.usage or (info.last_token_usage if info else None)
        self._tokens = (usage.total_tokens if usage else None) or self._tokens
        self._context_window = (info or payload).model_context_window or self._context_window
        if record.type in ("turn_context", "token_usage_record") and payload.model:
            self.model = payload.model[:EXCERPT]
        if (message := message_in(record)) and message.is_prompt:
            self.prompt, self.reply, self.prompt_taken_at = message.text[:EXCERPT], None, message.at
        elif message:
            self.reply, self.has_replied = message.text[-EXCERPT:], True

    def _enter(self, turn: Turn, at: float | None) -> None:
        self.turn, self.turn_since, self.calls, self.error = turn, at, {}, None


def families(threads: Mapping[str, Thread]) -> dict[str, dict[str, Thread]]:
    """Each main thread, with its subagents."""
    metas = {key: thread.meta for key, thread in sorted(threads.items()) if thread.meta}
    found: dict[str, dict[str, Thread]] = {
        key: {} for key, meta in metas.items() if not meta.parent_thread_id
    }
    roots = {key: key for key in found}
    for key, meta in metas.items():  # ids sort by time, so a parent comes before its child
        if meta.parent_thread_id and (
            root := roots.get(meta.parent_thread_id) or roots.get(meta.session_id or "")
        ):
            roots[key], found[root][key] = root, threads[key]
    return found
