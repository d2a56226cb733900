"""The seam between ccmux and an agent: an Integration, a Source of live sessions, an Archive of stored ones.

An agent overrides only what it can do. The tests of the contract hold every agent to this.
"""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from enum import IntEnum
from importlib import import_module
from typing import Any, Protocol

from msgspec import Struct, field

from ccmux.config import Settings
from ccmux.errors import CcmuxError
from ccmux.model.finding import Finding
from ccmux.model.limits import Reading
from ccmux.model.messages import Message, last_exchange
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
    is_monitor: bool = False  # it alone asks hosts for tokens, and gives out labels for good


class FinishedJobs(Struct, frozen=True, kw_only=True):
    """Which of them to list as sessions. There may be thousands, and those not listed cost nothing."""

    id_starts: tuple[str, ...] = ()  # of the job or its session; "" for all
    from_now_on: bool = False  # those that finish while they are followed


NO_FINISHED_JOBS = FinishedJobs()
ALL_FINISHED_JOBS = FinishedJobs(id_starts=("",))


class Inputs(Struct, frozen=True):
    """All that a source is told."""

    settings: Settings = field(default_factory=Settings)
    panes: Mapping[str, Pane] = {}
    exits: Mapping[str, float] = {}  # as in a Report, from the monitor of this tmux server
    labels: Mapping[str, str] = {}  # by key: those that the monitor has given out
    finished_jobs: FinishedJobs = NO_FINISHED_JOBS


class Backlog(IntEnum):
    """What a source has yet to read. It needs more steps, but no further event."""

    NONE = 0
    DISTANT = 1  # what lies far back in a huge file
    EARLIER = 2  # the earlier parts of long files, which only add to what is known
    LATEST = 3  # what was written last, so any state may be about to change


class Report(Struct, frozen=True, kw_only=True):
    """A source leaves `unseen` and `hidden` false. Its `label` only stands in for an unknown `cwd`."""

    sessions: tuple[Session, ...] = ()
    panes: frozenset[str] = frozenset()  # where the program runs, with a session to show or without
    exits: Mapping[str, float] = {}  # by session id: when it was seen to lose its process
    finished_jobs: Mapping[str, str] = {}  # by key: the last state of those that are, or were, listed
    successors: Mapping[str, str] = {}  # by key: the key of the session that has taken its work over
    readings: Mapping[str, Sequence[Reading]] = {}  # by config directory: the usage figures heard there
    zombies: int = 0  # records of jobs that have neither a process nor a state
    starts: int = 0  # it rises when a process may have begun, in a pane of which tmux has said nothing
    backlog: Backlog = Backlog.NONE
    awaits_hosts: bool = False  # one has neither answered nor failed yet
    host_failures: Mapping[str, str] = {}  # by host whose link is down: the cause


UPGRADE_OR_REPORT = "upgrade ccmux; if that does not help, report it with this output"  # as a remedy


class Diagnosis(Struct, frozen=True):
    panes: Mapping[str, Finding] = {}  # for those of which the source has something to say
    files: Sequence[Finding] = ()


class TimelineReading(Protocol):
    """Each `read` of a transcript that is still growing takes in only what is new."""

    def size(self) -> int:
        """How many bytes a first `read` takes in."""

    def read(self, now: float | None = None, on_progress: Callable[[int], object] = ...) -> Timeline:
        """`now` is for a session that is at work. `on_progress` gets the size of each slice."""


class Source:
    """Events only mark what is stale. The work is done in `step`, so no source can hold up another."""

    def update(self, inputs: Inputs) -> None:
        raise NotImplementedError

    def step(self) -> Report:
        """One bounded step. The report is the same object for as long as nothing changes."""
        raise NotImplementedError

    def verify(self) -> None:
        """Have the next steps look again at everything, in case an event was missed or there is no loop."""

    def close(self) -> None:
        """Give up its watches and processes."""

    def diagnose(self) -> Diagnosis:
        return Diagnosis()

    def config_dirs(self) -> Collection[str]:
        """The usual ones, and those that it has found through processes."""
        return ()

    def open_calls(self, session: Session) -> Sequence[OpenCall]:
        """Those that a dialog in its pane may be about, with their whole input."""
        return ()

    def reopening(self, session: Session) -> Reopening | None:
        """How it was started. None if a user would not resume it, or if its process has just ended."""
        return None

    def was_quit(self, conversation: Reopening, pane: str) -> bool:
        """Whether there is a sign that the user told it to exit."""
        return False

    def began_in(self, session: Session) -> str | None:
        """The directory in which it was started, if that is known."""
        return None

    def may_have_moved_to(self, session: Session, top: str) -> bool:
        """For a session whose `cwd` is a guess: whether it could be in that checkout."""
        return True

    def ending(self, session: Session) -> Callable[[], None]:
        """What ends it, so that nothing of it goes on. Raises CcmuxError if nothing can."""
        raise CcmuxError("ccmux cannot end a session of this agent; quit it in its pane")


class Archive:
    """A `ref` is a session's `transcript`: a path, or whatever else leads this archive to a conversation.

    A store that cannot be read raises OSError.
    """

    def __init__(self, config_dirs: Collection[str] = ()) -> None:
        self.config_dirs = config_dirs

    def conversations(self, id_start: str = "") -> Iterable[tuple[str, float]]:
        """The ref of each, and when it was last written."""
        return ()

    def exists(self, ref: str) -> bool:
        """False only if it has surely gone: `restore` then forgets it."""
        return True

    def summary(self, ref: str) -> Session | None:
        """As an ended session, at a cost that does not grow. None if nothing was said."""
        return None

    def search(self, ref: str, word: str, on_progress: Callable[[], object]) -> str | None:
        """The first sentence that has the word."""
        return None

    def position(self, ref: str) -> int:
        """Where `messages` would begin, in order to give only those that are still to come."""
        return 0

    def messages(self, ref: str, since: int = 0) -> Iterable[Message]:
        """The prompts and replies, whole and in order."""
        return ()

    def put_back(self, ref: str, since: int) -> list[str]:
        """The queued prompts that have gone back into the input box since that position."""
        return []

    def last_exchange(self, ref: str) -> tuple[str | None, str | None]:
        return last_exchange(self.messages(ref))

    def inspect(self, ref: str) -> Session:
        """The state at its end, from all of it. Raises CcmuxError if it is no conversation."""
        raise CcmuxError(f"ccmux cannot read a whole conversation of this agent: {ref}")

    def timeline(self, ref: str, *, growing: bool = False) -> TimelineReading:
        raise CcmuxError("ccmux cannot draw a timeline for this agent")

    def as_it_ended(self, conversation: Reopening, earlier: Reopening | None) -> Reopening:
        """With the permissions that it last had, and whether it was cut off.

        `earlier` is the conversation that its process had before it.
        """
        return conversation

    def for_fork(self, conversation: Reopening) -> Reopening:
        """With flags for the restrictions that a resume would keep by itself, and a fork would lose."""
        return conversation


def lazily(module: str, name: str) -> Callable[..., Any]:
    """That function or class, whose module is imported at its first call."""
    return lambda *arguments: getattr(import_module(module), name)(*arguments)


class LazySource(Struct, frozen=True, kw_only=True):
    """Its code is imported, and it is opened, only once there is a sign that it is needed."""

    name: str  # for an agent, its program's
    is_present: Callable[[Inputs], bool]
    open_source: Callable[[Services], Source]


class Integration(LazySource, frozen=True, kw_only=True):
    """One agent. Its folder declares this as INTEGRATION, in program.py."""

    program: Program
    open_archive: Callable[[Collection[str]], Archive] = Archive
    recognises_file: Callable[[bytes], bool] = lambda start: False  # one that the user names, by its start
