"""What a pane shows, and what an agent's screen turns out to be: a dialog, or its input box."""

import re
from collections.abc import Mapping
from enum import StrEnum
from typing import Any

from msgspec import Struct

ESCAPE, ENTER, TAB = "\x1b", "\r", "\t"
UP, DOWN, RIGHT, LEFT = "\x1b[A", "\x1b[B", "\x1b[C", "\x1b[D"
ERASE_ROW = "\x15\x7f"  # up to the cursor, and the line break before it
CHECK_BOX = re.compile(r"^\[(.)\] ")
PLAN = "plan"  # the name of the OpenCall that stands for a proposed plan; its input has `text`


class Screen(Struct, frozen=True, kw_only=True):
    rows: tuple[str, ...]
    width: int
    cursor: tuple[int, int] = (0, 0)  # column and row
    is_faint_after_cursor: bool = False  # as a placeholder is


class OpenCall(Struct, frozen=True, kw_only=True):
    """A call that is on disk and has no result yet, so a dialog may be asking about it."""

    id: str
    name: str
    input: Mapping[str, Any]
    asker: str | None = None  # as a dialog names it; None for the main agent
    directory: str | None = None  # from which its paths are meant


class DialogKind(StrEnum):
    PERMISSION = "permission"
    QUESTION = "question"
    PLAN = "plan"
    OTHER = "other"


class Choice(Struct, frozen=True):
    key: str
    text: str
    detail: str = ""
    needs_text: bool = False  # its key only opens a field

    @property
    def label(self) -> str:
        """Without its check box."""
        return CHECK_BOX.sub("", self.text)


class Shortfall(Struct, frozen=True, kw_only=True):
    """How a pane is too small for a dialog."""

    rows: int | None = 0  # how many are out of sight; None if the dialog does not say
    is_narrow: bool = False  # a line may have been wrapped


class Dialog(Struct, frozen=True, kw_only=True):
    kind: DialogKind
    text: str
    choices: tuple[Choice, ...] = ()
    gist: str = ""  # what a notification has room for
    is_edit: bool = False  # its text has a diff
    asker: str | None = None  # None for the main agent
    place: int | None = None  # in a queue of dialogs, which may read alike; None if it is alone
    call: str | None = None  # the id of its OpenCall, where that tells it from others better than its place
    lookalikes: tuple[str, ...] = ()  # the ids of the OpenCalls that fit as much of it as is in sight
    drawn_width: int = 0  # tells a new frame from the old one, which tmux shows until the agent has redrawn
    shortfall: Shortfall | None = None
    withheld: str | None = None  # why part of it cannot be had in a pane of any size
    yes: str | None = None  # the key that grants this once, and nothing more
    no: str | None = None
    no_field: str | None = None  # the choice whose field refuses, and says what to do instead
    takes_prompt: bool = False  # after `no`, a prompt would reach whoever asked
    typed: str | None = None  # the choice that stands for an answer in the user's own words
    ticked: tuple[str, ...] | None = None  # None unless its choices are check boxes
    is_review: bool = False  # every question has its answer, and `yes` hands them in
    has_keys: bool = True  # otherwise a choice is taken by the arrows and Enter
    obstacle: str | None = None  # why a key would not reach it
    # The keys below depend on where the focus is. Each is one step, after which the dialog is read again.
    focus: str | None = None
    opening_keys: str | None = None  # while it is folded away
    ways_in: Mapping[str, str] = {}  # by choice: towards its empty text field; "" once that has the focus
    submit_keys: str | None = None  # towards handing in its ticks
    erase_keys: str | None = None  # out of the text field that has the focus

    @property
    def boxes(self) -> list[str]:
        """The keys of the choices that can be ticked."""
        has_boxes = self.ticked is not None
        return [choice.key for choice in self.choices if has_boxes and choice.label != choice.text]

    @property
    def cut(self) -> str | None:
        """Why `text` is not the whole request."""
        return "its pane is too small for all of it" if self.shortfall else self.withheld


class Request(Struct, frozen=True):
    id: str
    dialog: Dialog


class InputBox(Struct, frozen=True, kw_only=True):
    text: str  # as far as it is in sight, in the box's own rows. A placeholder is no text
    is_empty: bool
    obstacle: str | None = None  # why a prompt would not reach the main agent
    is_at_rest: bool = False  # the screen says that the main agent is in no turn
    has_queue: bool = False  # the screen shows prompts that wait for the turn's end
    has_stash: bool = False  # a draft has been put aside
    is_scrolled: bool = False  # its first rows are out of sight
    is_at_row_start: bool = False  # the cursor
    needs_second_stop: bool = False  # the key that stops its turn has been pressed once, of twice
    is_inserting: bool = False  # in vim's insert mode, where Escape only changes the mode


class Pane(Struct, frozen=True, kw_only=True):
    """What a source needs to know of a tmux pane."""

    id: str
    pid: int
    command: str = ""
    title: str = ""  # the program's own, even while ccmux shows another
    tty: str = ""
    token: str = ""  # the last that a host has sent through its title
    cut_off: str = ""  # "ID TIME": that conversation was opened here again then, having been cut off
    is_current: bool = False  # where keys go in its tmux session
    is_shown: bool = False  # its window is the current one of a tmux session
    is_nested: bool = False  # its pid, command and title are those of a pane of an inner tmux
    is_out_of_sight: bool = False  # no pane here shows that one, so its id is made up
