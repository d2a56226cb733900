"""Where each pane is, and making such places again."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from ccmux.errors import CcmuxError
from ccmux.model.restore import Place
from ccmux.tmux import layout as layouts
from ccmux.tmux.commands import Command, set_variable
from ccmux.tmux.names import IS_SIDEBAR, NEW_NAME, NEW_PATH
from ccmux.tmux.server import Server

_FIELDS = (
    *("pane_id", "pane_pid", "pane_current_command", "pane_current_path", "session_id", "window_id"),
    *("session_name", "window_index", "?automatic-rename,,#{window_name}", "window_layout", "window_panes"),
    f"?{IS_SIDEBAR},1,",
)
_PRINT_ID = ("-P", "-F", "#{pane_id}")


class PanePlace(NamedTuple):
    id: str
    pid: int
    command: str
    directory: str
    session_id: str
    window_id: str
    place: Place


def pane_places(server: Server) -> list[PanePlace]:
    """As they would be with no sidebar. A pane that is in several tmux sessions is listed for each."""
    fields = server.list_panes(f"#{{{field}}}" for field in _FIELDS)
    found: list[PanePlace] = []
    sidebars = {window_id: pane for pane, _, _, _, _, window_id, *_, is_sidebar in fields if is_sidebar}
    for pane, pid, command, path, session_id, window_id, *place, is_sidebar in fields:
        if is_sidebar:
            continue
        session, window, name, layout, panes = place
        follows = bool(found) and (found[-1].session_id, found[-1].window_id) == (session_id, window_id)
        where = Place(
            session=_unescaped(session),
            window=int(window),
            window_name=_unescaped(name) or None,
            layout=_without(layout, sidebars[window_id]) if window_id in sidebars else layout,
            panes=int(panes) - (window_id in sidebars),
            pane=found[-1].place.pane + 1 if follows else 0,
        )
        found.append(PanePlace(pane, int(pid or 0), command, path, session_id, window_id, where))
    return found


def _without(layout: str, pane: str) -> str:
    tree = layouts.parse(layout)
    rest = tree and layouts.without(tree, pane)
    return layouts.as_text(rest) if rest else layout


def new_window(server: Server, session_id: str, directory: str | None, index: int | None = None) -> str:
    target = f"{session_id}:{'' if index is None else index}"
    return _make(server, ("new-window", "-d", "-t", target), directory)


def _split(server: Server, pane: str, directory: str) -> str:
    made = _make(server, ("split-window", "-d", "-t", pane), directory)
    server.run(("select-layout", "-t", made, "tiled"))  # so that there is room for the next
    return made


def make_window(server: Server, place: Place, directories: Sequence[str]) -> list[str]:
    """One like that of `place`, with a pane for each directory. If its index is taken, it gets another."""
    in_session = [pane for pane in pane_places(server) if pane.place.session == place.session]
    if in_session:
        is_taken = any(pane.place.window == place.window for pane in in_session)
        index = None if is_taken else place.window
        panes = [new_window(server, in_session[0].session_id, directories[0], index)]
    else:
        name = set_variable(NEW_NAME, place.session)
        panes = [_make(server, ("new-session", "-d", "-s", f"#{{{NEW_NAME}}}"), directories[0], name)]
        target = f"{server.expand('#{session_id}', panes[0])}:{place.window}"
        # This fails if the window has that index already.
        server.run(("move-window", "-d", "-s", panes[0], "-t", target), check=False)
    columns, _, rows = place.layout.partition(",")[2].partition(",")[0].partition("x")
    server.run(("resize-window", "-t", panes[0], "-x", columns, "-y", rows), check=False)
    try:
        for directory in directories[1:]:
            panes.append(_split(server, panes[-1], directory))
        if server.version >= (3, 4) or re.match(r"[0-9a-f]{4},", place.layout):  # or 3.3a would crash
            server.run(("select-layout", "-t", panes[0], place.layout), check=False)
    finally:
        server.run(("set-option", "-wu", "-t", panes[0], "window-size"))  # which `resize-window` has fixed
    if place.window_name:
        rename = ("rename-window", "-t", panes[0], f"#{{{NEW_NAME}}}")
        server.run(set_variable(NEW_NAME, place.window_name), rename)
    server.run(set_variable(NEW_NAME, None))
    return panes


def _make(server: Server, command: Command, directory: str | None, *first: Command) -> str:
    start = ("-c", f"#{{{NEW_PATH}}}") if directory else ()
    path, forget = set_variable(NEW_PATH, directory), set_variable(NEW_PATH, None)
    lines = server.run(*first, path, (*command, *_PRINT_ID, *start), forget)
    if not lines:
        raise CcmuxError(f"tmux {command[0]} made no pane")
    return lines[-1]


def _unescaped(name: str) -> str:
    """tmux keeps a name with its backslashes doubled, and up to 3.4 with one before a variable's `$`."""
    return re.sub(r"\\([\\$])", r"\1", name)
