"""The values that pass between ccmux's parts. They do no I/O, and what is unknown is None."""
