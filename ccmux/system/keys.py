"""When a terminal's program last read a key, or drew. The terminal's times tell, with no fork."""

import os
import time

_GRAIN = 8  # Linux notes only the first read in each period of this many seconds
_REDRAW = 0.5


def last_read(tty: str) -> float | None:
    try:
        return os.stat(tty).st_atime
    except OSError:
        return None


def last_write(tty: str) -> float | None:
    """It is noted as coarsely as a read."""
    try:
        return os.stat(tty).st_mtime
    except OSError:
        return None


def may_hide_more(read_at: float, moment: float) -> bool:
    """Whether keys that had no effect yet at that moment may go by the time of that read."""
    return read_at <= time.time() and moment < (read_at // _GRAIN + 1) * _GRAIN + _REDRAW


def may_have_read_keys(tty: str, since: float) -> bool:
    read_at = last_read(tty)
    return read_at is not None and may_hide_more(read_at, since)


def may_have_drawn(tty: str, since: float) -> bool:
    written_at = last_write(tty)
    return written_at is not None and may_hide_more(written_at, since)
