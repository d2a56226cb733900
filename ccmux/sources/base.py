"""What a source is told, and what it hands back. tests/sources/test_contract.py holds all to this."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from enum import IntEnum
from typing import Protocol, runtime_checkable

from msgspec import Struct, field

from ccmux.config import Settings
from ccmux.model.finding import Finding
from ccmux.model.messages import Message
from ccmux.model.program import Program
from ccmux.model.restore import Reopening
from ccmux.model.screen import OpenCall, Pane, Screen
from ccmux.model.session import Session
from ccmux.model.timeline import Timeline
from ccmux.system.loop import Loop
from ccmux.system.watch.watcher import Watcher


class Services(Struct, frozen=True):
    """What a source is lent when it is opened."""

    loop: Loop | None = None  # without one it follows no changes, and is good for one look
    watcher: Watcher = field(default_factory=lambda: Watcher(None))
    read_screen: Callable[[str], Screen | None] = lambda pane: None  # it costs a fork, so never poll it
    read_clients: Callable[[str], Mapping[str, str]] = lambda socket: {}  # another tmux's: pane by terminal
    is_monitor: bool = False  # it alone marks far terminals, and it waits for no host


class FinishedJobs(Struct, frozen=True, kw_only=True):
    """Which of them to list as sessions. There may be thousands, and those not listed cost nothing."""

    id_starts: tuple[str, ...] = ()  # of the job or its session; "" for all
    from_now_on: bool = False  # those that finish while they are followed


NO_FINISHED_JOBS = FinishedJobs()
ALL_FINISHED_JOBS = FinishedJobs(id_starts=("",))


class Inputs(Struct, frozen=True, kw_only=True):
    """All that a source is told."""

    settings: Settings = field(default_factory=Settings)
    panes: Mapping[str, Pane] = {}
    exits: Mapping[str, float] = {}  # as in a Report, from the monitor of this tmux server
    labels: Mapping[str, str] = {}  # by key: those that the monitor has given out
    finished_jobs: FinishedJobs = NO_FINISHED_JOBS


class Backlog(IntEnum):
    """What a source has yet to read. It needs more steps, but no further event."""

    NONE = 0
    EARLIER = 1  # the earlier parts of long files, or a host's first list: they only add to what is known
    LATEST = 2  # what was written last, so any state may be about to change


class Report(Struct, frozen=True, kw_only=True):
    """A source leaves `unseen` and `hidden` false. Its `label` only stands in for an unknown `cwd`."""

    sessions: tuple[Session, ...] = ()
    panes: frozenset[str] = frozenset()  # where the program runs, with a session to show or without
    exits: Mapping[str, float] = {}  # by session id: when it was seen to lose its process
    finished_jobs: Mapping[str, str] = {}  # by key: the last state of those that are, or were, listed
    successors: Mapping[str, str] = {}  # by key: the key of the session that has taken its work over
    zombies: int = 0  # records of jobs that have neither a process nor a state
    backlog: Backlog = Backlog.NONE


class Diagnosis(Struct, frozen=True):
    panes: Mapping[str, Finding] = {}  # for those of which the source has something to say
    files: Sequence[Finding] = ()


class TimelineReading(Protocol):
    """Each `read` of a transcript that is still growing takes in only what is new."""

    def size(self) -> int:
        """How many bytes a first `read` takes in."""

    def read(self, now: float | None = None, on_progress: Callable[[int], object] = ...) -> Timeline:
        """`now` is for a session that is at work. `on_progress` gets the size of each slice."""


class Reporter(Protocol):
    """Events only mark what is stale. The work is done in `step`, so no source can hold up another."""

    def tell(self, inputs: Inputs) -> None: ...

    def step(self) -> Report:
        """One bounded step. The report is the same object for as long as nothing changes."""

    def verify(self) -> None:
        """The safety net under the events: have the next steps look again at all that is followed.

        Without a loop, it is the way to a second look.
        """

    def close(self) -> None: ...

    def diagnose(self) -> Diagnosis: ...


@runtime_checkable
class Source(Reporter, Protocol):
    """The reporter of one program on this machine, whose files it can read."""

    program: Program

    def variables_for(self, session: Session) -> Mapping[str, str]:
        """What a command's environment needs in order to find this session."""

    def open_calls(self, session: Session) -> Sequence[OpenCall]:
        """Those that a dialog in its pane may be about, with their whole input."""

    def find_transcripts(self, id_start: str) -> list[str]:
        """Those of sessions that have ended too."""

    def inspect(self, transcript: str) -> Session:
        """The state at the end of a file. Raises CcmuxError if it is no transcript."""

    def glance(self, transcript: str) -> Session | None:
        """An ended session, from the two ends of its file; None if nothing was said. Raises OSError."""

    def searchable(self, line: bytes) -> list[str]:
        """The prompts, replies and names in one line of a transcript."""

    def reopening(self, session: Session) -> Reopening | None:
        """For a session that is live or has ended. None if it is not one that a user would resume."""

    def as_it_ended(self, conversation: Reopening, earlier: Reopening | None) -> Reopening:
        """With what its transcript adds: the permissions that it last had, and whether it was cut off.

        `earlier` is the conversation that its process had before it.
        """

    def was_quit(self, conversation: Reopening, pane: str) -> bool:
        """Whether there is a sign that the user told it to exit."""

    def messages(self, transcript: str, offset: int = 0) -> Iterator[Message]:
        """The prompts and replies, whole and in order, from that byte on."""

    def timeline(self, transcript: str, *, growing: bool = False) -> TimelineReading: ...


OpenSource = Callable[[Services], Source]


class Dormant(Struct, frozen=True):
    """A source that is opened only once there is a sign that it is needed."""

    open: Callable[[Services], Reporter]
    is_needed: Callable[[Inputs], bool]
