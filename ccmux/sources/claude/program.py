"""Claude Code, as the rest of ccmux knows it."""

from ccmux.program import Program

CLAUDE = Program(
    name="claude",
    full_name="Claude Code",
    command_pattern="^(claude|node|bun|[0-9]+[.][0-9]+[.])",
    title_pattern="[Cc]laude|^✳",
    spinner_pattern="^(⠂|⠐|◐|◑) ",
    attach=("claude", "attach"),
)
