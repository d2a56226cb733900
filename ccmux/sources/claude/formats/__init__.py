"""What Claude Code's files, arguments and screens mean. It does no I/O."""
