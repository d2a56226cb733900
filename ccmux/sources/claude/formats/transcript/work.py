"""The work that one transcript has open: tool calls, subagents and background commands.

Invariants:
- Everything is matched by id, whatever comes between a start and its end.
- An end may be written before its start, so ends are remembered: that work never runs.
- Memory is bounded. Old ends are forgotten, and `forgotten_until` says up to when.
"""

from typing import TypeVar

from msgspec import Struct
from msgspec.structs import replace

from ccmux.model.session import Tool
from ccmux.model.times import is_before, latest
from ccmux.sources.claude.formats.transcript import events as ev
from ccmux.sources.claude.formats.transcript.calls import DEFAULT_AGENT_TYPE

T = TypeVar("T")
Answer = ev.CallAnswered | ev.AgentBackgrounded | ev.AgentResumed | ev.CommandBackgrounded

_MOST_OPEN = 1024
_MOST_ENDED = 128


class Launch(Struct, gc=False):
    """An Agent call, and what became of it."""

    call_id: str
    type: str
    started: float | None
    description: str | None = None
    digest: int | None = None
    agent_id: str | None = None
    background: bool = False
    resumed: bool = False


class OpenWork:
    def __init__(self) -> None:
        self.calls: dict[str, ev.ToolCalled] = {}
        self.running: dict[str, Launch] = {}  # by the id of the call that launched it
        self.finished: dict[str, Launch] = {}
        self.paused: dict[str, float | None] = {}  # agents that wait for their own commands: since when
        self.commands: dict[str, Tool] = {}  # by task id
        self.ends: dict[str, float | None] = {}  # agent, task, run or call id: when it ended
        self.forgotten_until: float | None = None
        self.requested_at: float | None = None
        self._answers: dict[str, Answer] = {}
        self._undelivered: dict[str, int] = {}
        self._runs: dict[str, str] = {}
        self._has_seen_count = False

    def was_answered(self, call_id: str) -> bool:
        return call_id in self._answers

    def call_tool(self, call: ev.ToolCalled) -> None:
        if known := self.calls.get(call.call_id):
            # `call-started` comes after approval, so it knows best when the tool began to run.
            at = call.at if call.early else known.at
            early = call.early and known.early
            has_started = call.has_started or known.has_started
            self.calls[call.call_id] = replace(call, at=at, early=early, has_started=has_started)
        elif call.call_id not in self._answers and not is_before(call.at, self.requested_at):
            _remember(self.calls, call.call_id, call)

    def call_agent(self, call: ev.AgentCalled) -> None:
        if call.call_id in self.running or call.call_id in self.finished:
            return
        launch = Launch(call.call_id, call.agent_type, call.at, call.description, call.digest)
        _remember(self.running, call.call_id, launch)
        if answer := self._answers.get(call.call_id):
            self.answer(answer)
        elif call.call_id in self.ends:
            self._finish(launch, self.ends[call.call_id])

    def identify(self, link: ev.AgentIdentified) -> None:
        if launch := self.running.get(link.call_id):
            launch.agent_id = link.agent_id

    def answer(self, answer: Answer) -> None:
        call = self.calls.pop(answer.call_id, None)
        _remember(self._answers, answer.call_id, answer, _MOST_ENDED)
        if isinstance(answer, ev.CallAnswered):
            if launch := self.running.get(answer.call_id) or self.finished.get(answer.call_id):
                launch.agent_id = answer.agent_id or launch.agent_id
                self._finish(launch, answer.at)
            elif answer.agent_id:
                self._note_end(answer.agent_id, answer.at)
        elif isinstance(answer, ev.AgentBackgrounded):
            self._background(answer)
        elif isinstance(answer, ev.AgentResumed):
            self._resume(answer)
        elif answer.task_id not in self.ends:
            name = answer.name or (call.name if call else "MCP")
            command = Tool(name, None, call.summary if call else None, answer.at)
            _remember(self.commands, answer.task_id, command)
            if answer.run_id:
                _remember(self._runs, answer.task_id, answer.run_id)

    def end_tasks(self, notice: ev.TasksEnded) -> None:
        ids = notice.task_ids or ((notice.call_id,) if notice.call_id else ())
        ended = [task_id for task_id in ids if self._is_first_report(task_id, notice.carrier)]
        if ended and notice.call_id:
            ended.append(notice.call_id)
        for task_id in ended:
            self._note_end(task_id, notice.at)
            self.commands.pop(task_id, None)
            if run_id := self._runs.pop(task_id, None):
                self._note_end(run_id, notice.at)
        for launch in list(self.running.values()):
            if launch.agent_id in ended or launch.call_id in ended:
                self._finish(launch, notice.at)

    def pause_agents(self, notice: ev.AgentsPaused) -> None:
        for agent_id in notice.agent_ids:
            if self._is_first_report(agent_id, notice.carrier):
                _remember(self.paused, agent_id, notice.at)

    def send_request(self, at: float | None) -> None:
        """The model is asked again only when its calls are over, even if their results are held back."""
        self.requested_at = at
        for call in [call for call in self.calls.values() if is_before(call.at, at)]:
            self.answer(ev.CallAnswered(at, call.call_id))

    def end_foreground(self, at: float | None, *, keep_early: bool = False) -> None:
        if self.calls:
            self.calls = {key: call for key, call in self.calls.items() if keep_early and call.early}
        if self.running:
            for launch in [launch for launch in self.running.values() if not launch.background]:
                self._finish(launch, at, certain=False)

    def count_pending(self, at: float | None, count: int | None) -> None:
        """A count of zero is never written: once counts have been seen, its absence means zero.

        Paused agents are not counted.
        """
        if count is not None:
            self._has_seen_count = True
        if self._has_seen_count and not count:
            for launch in [launch for launch in self.running.values() if launch.agent_id not in self.paused]:
                self._finish(launch, at)

    def _is_first_report(self, task_id: str, carrier: ev.Carrier) -> bool:
        """False for the delivery of a notice already seen: its agent may have been resumed since."""
        waiting = self._undelivered.pop(task_id, 0)
        if carrier is ev.Carrier.DELIVERED and waiting:
            if waiting > 1:
                self._undelivered[task_id] = waiting - 1
            return False
        if carrier is ev.Carrier.QUEUED:
            waiting += 1
        if waiting:
            _remember(self._undelivered, task_id, waiting, _MOST_ENDED)
        return True

    def _background(self, receipt: ev.AgentBackgrounded) -> None:
        launch = self.finished.pop(receipt.call_id, None) or self.running.get(receipt.call_id)
        if launch is None:
            return
        launch.agent_id, launch.background = receipt.agent_id, True
        self.running[launch.call_id] = launch
        for key in (receipt.agent_id, receipt.call_id):
            if key in self.ends:
                self._finish(launch, self.ends[key])
                break

    def _resume(self, receipt: ev.AgentResumed) -> None:
        if receipt.call_id in self.ends:
            return
        known = (*self.running.values(), *self.finished.values())
        launch = next((launch for launch in known if launch.agent_id == receipt.agent_id), None)
        launch = launch or Launch(receipt.call_id, DEFAULT_AGENT_TYPE, None, agent_id=receipt.agent_id)
        launch.started, launch.background, launch.resumed = receipt.at, True, True
        for key in (launch.call_id, receipt.agent_id):
            self.ends.pop(key, None)
        self.finished.pop(launch.call_id, None)
        _remember(self.running, launch.call_id, launch)

    def _finish(self, launch: Launch, at: float | None, *, certain: bool = True) -> None:
        """An end that is only inferred stays out of `ends`, so that a late launch receipt can undo it."""
        self.running.pop(launch.call_id, None)
        _remember(self.finished, launch.call_id, launch, _MOST_ENDED)
        if certain:
            self._note_end(launch.call_id, at)
            if launch.agent_id:
                self._note_end(launch.agent_id, at)

    def _note_end(self, key: str, at: float | None) -> None:
        self.paused.pop(key, None)
        self.ends.pop(key, None)
        if (forgotten := _remember(self.ends, key, at, 2 * _MOST_ENDED)) is not None:
            self.forgotten_until = latest(self.forgotten_until, forgotten)


def _remember(memory: dict[str, T], key: str, value: T, limit: int = _MOST_OPEN) -> T | None:
    """Store a value. Past the limit, drop the oldest and return it."""
    memory[key] = value
    return memory.pop(next(iter(memory))) if len(memory) > limit else None
