"""What a transcript can say, in ccmux's own words."""

from enum import Enum, auto

from msgspec import Struct

from ccmux.model.session import Tasks


class Event(Struct, frozen=True, gc=False):
    at: float | None  # None until some record of the file has had a time


class Located(Event, frozen=True):
    """Whose transcript this is. Repeated only when something in it changes."""

    session_id: str | None
    cwd: str | None
    version: str | None = None
    teammate: tuple[str, str] | None = None  # team and name
    branch: str | None = None


class Relocated(Event, frozen=True):
    cwd: str


class Named(Event, frozen=True):
    name: str
    by_user: bool


class Origin(Enum):
    USER = auto()
    REPEATER = auto()  # a schedule, or an event of a Monitor
    OTHER = auto()  # the end of background work, a teammate, a hook, a command's own text


class Prompted(Event, frozen=True):
    """Something made the model start work."""

    digest: int | None  # of the text: older versions link an agent's file to its call by nothing else
    origin: Origin = Origin.USER


class MessageWritten(Event, frozen=True):
    """A whole message of the user's or the agent's. Nothing may store all of it."""

    text: str
    is_prompt: bool


class PullRequestOpened(Event, frozen=True):
    url: str


class Steered(Event, frozen=True):
    """The user's prompt was taken into the turn that was running."""


class Queued(Event, frozen=True):
    """A prompt or a notice waits for the model."""

    digest: int
    is_notice: bool
    starts_turn: bool  # false for a notice of work that the user stopped


class Unqueued(Event, frozen=True):
    digest: int | None  # None for whichever was next
    is_taken: bool  # to begin a turn, rather than withdrawn or absorbed
    put_back: str | None = None  # its text, if it has gone back into the input box


class CommandRun(Event, frozen=True):
    """A slash command that Claude Code answers by itself."""

    name: str


class CommandFinished(Event, frozen=True):
    pass


class Left(Event, frozen=True):
    """The process is leaving this session: it exits, clears, or hands it to a job."""


class RequestSent(Event, frozen=True):
    is_retry: bool | None = None  # None where the record does not say


class Retrying(Event, frozen=True):
    attempt: int


class Ending(Enum):
    """What a piece of a response says about the turn."""

    CONTINUES = auto()
    UNSURE = auto()  # text with no stop reason, as up to 2.1.300
    FINAL = auto()


class Responded(Event, frozen=True):
    message_id: str | None
    ending: Ending
    tokens: int | None = None
    model: str | None = None
    requested_model: str | None = None


class RequestFailed(Event, frozen=True):
    message: str | None = None
    is_at_limit: bool = False
    limit_resets: float | None = None


class ContinuingSet(Event, frozen=True):
    """Whether the turn will go on by itself once the usage limit resets."""

    will_continue: bool


class Scheduled(Event, frozen=True):
    task_id: str | None  # None for a wake-up, of which there is only one
    due: float | None
    is_recurring: bool = False


class Unscheduled(Event, frozen=True):
    task_id: str


class ScheduleFired(Event, frozen=True):
    task_id: str | None
    cron: str | None


class TeammateSeen(Event, frozen=True):
    name: str
    is_active: bool
    is_new: bool = False  # just spawned, in a pane of its own


class ToolCalled(Event, frozen=True):
    call_id: str
    name: str
    summary: str | None = None
    early: bool = False  # a `call-started` record, ahead of the response that holds the call
    has_started: bool = False  # such a record has been seen, so the call needs no approval


class AgentCalled(Event, frozen=True):
    call_id: str
    agent_type: str
    description: str | None = None
    digest: int | None = None


class AgentIdentified(Event, frozen=True):
    call_id: str
    agent_id: str


class CallAnswered(Event, frozen=True):
    call_id: str
    failed: bool = False
    agent_id: str | None = None


class Decision(Enum):
    APPROVED = auto()
    REFUSED = auto()
    STOPPED = auto()  # refused, or interrupted while it ran: the record does not say which


class UserDecided(Event, frozen=True):
    """What the user made of a call. It is written with the result, and has the result's time."""

    call_id: str
    decision: Decision


class AgentBackgrounded(Event, frozen=True):
    call_id: str
    agent_id: str | None


class AgentResumed(Event, frozen=True):
    call_id: str
    agent_id: str


class CommandBackgrounded(Event, frozen=True):
    call_id: str
    task_id: str
    name: str | None  # None for an MCP call, which keeps its own
    run_id: str | None = None  # of a Workflow, whose agents are filed under it


class Carrier(Enum):
    """A notice is written when it is queued, and again when it is delivered."""

    QUEUED = auto()
    DELIVERED = auto()
    RESULT = auto()


class TasksEnded(Event, frozen=True):
    task_ids: tuple[str, ...]
    call_id: str | None
    carrier: Carrier
    failed: bool = False


class AgentsPaused(Event, frozen=True):
    """They have ended a turn, but wait for background commands of their own, and will then go on."""

    agent_ids: tuple[str, ...]
    carrier: Carrier


class AgentsStopped(Event, frozen=True):
    """The user stopped all of them."""


class Interrupted(Event, frozen=True):
    pass


class TurnEnded(Event, frozen=True):
    pending_agents: int | None


class Compacted(Event, frozen=True):
    tokens: int | None


class Rewound(Event, frozen=True):
    """The conversation goes on from before its last response."""


class TodosWritten(Event, frozen=True):
    tasks: Tasks
