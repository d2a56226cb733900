"""The Codex CLI: its live sessions, its stored threads and its screen."""
