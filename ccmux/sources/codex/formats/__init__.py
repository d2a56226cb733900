"""What Codex's rollouts, arguments and screens mean. It does no I/O."""
