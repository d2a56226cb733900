"""Claude Code, as the rest of ccmux knows it."""

from ccmux.program import Program
from ccmux.sources.claude.formats import dialogs, screen

CLAUDE = Program(
    name="claude",
    full_name="Claude Code",
    command_pattern="^(claude|node|bun|[0-9]+[.][0-9]+[.])",
    title_pattern="[Cc]laude|^(.mosh. )?(✳|◐|◑|⠂|⠐) ",
    spinner_pattern="^(⠂|⠐|◐|◑) ",
    relayed_title=r"(?:\[mosh] )?(?:✳|(?P<frame>[⠂⠐◐◑])) (?P<name>.+)",
    attach=("claude", "attach"),
    resume=("claude", "--resume"),
    read_dialog=dialogs.read_dialog,
    read_box=screen.read_box,
    is_command=screen.is_command,
)
