"""Who ran when: events in, a Timeline out. The tracker decides what has ended; this notes when."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, get_args

from msgspec.structs import replace

from ccmux.model.session import Agent, family_order
from ccmux.model.timeline import Call, Lane, Stretch, Timeline, merged, without
from ccmux.model.times import is_before, latest, plus
from ccmux.sources.claude.formats.activity import AgentFiles, describe, join_launches
from ccmux.sources.claude.formats.transcript import events as ev
from ccmux.sources.claude.formats.transcript.tracker import Tracker, Turn
from ccmux.sources.claude.formats.transcript.work import Answer, Launch
from ccmux.sources.claude.formats.waits import Waits

_STEP_BACK = 30.0  # records are out of order by less than this; more means that the clock was changed
_EXPANSION = 1.0  # a command's own text follows it within this long
_WORK = {ev.Prompted, ev.RequestSent, ev.Responded, ev.RequestFailed, ev.Interrupted}
_WORK |= {ev.ToolCalled, ev.AgentCalled, *get_args(Answer)}
_OPEN = Turn.OPEN  # Python 3.11 is slow to look up an enum's member


class LaneRecorder:
    """Takes in the events of one transcript."""

    def __init__(self) -> None:
        self.tracker = Tracker()
        self.turns: list[Stretch] = []
        self.calls: dict[str, Call] = {}
        self.launches: dict[str, Launch] = {}
        self.runs: dict[str, list[Stretch]] = {}  # of each launch; a resumed agent has several
        self.milestones: list[tuple[float, str]] = []
        self.context: list[tuple[float, int]] = []
        self._waits = Waits()
        self._open_calls: set[str] = set()
        self._open_runs: set[str] = set()
        self._early_answers: dict[str, Answer] = {}
        self._worked_at = math.inf  # so the first work begins a turn
        self._in_turn = False
        self._command_at: float | None = None  # of a slash command that may yet start a turn

    def apply(self, events: Iterable[ev.Event]) -> None:
        step, work = self.tracker.step, self.tracker.work
        for event in events:
            step(event)
            at, kind = event.at, type(event)
            if at is None or kind is ev.Located:
                continue
            if kind in _WORK or (kind is ev.TurnEnded and self._in_turn):
                self._follow_turn(at, kind is ev.Prompted)
            if note := _NOTES.get(kind):
                note(self, event, at)
            if self._open_calls and not self._open_calls.issubset(work.calls):
                self._end_unanswered()
            if work.running or self._open_runs or kind is ev.AgentCalled:
                self._follow_runs(event, at)

    def lane(self, agent: Agent | None, until: float | None) -> Lane:
        """Work that is still open is drawn up to `until`."""
        calls, turns = dict(self.calls), list(self.turns)
        if until is not None:
            for key in self._open_calls:
                calls[key] = replace(calls[key], end=max(calls[key].end, until))
            if self.tracker.turn is Turn.OPEN and turns and turns[-1].end < until:
                turns.append(Stretch(turns[-1].end, until))
        waits, trimmed = self._waits.split(calls)
        in_order = sorted(trimmed, key=lambda call: call.start)
        # A dialog opens only once the calls before it have ended.
        blocking = (key for key, launch in self.launches.items() if not launch.background)
        running = [*in_order, *(run for key in blocking for run in self.runs_of(key, until))]
        return Lane(agent, merged([*turns, *waits, *in_order]), in_order, waits=without(waits, running))

    def runs_of(self, call_id: str, until: float | None) -> list[Stretch]:
        runs = self.runs.get(call_id, [])
        if call_id in self._open_runs and until is not None:
            runs = [*runs, Stretch(runs[-1].start, until)]
        return merged(runs)

    def _follow_turn(self, at: float, is_prompt: bool) -> None:
        gap = at - self._worked_at
        # A turn that was never seen to end must not swallow the pause.
        is_new = (is_prompt and gap > _STEP_BACK) if self._in_turn else (is_prompt or gap > _STEP_BACK)
        if is_new or gap < -_STEP_BACK:
            self.turns.append(Stretch(at, at))
        turn = self.turns[-1]
        if at > turn.end:
            turn.end = at
        elif at < turn.start:
            turn.start = at
        self._worked_at = at
        self._in_turn = self.tracker.turn is _OPEN

    def _note_call(self, event: ev.ToolCalled, at: float) -> None:
        call = self.calls.setdefault(event.call_id, Call(at, at, event.name, event.summary))
        if event.early:  # the time spent waiting for approval is not the tool's
            call.start, call.end = at, max(call.end, at)
        if answer := self._early_answers.pop(event.call_id, None):
            self._answer(call, answer)
        if event.call_id in self.tracker.work.calls:
            self._open_calls.add(event.call_id)
        self._waits.note_call(event, at)

    def _note_answer(self, event: Answer, _: float) -> None:
        self._open_calls.discard(event.call_id)
        if call := self.calls.get(event.call_id):
            self._answer(call, event)
        else:
            self._early_answers[event.call_id] = event

    def _note_decision(self, event: ev.UserDecided, _: float) -> None:
        self._waits.note_decision(event)

    def _end_unanswered(self) -> None:
        for key in self._open_calls.difference(self.tracker.work.calls):
            self._open_calls.remove(key)
            self.calls[key].end = self._end_of_turn_with(self.calls[key].start)

    def _answer(self, call: Call, answer: Answer) -> None:
        call.end = answer.at if answer.at and answer.at > call.start else call.start
        call.failed = isinstance(answer, ev.CallAnswered) and answer.failed

    def _end_of_turn_with(self, start: float) -> float:
        """Where work is left without an answer, it lasted no longer than its turn did."""
        return next((turn.end for turn in reversed(self.turns) if turn.start <= start <= turn.end), start)

    def _follow_runs(self, event: ev.Event, at: float) -> None:
        work = self.tracker.work
        if isinstance(event, ev.AgentCalled) and event.call_id in work.finished:  # its end came first
            self.launches[event.call_id] = work.finished[event.call_id]
            self.runs.setdefault(event.call_id, [Stretch(at, max(at, work.ends.get(event.call_id) or at))])
        if work.running.keys() == self._open_runs:
            return
        for key in work.running.keys() - self._open_runs:
            self.launches[key] = launch = work.running[key]
            start = launch.started or at
            self.runs.setdefault(key, []).append(Stretch(start, start))
        for key in self._open_runs - work.running.keys():
            run = self.runs[key][-1]
            run.end = max(run.start, work.ends.get(key) or self._end_of_turn_with(run.start))
        self._open_runs = set(work.running)

    def _note_response(self, event: ev.Responded, at: float) -> None:
        self._note_tokens(event.tokens, at)
        if self._command_at is not None:
            self._count_command()

    def _note_compaction(self, event: ev.Compacted, at: float) -> None:
        self._note_tokens(event.tokens, at)
        self.milestones.append((at, "compaction"))

    def _note_tokens(self, tokens: int | None, at: float) -> None:
        if tokens and (not self.context or self.context[-1][1] != tokens):
            self.context.append((at, tokens))

    def _note_failure(self, _: ev.RequestFailed, at: float) -> None:
        self.milestones.append((at, "failure"))
        self._count_command()

    def _note_ends(self, event: ev.TasksEnded, at: float) -> None:
        if event.failed and event.carrier is not ev.Carrier.DELIVERED:  # a delivery repeats the notice
            self.milestones.append((at, "failure"))

    def _note_command(self, _: ev.CommandRun, at: float) -> None:
        self._command_at = at

    def _count_command(self) -> None:
        """A slash command is a prompt if the model is the next to act."""
        if self._command_at is not None:
            self.milestones.append((self._command_at, "prompt"))
            self._command_at = None

    def _note_prompt(self, event: ev.Prompted | ev.Steered, at: float) -> None:
        if isinstance(event, ev.Steered) or event.origin is ev.Origin.USER:
            self.milestones.append((at, "prompt"))
            self._command_at = None
        elif is_before(plus(self._command_at, _EXPANSION), at):
            self._command_at = None  # something other than the command woke the model


_NOTES: dict[type, Callable[[LaneRecorder, Any, float], None]] = {
    ev.Responded: LaneRecorder._note_response,
    ev.ToolCalled: LaneRecorder._note_call,
    **dict.fromkeys(get_args(Answer), LaneRecorder._note_answer),
    ev.UserDecided: LaneRecorder._note_decision,
    ev.Compacted: LaneRecorder._note_compaction,
    ev.RequestFailed: LaneRecorder._note_failure,
    ev.TasksEnded: LaneRecorder._note_ends,
    ev.CommandRun: LaneRecorder._note_command,
    ev.Prompted: LaneRecorder._note_prompt,
    ev.Steered: LaneRecorder._note_prompt,
}


def assemble(
    main: LaneRecorder, files: Mapping[str, AgentFiles], agents: Mapping[str, LaneRecorder], now: float | None
) -> Timeline:
    """`now` is for a session that is at work; otherwise open work ends with the last record."""
    until = latest(now, main.tracker.last_at, *(recorder.tracker.last_at for recorder in agents.values()))
    joined = join_launches(main.launches, files)
    lanes = []
    for agent_id, agent_files in files.items():
        launch = joined.get(agent_id)
        if agent_files.meta is None and launch is None:  # 2.0 also writes files for its warm-up agents
            continue
        runs = main.runs_of(launch.call_id, until) if launch else []
        has_ended = agent_files.says_ended or agent_id in main.tracker.work.ends
        is_running = now is not None and not has_ended
        drawn_until = runs[-1].end if runs else until if is_running else None
        lane = agents.get(agent_id, LaneRecorder()).lane(describe(agent_files, launch), drawn_until)
        lane.stretches = merged([*lane.stretches, *runs])
        lanes.append(lane)
    taken = {launch.call_id for launch in joined.values()}
    for key, launch in main.launches.items():
        if key not in taken:
            agent = Agent(launch.agent_id or key, launch.type, launch.description)
            lanes.append(Lane(agent, main.runs_of(key, until), []))
    lanes = sorted((lane for lane in lanes if lane.stretches), key=lambda lane: lane.stretches[0].start)
    own = main.lane(None, until if now else main.tracker.last_at)
    return Timeline([own, *_nested(lanes)], sorted(main.milestones), sorted(main.context))


def _nested(lanes: list[Lane]) -> Iterator[Lane]:
    agents = [lane.agent for lane in lanes if lane.agent]
    by_id = {lane.agent.id: lane for lane in lanes if lane.agent}
    for agent, depth in family_order(agents):
        by_id[agent.id].depth = depth + 1
        yield by_id[agent.id]
