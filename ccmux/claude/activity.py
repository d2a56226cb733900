"""Which agents and tools run now: the main transcript, joined with the files of its subagents.

An agent runs if a call or a `.meta.json` file says that it began, nothing says that it has ended,
and it has been alive since `floor`. A parent runs while its child does.
"""

from collections.abc import Iterable, Iterator, Mapping

from msgspec import Struct

from ccmux.claude.sidecars import AgentMeta
from ccmux.claude.tracker import Tracker, Turn
from ccmux.claude.work import Launch
from ccmux.model import Agent, Tool

_FLUSH = 2.0  # an agent's last records reach its file this long after its end, at most


class AgentFiles(Struct, frozen=True):
    """What is on disk for one subagent."""

    id: str
    meta: AgentMeta | None
    alive_at: float  # the last change to either file
    started: float = 0.0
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


class Family:
    """One session's agents. `horizon` is the time before which `main` may have missed an end."""

    def __init__(self, main: Tracker, files: Mapping[str, AgentFiles], floor: float, horizon: float) -> None:
        self._main = main
        self._floor = floor
        self._horizon = max(horizon, main.work.horizon and main.work.horizon + _FLUSH)
        self._files = files
        self._launches = join_launches(main.work.finished | main.work.running, files) if files else {}

    def worth_reading(self) -> set[str]:
        """The agents whose own transcripts `running` needs."""
        return self._with_parents(files.id for files in self._files.values() if self._may_run(files))

    def running(self, trackers: Mapping[str, Tracker]) -> list[Agent]:
        ids = self._with_parents(
            files.id for files in self._files.values() if self._may_run(files) and self._runs(files, trackers)
        )
        agents = [describe(self._files[agent_id], self._launches.get(agent_id)) for agent_id in ids]
        joined = {launch.call_id for launch in self._launches.values()}
        for launch in self._main.work.running.values():
            if launch.call_id not in joined and not 0 < launch.started < self._floor:
                agent_id = launch.agent_id or launch.call_id
                agents.append(Agent(agent_id, launch.type, launch.description, None, launch.started or None))
        return sorted(agents, key=lambda agent: (agent.started or 0, agent.id))

    def _with_parents(self, agent_ids: Iterable[str]) -> set[str]:
        found: set[str] = set()
        for agent_id in agent_ids:
            current: str | None = agent_id
            while current and current in self._files and current not in found:
                found.add(current)
                current = self._files[current].parent
        return found

    def _ended_at(self, files: AgentFiles) -> float | None:
        """When the main transcript saw it end."""
        work, launch = self._main.work, self._launches.get(files.id)
        if launch and launch.call_id in work.running:
            return None
        for key in (
            files.id,
            launch and launch.call_id,
            files.meta and files.meta.tool_use_id,
            files.workflow,
        ):
            if key in work.ends:
                return work.ends[key]
        return launch.started if launch else None

    def _may_run(self, files: AgentFiles) -> bool:
        launch = self._launches.get(files.id)
        if max(files.alive_at, launch.started if launch else 0) < self._floor:
            return False
        ended_at = self._ended_at(files)
        if launch and ended_at is None:
            # A parent is `finished` from the end of its own turn until its child's result wakes it.
            awaits_child = any(other.parent == files.id for other in self._files.values())
            return (
                not files.says_ended or awaits_child or (launch.resumed and launch.started > files.alive_at)
            )
        if files.says_ended or files.meta is None or files.alive_at < self._horizon:
            return False
        return ended_at is None or files.is_teammate or files.alive_at > ended_at + _FLUSH

    def _runs(self, files: AgentFiles, trackers: Mapping[str, Tracker]) -> bool:
        own = trackers.get(files.id)
        in_turn = own is not None and own.turn is Turn.OPEN
        if files.is_teammate:  # it stays alive between turns, and no notice marks their ends
            return own is None or in_turn or not own.last_at
        ended_at = self._ended_at(files)
        if ended_at is None and files.parent:
            ended_at = self._ended_in_parent(files, trackers.get(files.parent))
        if ended_at is None:
            return True
        # An agent can be woken with no sign in the main file, or before that sign is written.
        woken = own is not None and own.prompted_at > ended_at + _FLUSH
        return in_turn and woken and self._has_reported(files)

    def _has_reported(self, files: AgentFiles) -> bool:
        """False where its end is only inferred, and so has no time to compare with."""
        return files.id in self._main.work.ends

    def _ended_in_parent(self, files: AgentFiles, parent: Tracker | None) -> float | None:
        assert files.meta and files.parent
        call_id = files.meta.tool_use_id
        if parent and (files.id in parent.work.ends or call_id in parent.work.finished):
            return parent.work.ends.get(files.id, files.alive_at)
        if files.meta.request_shape != "background" and (elder := self._files.get(files.parent)):
            return self._ended_at(elder)  # a blocking child dies with its parent
        return None


def describe(files: AgentFiles, launch: Launch | None) -> Agent:
    if meta := files.meta:
        agent_type, description = meta.custom_agent_type or meta.agent_type, meta.description
    else:
        assert launch
        agent_type, description = launch.type, launch.description
    started = (launch and launch.started) or files.started
    return Agent(files.id, agent_type, description, files.parent, started or None)


def join_launches(launches: Mapping[str, Launch], files: Mapping[str, AgentFiles]) -> dict[str, Launch]:
    """The call that launched each agent, by agent id."""
    joined = {one.agent_id: one for one in launches.values() if one.agent_id and one.agent_id in files}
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
        free = [one for one in launches.values() if one.call_id not in taken and one.agent_id not in files]
        joined |= _join_by_prompt(unlinked, free)
    return joined


def _join_by_prompt(agents: list[AgentFiles], free: list[Launch]) -> Iterator[tuple[str, Launch]]:
    """Before 2.1.150, no id links an agent's files to its call until the result comes."""
    for agent in sorted(agents, key=lambda agent: agent.started):
        alike = [launch for launch in free if _could_have_launched(launch, agent)]
        if alike:
            nearest = min(alike, key=lambda launch: abs(launch.started - agent.started))
            free.remove(nearest)
            yield agent.id, nearest


def _could_have_launched(launch: Launch, agent: AgentFiles) -> bool:
    if launch.agent_id or (agent.meta and agent.meta.agent_type != launch.type and not agent.is_teammate):
        return False
    if agent.meta and agent.meta.description and launch.description:
        return agent.meta.description.startswith(launch.description)
    return agent.meta is not None or (launch.digest is not None and launch.digest == agent.digest)


def open_calls(tracker: Tracker, agent_id: str | None, floor: float) -> list[Tool]:
    calls = tracker.work.calls.values()
    return [Tool(c.name, agent_id, c.summary, c.at or None) for c in calls if not 0 < c.at < floor]


def carried_calls(before: Tracker, after: Tracker | None, agent_id: str, floor: float) -> list[Tool]:
    """The calls that an agent left open in its previous session's folder, at a /clear."""
    if after is not None and after.responses:
        return []
    calls = before.work.calls.values()
    still_open = [c for c in calls if c.at >= floor and not (after and after.work.was_answered(c.call_id))]
    return [Tool(call.name, agent_id, call.summary, call.at) for call in still_open]
