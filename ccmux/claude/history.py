"""A session's past: events in, a Timeline out. The tracker decides what has ended; this notes when."""

from collections.abc import Iterable, Iterator, Mapping
from typing import get_args

from ccmux.claude import events as ev
from ccmux.claude.activity import AgentFiles, describe, join_launches
from ccmux.claude.tracker import Tracker, Turn
from ccmux.claude.work import Answer, Launch
from ccmux.model import Agent, family_order
from ccmux.timeline import Call, Lane, Stretch, Timeline, merged

_STEP_BACK = 30.0  # records are out of order by less than this; more is the clock's doing
_WORK = {ev.Prompted, ev.RequestSent, ev.Responded, ev.RequestFailed, ev.Interrupted}
_WORK |= {ev.ToolCalled, ev.AgentCalled, *get_args(Answer)}
_NOTED = {ev.Responded, ev.Compacted, ev.Prompted, ev.RequestFailed, ev.TasksEnded}


class History:
    """Of one transcript."""

    def __init__(self) -> None:
        self.tracker = Tracker()
        self.turns: list[Stretch] = []
        self.calls: dict[str, Call] = {}
        self.launches: dict[str, Launch] = {}
        self.runs: dict[str, list[Stretch]] = {}  # of each launch; a resumed agent has several
        self.marks: list[tuple[float, str]] = []
        self.context: list[tuple[float, int]] = []
        self._open_calls: set[str] = set()
        self._open_runs: set[str] = set()
        self._early_answers: dict[str, Answer] = {}
        self._worked_at = 0.0
        self._in_turn = False

    def apply(self, events: Iterable[ev.Event]) -> None:
        work = self.tracker.work
        for event in events:
            self.tracker.step(event)
            if event.at and (kind := type(event)) is not ev.Located:
                if kind in _WORK or (kind is ev.TurnEnded and self._in_turn):
                    self._follow_turn(event)
                self._follow_calls(event)
                if work.running or self._open_runs or kind is ev.AgentCalled:
                    self._follow_runs(event)
                if kind in _NOTED:
                    self._note(event)

    def lane(self, agent: Agent | None, until: float) -> Lane:
        """Work that is still open is drawn up to `until`."""
        calls = [
            Call(call.start, max(call.end, until), call.name, call.summary)
            if key in self._open_calls
            else call
            for key, call in self.calls.items()
        ]
        still_open = (
            [Stretch(self.turns[-1].end, until)] if self.tracker.turn is Turn.OPEN and self.turns else []
        )
        stretches = [*self.turns, *calls, *(one for one in still_open if one.length > 0)]
        return Lane(agent, merged(stretches), sorted(calls, key=lambda call: call.start))

    def runs_of(self, call_id: str, until: float) -> list[Stretch]:
        runs = self.runs.get(call_id, [])
        return merged([*runs, Stretch(runs[-1].start, until)] if call_id in self._open_runs else runs)

    def _follow_turn(self, event: ev.Event) -> None:
        at, is_prompt = event.at, isinstance(event, ev.Prompted)
        # A turn that was never seen to end must not swallow the pause before the next.
        begins = (is_prompt and at > self._worked_at + _STEP_BACK) or at < self._worked_at - _STEP_BACK
        if (
            begins
            or not self.turns
            or (not self._in_turn and (is_prompt or at > self._worked_at + _STEP_BACK))
        ):
            self.turns.append(Stretch(at, at))
        turn = self.turns[-1]
        if at > turn.end:
            turn.end = at
        elif at < turn.start:
            turn.start = at
        self._worked_at = at
        self._in_turn = self.tracker.turn is Turn.OPEN

    def _follow_calls(self, event: ev.Event) -> None:
        if isinstance(event, ev.ToolCalled):
            call = self.calls.setdefault(event.call_id, Call(event.at, event.at, event.name, event.summary))
            if event.early:  # the time spent waiting for approval is not the tool's
                call.start, call.end = event.at, max(call.end, event.at)
            if answer := self._early_answers.pop(event.call_id, None):
                self._answer(call, answer)
            if event.call_id in self.tracker.work.calls:
                self._open_calls.add(event.call_id)
        elif isinstance(event, Answer):
            self._open_calls.discard(event.call_id)
            if event.call_id in self.calls:
                self._answer(self.calls[event.call_id], event)
            else:
                self._early_answers[event.call_id] = event
        if self._open_calls:
            for key in self._open_calls.difference(self.tracker.work.calls):
                self._open_calls.remove(key)
                self.calls[key].end = self._end_of_turn_with(self.calls[key].start)

    def _answer(self, call: Call, answer: Answer) -> None:
        call.end = max(answer.at, call.start)
        call.failed = isinstance(answer, ev.CallAnswered) and answer.failed

    def _end_of_turn_with(self, start: float) -> float:
        """Where work is left without an answer, it lasted no longer than its turn did."""
        return next((turn.end for turn in reversed(self.turns) if turn.start <= start <= turn.end), start)

    def _follow_runs(self, event: ev.Event) -> None:
        work = self.tracker.work
        if isinstance(event, ev.AgentCalled) and event.call_id in work.finished:  # its end came first
            self.launches[event.call_id] = work.finished[event.call_id]
            self.runs.setdefault(
                event.call_id, [Stretch(event.at, max(event.at, work.ends.get(event.call_id, 0)))]
            )
        if work.running.keys() == self._open_runs:
            return
        for key in work.running.keys() - self._open_runs:
            self.launches[key] = launch = work.running[key]
            start = launch.started or event.at
            self.runs.setdefault(key, []).append(Stretch(start, start))
        for key in self._open_runs - work.running.keys():
            run = self.runs[key][-1]
            run.end = max(run.start, work.ends.get(key) or self._end_of_turn_with(run.start))
        self._open_runs = set(work.running)

    def _note(self, event: ev.Event) -> None:
        if isinstance(event, (ev.Responded, ev.Compacted)) and event.tokens:
            if not self.context or self.context[-1][1] != event.tokens:
                self.context.append((event.at, event.tokens))
        elif isinstance(event, ev.Prompted) and event.by_user:
            self.marks.append((event.at, "prompt"))
        elif isinstance(event, ev.RequestFailed) or (isinstance(event, ev.TasksEnded) and event.failed):
            is_repeat = isinstance(event, ev.TasksEnded) and event.carrier is ev.Carrier.DELIVERED
            self.marks += [] if is_repeat else [(event.at, "failure")]
        if isinstance(event, ev.Compacted):
            self.marks.append((event.at, "compaction"))


def assemble(
    main: History, files: Mapping[str, AgentFiles], agents: Mapping[str, History], now: float | None
) -> Timeline:
    """`now` is for a session that is at work; otherwise open work ends with the last record."""
    until = max([now or 0, main.tracker.last_at, *(history.tracker.last_at for history in agents.values())])
    joined = join_launches(main.launches, files)
    lanes = []
    for agent_id, one in files.items():
        launch, history = joined.get(agent_id), agents.get(agent_id) or History()
        if one.meta or launch:  # 2.0 also writes files for warm-up agents that nobody called
            runs = main.runs_of(launch.call_id, until) if launch else []
            is_open = now and not one.says_ended and agent_id not in main.tracker.work.ends
            ended = runs[-1].end if runs else until if is_open else 0
            lane = history.lane(describe(one, launch), ended)
            lane.stretches = merged([*lane.stretches, *runs])
            lanes.append(lane)
    taken = {launch.call_id for launch in joined.values()}
    for key, launch in main.launches.items():
        if key not in taken:
            agent = Agent(launch.agent_id or key, launch.type, launch.description)
            lanes.append(Lane(agent, main.runs_of(key, until), []))
    lanes = sorted((lane for lane in lanes if lane.stretches), key=lambda lane: lane.stretches[0].start)
    own = main.lane(None, until if now else main.tracker.last_at)
    return Timeline([own, *_nested(lanes)], sorted(main.marks), sorted(main.context))


def _nested(lanes: list[Lane]) -> Iterator[Lane]:
    agents = [lane.agent for lane in lanes if lane.agent]
    by_id = {lane.agent.id: lane for lane in lanes if lane.agent}
    for agent, depth in family_order(agents):
        by_id[agent.id].depth = depth + 1
        yield by_id[agent.id]
