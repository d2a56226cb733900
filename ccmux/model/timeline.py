"""Who ran when in one session. Times are seconds since the epoch, and no end precedes its start."""

from msgspec import Struct

from ccmux.model.session import Agent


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
    stretches: list[Stretch]  # when it was at work
    calls: list[Call]
    depth: int = 0

    @property
    def name(self) -> str:
        return self.agent.type if self.agent else "main"

    @property
    def length(self) -> float:
        return sum(stretch.length for stretch in self.stretches)


class Timeline(Struct):
    lanes: list[Lane]
    milestones: list[tuple[float, str]]  # "prompt", "compaction" or "failure"
    context: list[tuple[float, int]]  # the main agent's tokens
    skipped_lines: int = 0


def merged(stretches: list[Stretch], gap: float = 0.0) -> list[Stretch]:
    """In order, with those that overlap, or lie within `gap` of each other, made one."""
    result: list[Stretch] = []
    for stretch in sorted(stretches, key=lambda stretch: stretch.start):
        if result and stretch.start <= result[-1].end + gap:
            result[-1].end = max(result[-1].end, stretch.end)
        else:
            result.append(Stretch(stretch.start, stretch.end))
    return result
