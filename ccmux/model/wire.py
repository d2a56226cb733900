"""What passes between ccmux here and `ccmux watch --link` on a host: a line of JSON for each value.

The two ends may be of different releases. A field can be added at any time, since a reader skips what it does
not know. Any other change to these structs needs a new VERSION.
"""

from msgspec import Raw, Struct, convert
from msgspec.structs import asdict

from ccmux.model.session import Agent, Context, Job, Kind, Limit, RemoteTmux, Session, State, Tasks, Tool

VERSION = 1
HEARTBEAT = 5.0
TOKEN_START = "ccmux-token-"


class _Private(Struct, frozen=True):
    """The fields that are not in the JSON of `ccmux status`."""

    event_at: float | None = None
    is_named: bool = False
    is_recurring: bool = False
    is_at_limit: bool = False
    is_plan: bool = False
    is_in_worktree: bool = False
    account: str = ""
    shortens_tools: bool = True


class _Session(Struct, frozen=True):
    key: str
    id: str | None = None
    program: str = ""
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
    pid: int | None = None
    pane: str | None = None
    job: Job | None = None
    agents: tuple[Agent, ...] = ()
    tools: tuple[Tool, ...] = ()
    background: tuple[Tool, ...] = ()
    tasks: Tasks | None = None
    prompt: str | None = None
    reply: str | None = None
    model: str | None = None
    context: Context | None = None
    started: float | None = None
    active: float | None = None
    transcript: str | None = None
    skipped_lines: int = 0
    repository: str | None = None
    limits: tuple[Limit, ...] = ()
    cost: float | None = None
    internal: _Private = _Private()


class Entry(Struct, frozen=True):
    session: _Session
    terminals: tuple[str, ...] = ()  # those that show it, as PATH@LOGIN, since a later login reuses the path
    tmux: RemoteTmux | None = None


class Update(Struct, frozen=True):
    """From the host: all its sessions, at each change and each heartbeat."""

    ccmux_link: int  # the version
    now: float = 0
    sessions: tuple[Raw, ...] = ()  # each is an Entry, decoded alone, so that an odd one spoils no other


class TokenRequest(Struct, frozen=True):
    """To the host: show this token in that terminal's title for a moment."""

    terminal: str
    token: str


def entry_of(session: Session, terminals: tuple[str, ...], tmux: RemoteTmux | None) -> Entry:
    fields = asdict(session)
    return Entry(convert(fields | {"internal": fields}, _Session), terminals, tmux)


def session_of(entry: Entry) -> Session:
    fields = asdict(entry.session)
    return Session(**asdict(fields.pop("internal")), **fields)
