"""Claude Code's formats and rules. Nothing here touches a file, a clock or tmux."""
