"""Reading a whole rollout, and those of its subagents, into a Timeline."""

import os
from collections.abc import Callable
from contextlib import suppress

from ccmux.errors import CcmuxError
from ccmux.model.timeline import Call, Lane, Stretch, Timeline
from ccmux.sources.codex.formats import calls
from ccmux.sources.codex.formats.matching import created
from ccmux.sources.codex.formats.records import message_in
from ccmux.sources.codex.formats.state import agent_of
from ccmux.sources.codex.formats.thread import Thread, Turn, families
from ccmux.sources.codex.home import home_of, rollouts_in
from ccmux.sources.codex.rollout import end_of
from ccmux.system.tail import Tail


class TimelineReader:
    def __init__(self, path: str, *, growing: bool = False) -> None:
        self._growing = growing
        self._main = LaneReader(os.path.abspath(path))
        self._agents: dict[str, LaneReader] = {}

    def size(self) -> int:
        return os.path.getsize(self._main.path) if os.path.isfile(self._main.path) else 0

    def read(
        self, now: float | None = None, on_progress: Callable[[int], object] = lambda _: None
    ) -> Timeline:
        main = self._main
        main.read(on_progress, growing=self._growing)
        lanes, root_id = [main.lane(now)], main.thread.meta.id if main.thread.meta else None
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
        self.milestones: list[tuple[float, str]] = []
        self.context: list[tuple[float, int]] = []
        self._tail = Tail(path)
        self._turns: list[Stretch] = []
        self._calls: list[Call] = []
        self._open: dict[str | None, list[Call]] = {}

    def read(self, on_progress: Callable[[int], object], *, growing: bool) -> None:
        for lines in self._tail.to_the_end(growing=growing):
            self._take(lines)
            on_progress(len(lines))
        if self.thread.meta is None:
            raise CcmuxError(f"{self.path} is not a Codex rollout: it has no session_meta line in UTF-8")

    def lane(self, now: float | None) -> Lane:
        if now and self.thread.turn is Turn.OPEN:
            self._extend(now)
        return Lane(None, self._turns, self._calls)

    def _take(self, lines: bytes) -> None:
        for record in self.thread.follow(lines):
            payload, at, thread = record.payload, record.at, self.thread
            if at is None:
                continue
            if payload.type == "task_started":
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

    def _extend(self, until: float) -> None:
        for stretch in (*self._turns[-1:], *(call for group in self._open.values() for call in group)):
            stretch.end = max(until, stretch.start)


def subagent_rollouts(main: LaneReader) -> dict[str, str]:
    """The rollouts of its subagents, which are among those made in its lifetime."""
    thread = main.thread
    if not (thread.meta and thread.meta.id and thread.created and thread.last_at):
        return {}
    every = rollouts_in(home_of(main.path)).items()
    paths = {key: path for key, path in every if thread.created - 60 < created(key) < thread.last_at + 3600}
    threads = {thread.meta.id: thread}
    for key, path in paths.items():
        with suppress(OSError):
            threads.setdefault(key, end_of(path, 1))
    return {key: paths[key] for key in families(threads).get(thread.meta.id, ())}
