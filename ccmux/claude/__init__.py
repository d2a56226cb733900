"""Private. All knowledge of the formats of Claude Code. Nothing here touches a file, a clock or tmux."""
