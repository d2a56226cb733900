"""Turns values into the text that people read. It does no I/O."""
