"""Who ran when in one session. Times are seconds since the epoch, and no end precedes its start."""

from collections.abc import Iterable

from msgspec import Struct
from msgspec.structs import replace

from ccmux.model.session import Agent, Session, State


class Stretch(Struct, gc=False):
    start: float
    end: float

    @property
    def length(self) -> float:
        return self.end - self.start


class Call(Stretch, gc=False):
    name: str
    summary: str | None = None
    failed: bool = False


class Lane(Struct):
    agent: Agent | None  # None for the main agent
    stretches: list[Stretch]  # when it was in a turn
    calls: list[Call]
    depth: int = 0
    waits: list[Stretch] = []  # when, within a turn, it waited for the user; no call runs then

    @property
    def name(self) -> str:
        return self.agent.type if self.agent else "main"

    @property
    def work(self) -> list[Stretch]:
        return without(self.stretches, self.waits) if self.waits else self.stretches

    @property
    def length(self) -> float:
        return total(self.work)


class Timeline(Struct):
    lanes: list[Lane]
    milestones: list[tuple[float, str]]  # "prompt", "compaction" or "failure"
    context: list[tuple[float, int]]  # the main agent's tokens
    skipped_lines: int = 0


def total(stretches: Iterable[Stretch]) -> float:
    return sum(stretch.length for stretch in stretches)


def merged(stretches: list[Stretch], gap: float = 0.0) -> list[Stretch]:
    """In order, with those that overlap, or lie within `gap` of each other, made one."""
    result: list[Stretch] = []
    for stretch in sorted(stretches, key=lambda stretch: stretch.start):
        if not result or stretch.start > result[-1].end + gap:
            result.append(Stretch(stretch.start, stretch.end))
        elif stretch.end > result[-1].end:
            result[-1].end = stretch.end
    return result


def without(stretches: list[Stretch], gaps: list[Stretch]) -> list[Stretch]:
    """In order, what is left of them outside the gaps."""
    if not stretches:
        return []
    ahead = [gap for gap in reversed(merged(gaps)) if gap.length]
    result = []
    for stretch in merged(stretches):
        start = stretch.start
        while ahead and ahead[-1].start < stretch.end:
            gap = ahead[-1]
            if start < gap.start:
                result.append(Stretch(start, gap.start))
            start = max(start, gap.end)
            if gap.end > stretch.end:  # it reaches into the next one too
                break
            ahead.pop()
        if start < stretch.end:
            result.append(Stretch(start, stretch.end))
    return result


def with_open_wait(timeline: Timeline, session: Session, now: float) -> Timeline:
    """Adds the wait that a session is in, which its transcript may lack, if only one lane can be asking."""
    in_turn = [lane for lane in timeline.lanes if any(turn.end >= now for turn in lane.stretches)]
    if session.state is not State.WAITING or session.since is None or len(in_turn) != 1:
        return timeline
    [asker], wait = in_turn, Stretch(min(session.since, now), now)
    calls = [replace(call, end=max(call.start, min(call.end, wait.start))) for call in asker.calls]
    waiting = replace(asker, calls=calls, waits=merged([*asker.waits, wait]))
    return replace(timeline, lanes=[waiting if lane is asker else lane for lane in timeline.lanes])
