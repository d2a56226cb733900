"""What a pane shows, and what an agent's screen turns out to be: a dialog, or its input box."""

from enum import StrEnum

from msgspec import Struct


class Screen(Struct, frozen=True, kw_only=True):
    rows: tuple[str, ...]
    width: int
    cursor: tuple[int, int] = (0, 0)  # column and row
    dim_rows: frozenset[int] = frozenset()  # those with faint text, such as a placeholder


class DialogKind(StrEnum):
    PERMISSION = "permission"
    QUESTION = "question"
    PLAN = "plan"
    OTHER = "other"


class Choice(Struct, frozen=True):
    key: str
    text: str
    detail: str = ""
    is_whole_answer: bool = True  # false where it opens a text field, or only ticks a box


class Dialog(Struct, frozen=True, kw_only=True):
    kind: DialogKind
    text: str
    choices: tuple[Choice, ...] = ()
    gist: str = ""  # what a notification has room for
    asker: str | None = None  # None for the main agent
    place: int = 1  # in a queue of dialogs, which may read alike
    is_cut: bool = False  # the pane is too small for all of it
    yes: str | None = None  # the key that grants this once, and nothing more
    no: str | None = None
    obstacle: str | None = None  # why a key would not reach it


class InputBox(Struct, frozen=True):
    is_empty: bool
