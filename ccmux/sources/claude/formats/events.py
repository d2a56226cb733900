"""What a transcript can say, in ccmux's own words."""

from enum import Enum, auto

from msgspec import Struct

from ccmux.model import Tasks


class Event(Struct, frozen=True, gc=False):
    at: float | None  # None until some record of the file has had a time


class Located(Event, frozen=True):
    """Whose transcript this is. Repeated only when something in it changes."""

    session_id: str | None
    cwd: str | None
    version: str | None = None
    teammate: tuple[str, str] | None = None  # team and name


class Relocated(Event, frozen=True):
    cwd: str


class Named(Event, frozen=True):
    name: str
    by_user: bool


class Prompted(Event, frozen=True):
    """Something set the model to work: the user, or a notice from background work."""

    digest: int  # of the text: older versions link an agent's file to its call by nothing else
    by_user: bool = True


class CommandRun(Event, frozen=True):
    """A slash command that Claude Code answers by itself."""

    name: str


class CommandFinished(Event, frozen=True):
    pass


class Left(Event, frozen=True):
    """The process is leaving this session: it exits, clears, or hands it to a job."""


class RequestSent(Event, frozen=True):
    pass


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
    pass


class ToolCalled(Event, frozen=True):
    call_id: str
    name: str
    summary: str | None = None
    early: bool = False  # a `call-started` record, ahead of the response that holds the call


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


class AgentBackgrounded(Event, frozen=True):
    call_id: str
    agent_id: str | None


class AgentResumed(Event, frozen=True):
    call_id: str
    agent_id: str


class CommandBackgrounded(Event, frozen=True):
    call_id: str
    task_id: str
    name: str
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


class Interrupted(Event, frozen=True):
    pass


class TurnEnded(Event, frozen=True):
    pending_agents: int | None


class Compacted(Event, frozen=True):
    tokens: int | None


class TodosWritten(Event, frozen=True):
    tasks: Tasks
