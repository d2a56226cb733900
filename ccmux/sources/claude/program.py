"""Claude Code, as the rest of ccmux knows it."""

from collections.abc import Sequence

from ccmux.program import Program
from ccmux.screen import Dialog, OpenCall, Screen
from ccmux.sources.claude.formats import screen


def _read_dialog(shown: Screen, calls: Sequence[OpenCall]) -> Dialog:
    from ccmux.sources.claude.formats.dialogs import read_dialog  # most commands read no dialog

    return read_dialog(shown, calls)


CLAUDE = Program(
    name="claude",
    full_name="Claude Code",
    command_pattern="^(claude|node|bun|[0-9]+[.][0-9]+[.])",
    title_pattern="[Cc]laude|^(.mosh. )?(✳|◐|◑|⠂|⠐) ",
    spinner_pattern="^(⠂|⠐|◐|◑) ",
    relayed_title=r"(?:\[mosh] )?(?:✳|(?P<frame>[⠂⠐◐◑])) (?P<name>.+)",
    attach=("claude", "attach"),
    resume=("claude", "--resume"),
    read_dialog=_read_dialog,
    read_box=screen.read_box,
    undo_keys=("\x1f", "\x1f", "\x15\x7f" * 40),  # undo, also of a line break; then row by row
    clear_key="\x03",
    is_command=screen.is_command,
)
