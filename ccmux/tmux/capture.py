"""Reading what a pane shows."""

import re

from ccmux.errors import CcmuxError
from ccmux.screen import Screen
from ccmux.tmux.server import Server

_STYLE_OR_LINK = re.compile(r"\x1b\[[\d;:]*m|\x1b\].*?\x1b\\|[\x0e\x0f]")
_DIM = re.compile(r"\x1b\[(?:\d;)?2m")


def capture(server: Server, pane: str) -> Screen | None:
    """None if it cannot be had. In copy mode too, it is what the program has drawn."""
    cursor = ("display-message", "-p", "-t", pane, "#{pane_width} #{cursor_x} #{cursor_y}")
    try:
        *rows, place = server.run(("capture-pane", "-p", "-e", "-t", pane), cursor)
    except CcmuxError:
        return None
    width, column, row = map(int, place.split())
    return Screen(
        rows=tuple(_STYLE_OR_LINK.sub("", text).rstrip() for text in rows),
        width=width,
        cursor=(column, row),
        dim_rows=frozenset(number for number, text in enumerate(rows) if _DIM.search(text)),
    )


def panes_by_terminal(socket: str) -> dict[str, str]:
    """What each client of another tmux server shows."""
    try:
        lines = Server(socket, timeout=0.5).run(("list-clients", "-F", "#{client_tty} #{pane_id}"))
    except CcmuxError:
        return {}
    return {tty: pane for tty, _, pane in (line.rpartition(" ") for line in lines)}
