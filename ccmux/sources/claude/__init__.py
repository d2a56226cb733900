"""Claude Code: its live sessions, its stored conversations and its screen."""
