"""What ccmux knows about a session, and the JSON that it prints. Times are seconds since the epoch."""

import math
from collections import defaultdict
from collections.abc import Callable, Sequence
from datetime import UTC, datetime
from enum import StrEnum
from typing import Any, NamedTuple, TypeVar

import msgspec
from msgspec import Struct
from msgspec.structs import replace

SCHEMA = 1
SHORTEST_ID = 4  # or `db`, once that session has ended, could be the start of another's id
CUT_OFF = "cut off"  # the `reason` of an idle session whose last turn died with its process
Timed = TypeVar("Timed", bound=Struct)
_JSON_KEYS = (
    *("id", "program", "host", "label", "name", "cwd", "branch", "pull_request", "kind", "state", "reason"),
    *("error", "retries", "resumes", "since", "unseen", "hidden", "pid", "pane", "panes", "job", "agents"),
    *("tools", "background", "tasks", "prompt", "reply", "model", "context", "started", "active"),
    *("transcript", "skipped_lines", "key", "repository", "changes", "limits", "cost"),
)


class State(StrEnum):
    WORKING = "working"
    WAITING = "waiting"
    IDLE = "idle"
    FAILED = "failed"
    SUSPENDED = "suspended"
    ENDED = "ended"
    UNKNOWN = "unknown"  # nothing proves any of the others


BUSY = (State.WORKING, State.WAITING)
AT_REST = (State.IDLE, State.FAILED)


class Kind(StrEnum):
    INTERACTIVE = "interactive"
    BACKGROUND = "background"
    PRINT = "print"
    RECENT = "recent"
    TITLE = "title"  # known only by its terminal title


class Mark(StrEnum):
    """What a glyph says about a session, the most urgent first."""

    WAITING = "waiting"
    FAILED = "failed"
    FINISHED = "finished"
    WORKING = "working"
    IDLE = "idle"


class Context(Struct, frozen=True):
    tokens: int
    window: int
    percent: int
    estimated: bool


class Agent(Struct, frozen=True):
    id: str
    type: str
    description: str | None = None
    parent: str | None = None
    started: float | None = None
    context: Context | None = None


class Tool(Struct, frozen=True):
    name: str
    agent: str | None = None
    summary: str | None = None
    started: float | None = None


class Tasks(Struct, frozen=True):
    done: int
    total: int
    current: str | None = None


LEFT_OUT = "# Untracked, and "  # begins a line that names what a patch cannot hold


class Changes(Struct, frozen=True):
    files: int
    added: int
    removed: int


class Limit(Struct, frozen=True):
    minutes: int
    percent: float
    resets: float
    family: str = ""  # empty for the account's own limit; a model may have one besides
    full_at: float | None = None  # at the present rate, if that is before it resets


class Job(Struct, frozen=True):
    id: str
    state: str


class RemoteTmux(Struct, frozen=True):
    """A host's tmux server. A command there gets no variable of an interactive shell to find it by."""

    program: str
    socket: str


class Session(Struct, frozen=True, kw_only=True):
    id: str | None = None
    program: str = ""
    host: str | None = None  # None on this machine. Otherwise `pid` and the paths are that host's
    label: str = ""
    name: str | None = None
    cwd: str | None = None
    branch: str | None = None
    pull_request: str | None = None
    kind: Kind = Kind.INTERACTIVE
    state: State = State.UNKNOWN
    reason: str | None = None
    error: str | None = None
    retries: int | None = None
    resumes: float | None = None
    since: float | None = None
    unseen: bool = False
    hidden: bool = False
    pid: int | None = None
    pane: str | None = None
    panes: tuple[str, ...] = ()
    job: Job | None = None
    agents: tuple[Agent, ...] = ()
    tools: tuple[Tool, ...] = ()
    background: tuple[Tool, ...] = ()
    tasks: Tasks | None = None
    prompt: str | None = None  # the start of the last one
    reply: str | None = None  # the end of the last one, where a question would be
    model: str | None = None
    context: Context | None = None
    started: float | None = None
    active: float | None = None
    transcript: str | None = None
    skipped_lines: int = 0
    key: str = ""  # unlike `id`, stays the same across /clear
    repository: str | None = None  # the top of the main checkout
    changes: Changes | None = None  # only where a command has asked git
    limits: tuple[Limit, ...] = ()  # its account's
    cost: float | None = None  # in dollars

    # The rest is for ccmux alone: neither the JSON nor the wire gets a field that it does not name.
    config_dir: str | None = None  # its agent's, such as ~/.claude
    # When the request, failure or answer behind its state came. Without one, nobody is notified.
    event_at: float | None = None
    account: str = ""  # a name for the one that has those `limits`
    is_in_worktree: bool = False  # a linked one
    is_cwd_a_guess: bool = False  # it was there, and may have moved
    is_named: bool = False  # its user gave it its `name`
    is_recurring: bool = False  # a timer or a monitor began the turn, and will begin more
    is_at_limit: bool = False  # it failed on a usage limit
    prompt_taken_at: float | None = None  # when it last took or queued a prompt of the user's
    entered_at: float | None = None  # when a prompt last left its box, even if a hook then refused it
    is_unrecorded: bool = False  # no record of a prompt will be seen
    is_main_at_work: bool = False  # its main agent is in a turn
    is_turn_out_of_view: bool = False  # its pane shows another conversation meanwhile
    has_queue: bool = False  # a prompt of the user's waits for that turn's end
    is_plan: bool = False  # what it waits for is the approval of a plan
    subagents_in_reach: tuple[str, ...] = ()  # those that its pane may be showing, by their names there
    request_stamp: float | None = None  # tells requests apart, where `event_at` may not
    shortens_tools: bool = True  # whether a title says `github:get_issue` for an MCP tool
    is_nested: bool = False  # its pane holds the client of an inner tmux, which has the real one
    remote_pane: str | None = None  # in its host's own tmux
    remote_tmux: RemoteTmux | None = None  # which has that pane
    dialog_pane: str | None = None  # where its dialog is, if that is another session's pane

    @property
    def mark(self) -> Mark:
        if self.state is State.IDLE and self.unseen:
            return Mark.FINISHED
        return _MARKS.get(self.state, Mark.IDLE)

    @property
    def given_name(self) -> str | None:
        return self.name if self.is_named else None

    @property
    def shown_name(self) -> str:
        """What it is called on every surface."""
        if self.given_name and self.host:  # or it could pass for a session of this machine
            return f"{self.host}:{self.given_name}"
        return self.given_name or self.label

    @property
    def short_id(self) -> str:
        """Only a random UUID can do with eight characters. Other ids begin with their time."""
        key = self.id or ""
        return key[: 18 if key[13:15] == "-7" or "_" in key else 8]

    @property
    def topic(self) -> str | None:
        """The name that the agent made up."""
        return None if self.is_named else self.name

    @property
    def needs_you(self) -> bool:
        return self.state is State.WAITING or (self.state is State.FAILED and self.unseen)

    @property
    def is_at_work(self) -> bool:
        """Whether a live process is in the middle of something."""
        return self.pid is not None and self.state in BUSY

    @property
    def belongs_here(self) -> bool:
        """Whether it is in one of this server's panes, or is a job or a host's, which belong to none."""
        return bool(self.panes) or self.kind is Kind.BACKGROUND or self.host is not None

    @property
    def is_local(self) -> bool:
        """Whether its process and its files are within reach."""
        return self.host is None and self.kind is not Kind.TITLE

    @property
    def is_past(self) -> bool:
        """Whether only its stored conversation is left."""
        return self.is_local and not (self.pid or self.job)

    @property
    def urgency(self) -> tuple[int, float]:
        """Sorts whoever most needs the user first, and among equals whoever has waited longest."""
        since = -math.inf if self.since is None else self.since
        return RANKS[self.mark], math.inf if self.dialog_pane else since


_MARKS = {State.WAITING: Mark.WAITING, State.FAILED: Mark.FAILED, State.WORKING: Mark.WORKING}
RANKS = {mark: rank for rank, mark in enumerate(Mark)}


class Notification(NamedTuple):
    event: str  # "waiting", "failed" or "finished"
    session: Session
    detail: str = ""  # what is asked, or how the reply ends


def family_order(agents: Sequence[Agent]) -> list[tuple[Agent, int]]:
    """Each agent with its depth, children right after their parents."""
    ids = {agent.id for agent in agents}
    children = defaultdict(list)
    for agent in reversed(agents):
        children[agent.parent if agent.parent in ids else None].append(agent)
    ordered: dict[str, tuple[Agent, int]] = {}
    # All of them lie under the roots, so that agents who name each other as parents still appear.
    stack = [(agent, 0) for agent in (*reversed(agents), *children[None])]
    while stack:
        agent, depth = stack.pop()
        if agent.id not in ordered:
            ordered[agent.id] = agent, depth
            stack += [(child, depth + 1) for child in children[agent.id]]
    return list(ordered.values())


def iso_time(moment: float) -> str:
    return f"{datetime.fromtimestamp(moment, UTC):%Y-%m-%dT%H:%M:%SZ}"


def as_json(session: Session) -> dict[str, Any]:
    fields = msgspec.to_builtins(with_times(session, iso_time))
    own = [limit for limit in fields["limits"] if not limit["family"]]
    fields["limits"] = [
        {key: limit[key] for key in ("minutes", "percent", "resets")} for limit in own
    ] or None
    return {key: fields[key] for key in _JSON_KEYS}


def with_times(session: Session, convert: Callable[[float], Any]) -> Session:
    """With each time that other programs get passed through `convert`."""

    def converted(value: Timed, *names: str) -> Timed:
        times = {name: getattr(value, name) for name in names}
        return replace(value, **{name: convert(at) for name, at in times.items() if at is not None})

    return replace(
        converted(session, "since", "started", "active", "resumes", "event_at"),
        limits=tuple(converted(limit, "resets", "full_at") for limit in session.limits),
        agents=tuple(converted(agent, "started") for agent in session.agents),
        tools=tuple(converted(tool, "started") for tool in session.tools),
        background=tuple(converted(command, "started") for command in session.background),
    )


def without_activity(session: Session, state: State) -> Session:
    """For one that has ended, or can no longer be seen: who it is, but not what it was doing."""
    return replace(
        replace(session, agents=(), tools=(), background=()),
        state=state,
        reason=None,
        error=None,
        retries=None,
        resumes=None,
        event_at=None,
        is_at_limit=False,
        is_plan=False,
    )
