"""Who ran when: events in, a Timeline out. The tracker decides what has ended; this notes when."""

from collections.abc import Iterable, Iterator, Mapping
from typing import get_args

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
_ABOUT_WAITS = (ev.ToolCalled, ev.UserDecided)
_NOTED = {ev.Responded, ev.Compacted, ev.Prompted, ev.RequestFailed, ev.TasksEnded, ev.Steered, ev.CommandRun}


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
        self._worked_at: float | None = None
        self._in_turn = False
        self._command_at: float | None = None  # of a slash command that may yet start a turn

    def apply(self, events: Iterable[ev.Event]) -> None:
        work = self.tracker.work
        for event in events:
            self.tracker.step(event)
            at, kind = event.at, type(event)
            if at is None or kind is ev.Located:
                continue
            if kind in _WORK or (kind is ev.TurnEnded and self._in_turn):
                self._follow_turn(at, is_prompt=kind is ev.Prompted)
            self._follow_calls(event, at)
            if isinstance(event, _ABOUT_WAITS):
                self._waits.note(event, at)
            if work.running or self._open_runs or kind is ev.AgentCalled:
                self._follow_runs(event, at)
            if kind in _NOTED:
                self._note(event, at)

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

    def _starts_turn(self, at: float, *, is_prompt: bool) -> bool:
        if self._worked_at is None:
            return True
        gap = at - self._worked_at
        if gap < -_STEP_BACK:  # the clock was set back
            return True
        after_pause = gap > _STEP_BACK
        if self._in_turn:  # a turn that was never seen to end must not swallow the pause
            return is_prompt and after_pause
        return is_prompt or after_pause

    def _follow_turn(self, at: float, *, is_prompt: bool) -> None:
        if self._starts_turn(at, is_prompt=is_prompt):
            self.turns.append(Stretch(at, at))
        turn = self.turns[-1]
        if at > turn.end:
            turn.end = at
        elif at < turn.start:
            turn.start = at
        self._worked_at = at
        self._in_turn = self.tracker.turn is Turn.OPEN

    def _follow_calls(self, event: ev.Event, at: float) -> None:
        if isinstance(event, ev.ToolCalled):
            call = self.calls.setdefault(event.call_id, Call(at, at, event.name, event.summary))
            if event.early:  # the time spent waiting for approval is not the tool's
                call.start, call.end = at, max(call.end, at)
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
        call.end = max(answer.at or call.start, call.start)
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

    def _note(self, event: ev.Event, at: float) -> None:
        if isinstance(event, (ev.Responded, ev.Compacted)) and event.tokens:
            if not self.context or self.context[-1][1] != event.tokens:
                self.context.append((at, event.tokens))
        elif _is_new_failure(event):
            self.milestones.append((at, "failure"))
        if isinstance(event, ev.Compacted):
            self.milestones.append((at, "compaction"))
        self._note_prompts(event, at)

    def _note_prompts(self, event: ev.Event, at: float) -> None:
        """A slash command is a prompt if the model is the next to act."""
        is_users_prompt = isinstance(event, ev.Prompted) and event.origin is ev.Origin.USER
        if isinstance(event, ev.CommandRun):
            self._command_at = at
        elif isinstance(event, ev.Responded | ev.RequestFailed) and self._command_at is not None:
            self.milestones.append((self._command_at, "prompt"))
            self._command_at = None
        elif is_users_prompt or isinstance(event, ev.Steered):
            self.milestones.append((at, "prompt"))
            self._command_at = None
        elif isinstance(event, ev.Prompted) and is_before(plus(self._command_at, _EXPANSION), at):
            self._command_at = None  # something other than the command woke the model


def _is_new_failure(event: ev.Event) -> bool:
    if isinstance(event, ev.TasksEnded):
        return event.failed and event.carrier is not ev.Carrier.DELIVERED  # a delivery repeats the notice
    return isinstance(event, ev.RequestFailed)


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
