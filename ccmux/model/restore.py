"""What it takes to open a conversation again, and where. These values are stored: see docs/stored.md."""

from _blake2 import blake2b  # what hashlib has under that name, without the megabytes of OpenSSL

from msgspec import Struct

from ccmux.errors import CcmuxError

_SAME_START = 0.005  # two monitors may round one start differently; the kernel's ticks are twice this


class Reopening(Struct, frozen=True, kw_only=True):
    program: str
    id: str
    directory: str
    transcript: str
    variables: dict[str, str] = {}  # its config directory, and those whose values are no secret
    flags: tuple[str, ...] = ()  # with their values: those that a resume would lose, and are safe to store
    dropped: tuple[str, ...] = ()  # the names of flags whose values are not, or that are unknown
    skips_permissions: bool = False
    sandboxed: bool = False
    digests: dict[str, str] | None = None  # of the other variables that matter; None if they are not known
    executable: str | None = None
    wrapper: str | None = None  # what it ran under, which may have confined it
    started: float | None = None  # its process; None if the monitor never saw one
    shown_mode: str | None = None  # the permission mode that its pane last showed
    is_mode_hidden: bool = False  # keys have reached it since then, and something has covered its mode
    was_cut_off: bool = False  # in mid-turn. The transcript says so, once it has ended

    @property
    def was_seen(self) -> bool:
        return self.started is not None

    def shares_process_with(self, other: "Reopening") -> bool:
        if self.started is None or other.started is None:
            return False
        began_together = abs(self.started - other.started) < _SAME_START
        return began_together and self.program == other.program and self.directory == other.directory


class Launch(Struct, frozen=True):
    """What a pane's shell is handed. This one is not stored."""

    conversation: Reopening  # for a fork, its parent's; for a new one, with no id
    words: tuple[str, ...] = ()  # none to resume it
    has_prompt: bool = False  # as its last word


def digest(conversation_id: str, value: str) -> str:
    """Salted with the id. Empty for a variable that is not set."""
    salted = f"{conversation_id} {value}".encode(errors="surrogateescape")
    return blake2b(salted, digest_size=8).hexdigest() if value else ""


class Place(Struct, frozen=True, kw_only=True):
    session: str
    window: int
    window_name: str | None = None  # None where tmux names it
    layout: str = ""
    panes: int = 1
    pane: int = 0  # counted from 0


class Placed(Struct, frozen=True):
    conversation: Reopening
    place: Place


class Lost(Struct, frozen=True, kw_only=True):
    """One that ended with an earlier tmux server, as `restore` lists it. This one is not stored."""

    conversation: Reopening
    place: Place
    name: str
    topic: str | None = None
    prompt: str | None = None
    command: str | None = None
    lost_limits: tuple[str, ...] = ()
    problem: CcmuxError | None = None  # why it is not to be started
