"""The list on the terminal before Textual is imported, which takes longer than finding the sessions does."""

import os
import sys
import termios
import time
import tty
from collections.abc import Iterator
from contextlib import contextmanager

from ccmux.dashboard.board import Board
from ccmux.render.styled import style_of

_ENTER, _LEAVE = "\x1b[?1049h\x1b[?25l\x1b[?2004h\x1b[H", "\x1b[?2004l\x1b[?25h\x1b[?1049l"


@contextmanager
def first_frame(board: Board) -> Iterator[None]:
    """Textual then draws over it. Keys that come meanwhile wait for it, unechoed."""
    modes = termios.tcgetattr(sys.stdin)
    tty.setraw(sys.stdin, termios.TCSANOW)
    has_colour = not os.environ.get("NO_COLOR")
    rows = (
        "".join(
            (style_of(colour) if has_colour else style_of(colour).without_color).render(text)
            for text, colour in line
        )
        for line in board.lines(*os.get_terminal_size(), time.time())
    )
    print(_ENTER + "\r\n".join(rows), end="", flush=True)
    try:
        yield
    except BaseException:
        print(_LEAVE, end="", flush=True)
        raise
    finally:
        termios.tcsetattr(sys.stdin, termios.TCSANOW, modes)
