"""Private. Everything about the Codex CLI."""
