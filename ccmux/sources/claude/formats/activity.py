"""Which agents and tools run now: the main transcript, joined with the files of its subagents.

An agent runs if a call or a `.meta.json` file says that it began, nothing says that it has ended,
and it has been alive since the cutoff. A parent runs while its child does.
"""

import math
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from msgspec import Struct

from ccmux.model.session import Agent, Tool
from ccmux.model.times import is_before, is_since, latest, plus
from ccmux.sources.claude.formats.sidecars import AgentMeta
from ccmux.sources.claude.formats.transcript.tracker import Tracker, Turn
from ccmux.sources.claude.formats.transcript.work import Launch

_UNKNOWN_TYPE = "agent"
_FLUSH = 2.0  # an agent's last records reach its file this long after its end, at most


class AgentFiles(Struct, frozen=True):
    """What is on disk for one subagent."""

    id: str
    meta: AgentMeta | None
    alive_at: float  # the last change to either file
    started: float | None = None
    digest: int | None = None  # of its first prompt
    workflow: str | None = None
    journalled: bool = False  # its Workflow has recorded its result

    @property
    def parent(self) -> str | None:
        return self.meta.parent_agent_id if self.meta else None

    @property
    def is_teammate(self) -> bool:
        return self.meta is not None and self.meta.task_kind == "in_process_teammate"

    @property
    def says_ended(self) -> bool:
        return self.journalled or bool(self.meta and (self.meta.finished or self.meta.stopped_by_user))


class _End(NamedTuple):
    at: float | None


class Family:
    """One session's agents.

    Work that began before `cutoff` cannot still be running. `main` has not been read before `unread_until`.
    """

    def __init__(
        self,
        main: Tracker,
        files: Mapping[str, AgentFiles],
        cutoff: float | None,
        unread_until: float | None,
        paused_before_clear: Iterable[str] = (),
    ) -> None:
        self.paused = {*main.work.paused, *paused_before_clear}
        self._main = main
        self._cutoff = cutoff
        self._ends_known_since = latest(unread_until, plus(main.work.forgotten_until, _FLUSH))
        self._unread_until = unread_until
        self._files = files
        self._launches = join_launches(main.work.finished | main.work.running, files) if files else {}

    def worth_reading(self) -> set[str]:
        """The agents whose own transcripts `running` needs."""
        return self._with_parents(files.id for files in self._files.values() if self._may_run(files))

    def has_doubt(self) -> bool:
        """Whether only the unread part of `main` can say if one of them still runs."""
        unread = (files for files in self._files.values() if is_before(files.alive_at, self._unread_until))
        return any(not (files.says_ended or is_before(files.alive_at, self._cutoff)) for files in unread)

    def running(self, trackers: Mapping[str, Tracker]) -> list[Agent]:
        possible = filter(self._may_run, self._files.values())
        ids = self._with_parents(files.id for files in possible if self._runs(files, trackers))
        agents = [describe(self._files[agent_id], self._launches.get(agent_id)) for agent_id in ids]
        joined = {launch.call_id for launch in self._launches.values()}
        for launch in self._main.work.running.values():
            if launch.call_id not in joined and not is_before(launch.started, self._cutoff):
                agent_id = launch.agent_id or launch.call_id
                agents.append(Agent(agent_id, launch.type, launch.description, None, launch.started))
        return sorted(agents, key=lambda agent: (agent.started or 0, agent.id))

    def _with_parents(self, agent_ids: Iterable[str]) -> set[str]:
        found: set[str] = set()
        for agent_id in agent_ids:
            current: str | None = agent_id
            while current and current in self._files and current not in found:
                found.add(current)
                current = self._files[current].parent
        return found

    def _end_in_main(self, files: AgentFiles) -> _End | None:
        work, launch = self._main.work, self._launches.get(files.id)
        if launch and launch.call_id in work.running:
            return None
        call_ids = (launch.call_id if launch else None, files.meta.tool_use_id if files.meta else None)
        for key in (files.id, *call_ids, files.workflow):
            if key in work.ends:
                return _End(work.ends[key])
        return _End(launch.started) if launch else None  # its end is only inferred

    def _end_in_parent(self, files: AgentFiles, parent: Tracker | None) -> _End | None:
        assert files.meta and files.parent
        if parent and (files.id in parent.work.ends or files.meta.tool_use_id in parent.work.finished):
            return _End(parent.work.ends.get(files.id, files.alive_at))
        if files.meta.request_shape != "background" and files.parent in self._files:
            return self._end_in_main(self._files[files.parent])  # a blocking child dies with its parent
        return None

    def _is_paused(self, files: AgentFiles) -> bool:
        """Its own files say `finished` while it waits for a command."""
        return files.id in self.paused and not (files.meta and files.meta.stopped_by_user)

    def _may_run(self, files: AgentFiles) -> bool:
        """What can be told without reading the agent's own transcript."""
        launch = self._launches.get(files.id)
        if is_before(latest(files.alive_at, launch.started if launch else None), self._cutoff):
            return False
        if self._is_paused(files):
            return True
        end = self._end_in_main(files)
        if launch and end is None:
            # A parent is `finished` from the end of its own turn until its child's result wakes it.
            awaits_child = any(other.parent == files.id for other in self._files.values())
            was_just_resumed = launch.resumed and is_before(files.alive_at, launch.started)
            return not files.says_ended or awaits_child or was_just_resumed
        if files.says_ended or files.meta is None or is_before(files.alive_at, self._ends_known_since):
            return False
        return end is None or files.is_teammate or is_since(files.alive_at, plus(end.at, _FLUSH))

    def _runs(self, files: AgentFiles, trackers: Mapping[str, Tracker]) -> bool:
        own = trackers.get(files.id)
        is_in_turn = own is not None and own.turn is Turn.OPEN
        if self._is_paused(files):
            return True
        if files.is_teammate:  # it stays alive between turns, and no notice reports their ends
            return own is None or own.last_at is None or is_in_turn
        end = self._end_in_main(files)
        if end is None and files.parent:
            end = self._end_in_parent(files, trackers.get(files.parent))
        if end is None:
            return True
        # An agent can be woken with no sign in the main file, or before that sign is written.
        is_prompted_since = own is not None and is_before(plus(end.at, _FLUSH), own.prompted_at)
        return is_in_turn and is_prompted_since and files.id in self._main.work.ends


def describe(files: AgentFiles, launch: Launch | None) -> Agent:
    """The files may be empty or not written yet, and a nested agent has no launch in the main file."""
    meta = files.meta or AgentMeta()
    agent_type = meta.custom_agent_type or meta.agent_type or (launch.type if launch else _UNKNOWN_TYPE)
    description = meta.description or (launch.description if launch else None)
    started = (launch.started if launch else None) or files.started
    return Agent(files.id, agent_type, description, files.parent, started)


def join_launches(launches: Mapping[str, Launch], files: Mapping[str, AgentFiles]) -> dict[str, Launch]:
    """The call that launched each agent, by agent id."""
    identified = {launch.agent_id: launch for launch in launches.values() if launch.agent_id}
    joined = {agent_id: launch for agent_id, launch in identified.items() if agent_id in files}
    unlinked = []
    for agent in files.values():
        if agent.id in joined or agent.workflow:
            continue
        if not (call_id := agent.meta and agent.meta.tool_use_id):
            unlinked.append(agent)
        elif call_id in launches:
            joined[agent.id] = launches[call_id]
    if unlinked:
        taken = {launch.call_id for launch in joined.values()}
        untaken = (launch for launch in launches.values() if launch.call_id not in taken)
        free = [launch for launch in untaken if launch.agent_id not in files]
        joined |= _join_by_prompt(unlinked, free)
    return joined


def _join_by_prompt(agents: list[AgentFiles], free: list[Launch]) -> Iterator[tuple[str, Launch]]:
    """Before 2.1.150, no id links an agent's files to its call until the result comes."""
    for agent in sorted(agents, key=lambda agent: agent.started or agent.alive_at):
        alike = [launch for launch in free if _could_have_launched(launch, agent)]
        if alike:
            nearest = min(alike, key=lambda launch: _time_between(launch.started, agent.started))
            free.remove(nearest)
            yield agent.id, nearest


def _time_between(first: float | None, second: float | None) -> float:
    return math.inf if first is None or second is None else abs(first - second)


def _could_have_launched(launch: Launch, agent: AgentFiles) -> bool:
    has_other_type = agent.meta and agent.meta.agent_type not in (None, launch.type) and not agent.is_teammate
    if launch.agent_id or has_other_type:
        return False
    if agent.meta and agent.meta.description and launch.description:
        return agent.meta.description.startswith(launch.description)
    return agent.meta is not None or (launch.digest is not None and launch.digest == agent.digest)


def open_calls(tracker: Tracker, agent_id: str | None, cutoff: float | None) -> list[Tool]:
    calls = (call for call in tracker.work.calls.values() if not is_before(call.at, cutoff))
    return [Tool(call.name, agent_id, call.summary, call.at) for call in calls]


def carried_calls(before: Tracker, after: Tracker | None, agent_id: str, cutoff: float | None) -> list[Tool]:
    """The calls that an agent left open in its previous session's folder, at a /clear."""
    if after is not None and after.responses:
        return []
    return [
        Tool(call.name, agent_id, call.summary, call.at)
        for call in before.work.calls.values()
        if is_since(call.at, cutoff) and not (after and after.work.was_answered(call.call_id))
    ]
