"""OpenCode: one SQLite store and one log for all its processes, and a title that names what is in view."""
