"""Merges the sources' reports into one list of sessions, and keeps what ccmux stores. It knows no agent."""
