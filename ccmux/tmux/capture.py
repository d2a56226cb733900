"""Reading what a pane shows."""

import re
import time
from collections.abc import Sequence

from ccmux.errors import CcmuxError
from ccmux.model.screen import Screen
from ccmux.text import cells
from ccmux.tmux.server import Server

_STYLE_OR_LINK = re.compile(r"\x1b\[([\d;:]*)m|\x1b\].*?\x1b\\|[\x0e\x0f]")
_COLOUR = re.compile(r"\b[345]8;(5;\d+|2;\d+;\d+;\d+)")
_FRAME = 0.02
_MOST_FRAMES = 10


def capture(server: Server, pane: str) -> Screen | None:
    """None if it cannot be had. In copy mode too, it is what the program has drawn."""
    cursor = ("display-message", "-p", "-t", pane, "#{pane_width} #{cursor_x} #{cursor_y}")
    try:
        *rows, place = server.run(("capture-pane", "-p", "-e", "-t", pane), cursor)
        width, column, row = map(int, place.split())
    except (CcmuxError, ValueError):  # a server that is ending cuts its answer short
        return None
    return Screen(
        rows=tuple(_STYLE_OR_LINK.sub("", text).rstrip() for text in rows),
        width=width,
        cursor=(column, row),
        is_faint_after_cursor=_is_faint(rows[: row + 1], column + 1),
    )


def require_screen(server: Server, pane: str) -> Screen:
    if (screen := capture(server, pane)) is None:
        raise CcmuxError(f"pane {pane} has gone")
    return screen


def steady_screen(server: Server, pane: str) -> Screen:
    """Once the cursor and the rows from there on have held still for a moment. A frame can come in parts."""
    screen = require_screen(server, pane)
    for _ in range(_MOST_FRAMES):
        time.sleep(_FRAME)
        before, screen = screen, require_screen(server, pane)
        row = screen.cursor[1]
        if (before.cursor, before.rows[row:]) == (screen.cursor, screen.rows[row:]):
            break
    return screen


def _is_faint(rows: Sequence[str], column: int) -> bool:
    """That cell of the last row. A style lasts from one row into the next."""
    is_faint = False
    for number, row in enumerate(rows, 1):
        pieces, reached = _STYLE_OR_LINK.split(row), 0
        for text, style in zip(pieces[::2], [*pieces[1::2], None], strict=True):
            reached += cells(text)
            if number == len(rows) and reached > column:
                return is_faint
            for code in () if style is None else _COLOUR.sub("39", style).split(";"):
                is_faint = code == "2" or (is_faint and code not in ("", "0", "22"))
    return False
