"""Reading a whole rollout, and those of its subagents, into a Timeline."""

import math
import os
from collections.abc import Callable
from contextlib import suppress

from ccmux.errors import CcmuxError
from ccmux.model.timeline import Call, Lane, Stretch, Timeline
from ccmux.sources.codex.files import Part, earlier_parts, origin_of, rollouts_in
from ccmux.sources.codex.formats import calls
from ccmux.sources.codex.formats.paths import created, home_of
from ccmux.sources.codex.formats.records import ROLLBACK, message_in
from ccmux.sources.codex.formats.state import agent_of
from ccmux.sources.codex.formats.thread import Thread, Turn, families
from ccmux.system.tail import Tail

_CLOCK_SLACK = 60.0
_OUTLIVES = 3600.0  # a subagent may start others after the main thread's last record


class TimelineReader:
    def __init__(self, path: str, *, growing: bool = False) -> None:
        self._growing = growing
        self._main = LaneReader(os.path.abspath(path))
        self._agents: dict[str, LaneReader] = {}

    def size(self) -> int:
        own = os.path.getsize(self._main.path) if os.path.isfile(self._main.path) else 0
        return own + sum(part.end or 0 for part in self._main.earlier)

    def read(
        self, now: float | None = None, on_progress: Callable[[int], object] = lambda _: None
    ) -> Timeline:
        main = self._main
        main.read(on_progress, growing=self._growing)
        lanes, root_id = [main.lane(now)], main.thread.origin.id if main.thread.origin else None
        depths = {root_id: 0}
        for key, path in subagent_rollouts(main).items():
            reader = self._agents.setdefault(key, LaneReader(path))
            with suppress(CcmuxError):
                reader.read(on_progress, growing=self._growing)
                lane = reader.lane(now)
                lane.agent = agent_of(key, reader.thread, root_id)
                lane.depth = depths[key] = depths.get(lane.agent.parent, 0) + 1
                lanes.append(lane)
        return Timeline(lanes, main.milestones, main.context, main.thread.skipped)


class LaneReader:
    def __init__(self, path: str) -> None:
        self.path = path
        self.thread = Thread()
        self.earlier: list[Part] = []  # the earliest first
        with suppress(OSError):  # `read` says why
            self.thread.origin, self.earlier = origin_of(path), list(earlier_parts(path))[::-1]
        self._unread = list(self.earlier)
        self.milestones: list[tuple[float, str]] = []
        self.context: list[tuple[float, int]] = []
        self._tail = Tail(path)
        self._turns: list[Stretch] = []
        self._calls: list[Call] = []
        self._rewound: list[tuple[float, float]] = []  # from the end of a kept part to the next record
        self._kept_until: float | None = None
        self._open: dict[str | None, list[Call]] = {}

    def read(self, on_progress: Callable[[int], object], *, growing: bool) -> None:
        while self._unread:
            self._read_earlier(self._unread.pop(0), on_progress)
        for lines in self._tail.to_the_end(growing=growing):
            self._take(lines)
            on_progress(len(lines))
        if self.thread.origin is None:
            raise CcmuxError(f"{self.path} is not a Codex rollout: it has no session_meta line in UTF-8")

    def lane(self, now: float | None) -> Lane:
        if now and self.thread.turn is Turn.OPEN:
            self._extend(now)
        work = [call for call in self._calls if call.name != calls.QUESTION]
        waits = [Stretch(call.start, call.end) for call in self._calls if call.name == calls.QUESTION]
        return Lane(None, self._turns, work, waits=waits)

    def may_have_started(self, moment: float) -> bool:
        """A subagent that was made then. One that a rewind has cut off is its no more."""
        began = self._turns[0].start - _CLOCK_SLACK if self._turns else math.inf
        is_cut_off = any(left < moment < right for left, right in self._rewound)
        return began < moment < (self.thread.last_at or 0) + _OUTLIVES and not is_cut_off

    def _read_earlier(self, part: Part, on_progress: Callable[[int], object]) -> None:
        left = part.end or 0
        for lines in Tail(part.path).to_the_end(growing=False):
            self._take(lines[:left])
            on_progress(min(len(lines), left))
            if (left := left - len(lines)) <= 0:
                break
        self.thread.end_earlier_part()
        self._kept_until = self.thread.last_at

    def _take(self, lines: bytes) -> None:
        for record in self.thread.follow(lines):
            payload, at, thread = record.payload, record.at, self.thread
            if at is None:
                continue
            if self._kept_until:
                self._rewound.append((self._kept_until, at))
                self._kept_until = None
            if payload.type == ROLLBACK:
                self._roll_back(payload.num_turns, at)
            elif payload.type == "task_started":
                self._turns.append(Stretch(at, at))
                self._open = {}
            elif thread.turn is Turn.OPEN or thread.turn_since == at:
                self._extend(at)
            if payload.type in calls.STARTS:
                tools = thread.calls.get(payload.call_id or "", ())
                self._open[payload.call_id] = [Call(at, at, tool.name, tool.summary) for tool in tools]
                self._calls += self._open[payload.call_id]
            elif payload.type in calls.ENDS:
                self._open.pop(payload.call_id, None)
            elif payload.type == "token_count" and thread.context:
                self.context.append((at, thread.context.tokens))
            elif payload.type == "task_complete" and payload.error:
                self.milestones.append((at, "failure"))
            elif record.type == "compacted":
                self.milestones.append((at, "compaction"))
            elif (said := message_in(record)) and said.is_prompt:
                self.milestones.append((at, "prompt"))

    def _roll_back(self, prompts: int, at: float) -> None:
        prompted = [moment for moment, kind in self.milestones if kind == "prompt"]
        if prompts <= 0 or not prompted:
            return
        first = prompted[-prompts:][0]
        cut = next((turn.start for turn in self._turns if turn.start <= first <= turn.end), first)
        self._turns = [turn for turn in self._turns if turn.start < cut]
        self._calls = [call for call in self._calls if call.start < cut]
        self.milestones = [milestone for milestone in self.milestones if milestone[0] < cut]
        self.context = [figure for figure in self.context if figure[0] < cut]
        self._rewound.append((cut, at))

    def _extend(self, until: float) -> None:
        for stretch in (*self._turns[-1:], *(call for group in self._open.values() for call in group)):
            stretch.end = max(until, stretch.start)


def subagent_rollouts(main: LaneReader) -> dict[str, str]:
    """The rollouts of its subagents, which are among those made in its lifetime."""
    origin = main.thread.origin
    if not (origin and origin.id):
        return {}
    threads, paths = {origin.id: main.thread}, rollouts_in(home_of(main.path))
    for key, path in paths.items():
        if key != origin.id and main.may_have_started(created(key)):
            with suppress(OSError):
                threads[key] = Thread(origin_of(path))
    family = families(threads).get(origin.id, {})
    return {key: paths[key] for key, member in family.items() if not member.is_side_chat}
