"""What passes between ccmux here and `ccmux watch --link` on a host: a line of JSON for each value."""

from msgspec import Struct

from ccmux.model import Session

HEARTBEAT = 5.0
TOKEN_START = "ccmux-token-"


class FarSession(Struct, frozen=True):
    session: Session
    terminals: tuple[str, ...] = ()  # those that show it; a name is never that of another login


class Listing(Struct, frozen=True):
    """From the host: all its sessions, at each change and each heartbeat."""

    ccmux_link: int  # the version
    now: float
    sessions: tuple[FarSession, ...]


class Marking(Struct, frozen=True):
    """To the host: show this token in that terminal's title for a moment."""

    terminal: str
    token: str
