"""For a command that makes things which it must take away again."""

import signal
import sys


def unwind_on_signals() -> None:
    """By default, these would end the process with no `finally`."""
    for number in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda number, _: sys.exit(128 + number))
