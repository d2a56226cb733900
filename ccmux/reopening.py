"""What it takes to open a conversation again, and where. These values are stored: see docs/restore.md."""

from msgspec import Struct


class Reopening(Struct, frozen=True, kw_only=True):
    program: str
    id: str
    directory: str
    transcript: str
    variables: dict[str, str] = {}  # that lead to its config directory
    flags: tuple[str, ...] = ()  # with their values: those that a resume would lose, and are safe to store
    dropped: tuple[str, ...] = ()  # the names of flags whose values are not
    skips_permissions: bool = False
    sandboxed: bool = False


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
