"""Private. Codex's records, titles and screens, and the rules for them. Nothing here does I/O."""
