"""Everything that ccmux reads from a tmux server, in one call."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from heapq import nlargest

from msgspec import Struct, convert
from msgspec.structs import replace

from ccmux import config
from ccmux.model.screen import Pane
from ccmux.tmux import names
from ccmux.tmux.commands import Command
from ccmux.tmux.server import NoServer, Server

_MOST_EXITS = 50
_EXIT = re.compile(r"([\w-]{1,100})@(\d+)")
_ATTEMPTS = 3


class PaneView(Struct, frozen=True, kw_only=True):
    pane: Pane
    window: str
    place: str  # changes when it is moved, or its window's layout or name or its tmux session's name does
    address: str  # as a user would say it: "shop:1", or "shop:1.2" in a window of several panes
    index: int
    width: int
    is_active: bool  # in its window
    is_unseen: bool
    is_adopted: bool
    shows_ours: bool
    has_badge: bool  # of its window
    has_kept_request: bool
    is_in_sidebars_place: bool = False  # at the right edge, and in a sidebar's directory


class Sidebar(Struct, frozen=True, kw_only=True):
    id: str
    pid: int
    tty: str
    window: str
    index: int
    width: int
    height: int
    is_active: bool
    is_dead: bool


class Client(Struct, frozen=True, kw_only=True):
    name: str
    pid: int = 0
    tty: str
    terminal: str  # its TERM, and what it says that it is
    session: str
    window: str
    pane: str
    width: int | None
    is_control: bool  # such as iTerm2's, which draws the panes by itself and has no status line
    has_focus: bool  # always, unless `focus-events` is on
    # Of its window:
    layout: str = ""  # only while the sidebar is on
    window_width: int = 0
    is_zoomed: bool = False
    preset_widths: str = ""  # main-pane-width and other-pane-width


class TmuxSession(Struct, frozen=True):
    name_cells: int
    windows: dict[str, int]  # by id: the cells of its name


class Snapshot(Struct, frozen=True, kw_only=True):
    server_pid: int | None = None
    owner: str = ""
    reload: str = ""
    exits: dict[str, float] = {}  # the sessions that a monitor has seen end, and when
    labels: dict[str, str] = {}  # by session key: those that a monitor has given out
    marks: str = ""  # see names.MARKS
    left: str = ""  # how many conversations an unattended restore did not open
    format_lengths: str = ""  # changes when a theme has set the status line
    hooks_are_whole: bool = False
    sidebar: str = ""  # see names.SIDEBAR
    may_be_drag: bool = True
    sidebar_hooks_are_whole: bool = False
    views: dict[str, PaneView] = {}  # the user's panes
    sidebars: tuple[Sidebar, ...] = ()
    clients: tuple[Client, ...] = ()
    sessions: dict[str, TmuxSession] = {}
    options: tuple[str, ...] = ()  # the lines for @ccmux-*, where they were asked for
    is_whole: bool = True  # from 3.7 on, tmux gives up on a format after 100 ms

    @property
    def panes(self) -> list[Pane]:
        return [view.pane for view in self.views.values()]

    @property
    def addresses(self) -> dict[str, str]:
        return {pane: view.address for pane, view in self.views.items()}

    @property
    def panes_in_view(self) -> frozenset[str]:
        """Those that the user looks at: a terminal without the focus shows them to nobody."""
        return frozenset(client.pane for client in self.clients if client.has_focus)

    @property
    def terminal_clients(self) -> list[str]:
        """The names of those that can show a message."""
        return [client.name for client in self.clients if not client.is_control]

    @property
    def unseen_panes(self) -> frozenset[str]:
        return frozenset(pane for pane, view in self.views.items() if view.is_unseen)


def _flag(condition: str) -> str:
    return f"#{{?{condition},1,0}}"


# The format for each value. A key that is the name of a field above fills that field.
_SERVER = {
    "server_pid": "#{pid}",
    "owner": f"#{{{names.OWNER}}}",
    "reload": f"#{{{names.RELOAD}}}",
    "exits_text": f"#{{{names.EXITS}}}",
    "labels_text": f"#{{{names.LABELS}}}",
    "marks": f"#{{{names.MARKS}}}",
    "left": f"#{{{names.LEFT}}}",
    "sidebar": f"#{{{names.SIDEBAR}}}",
    "may_be_drag": f"#{{?{names.NO_DRAG},0,1}}",
    "format_lengths": "#{n:status-left} #{n:status-right} #{n:window-status-format}",
}
_CLIENT = {
    "name": "#{client_name}",
    "pid": "#{client_pid}",
    "tty": "#{client_tty}",
    "terminal": "#{client_termname} #{client_termtype}",
    "session": "#{session_id}",
    "window": "#{window_id}",
    "pane": "#{pane_id}",
    "width": "#{?client_width,#{client_width},null}",
    "is_control": _flag("client_control_mode"),
    "has_focus": _flag("#{m:*focused*,#{client_flags}}"),
    "layout": f"#{{?#{{==:#{{{names.SIDEBAR}}},on}},#{{window_layout}},}}",
    "window_width": "#{?window_width,#{window_width},0}",
    "is_zoomed": _flag("window_zoomed_flag"),
    "preset_widths": "#{main-pane-width} #{other-pane-width}",
}
_IS_IN_SIDEBARS_FOLDER = f"#{{m:*/ccmux/{names.SIDEBAR_FOLDER},#{{pane_current_path}}}}"
_GIVEN_NAME = "#{?automatic-rename,,#{s/[\t\n]/ /:window_name}}"
_PANE = {
    "id": "#{pane_id}",
    "pid": "#{?pane_pid,#{pane_pid},0}",
    "tty": "#{pane_tty}",
    "command": "#{pane_current_command}",
    "title": names.PROGRAMS_TITLE,
    "token": f"#{{{names.TOKEN}}}",
    "cut_off": f"#{{{names.CUT_OFF}}}",
    "is_shown": _flag("window_active"),
    "is_current": _flag("#{&&:#{window_active},#{pane_active}}"),
    "window": "#{window_id}",
    "place": "#{window_index} #{=4:window_layout} #{session_name} " + _GIVEN_NAME,
    "address": "#{session_name}:#{window_index}",
    "index": "#{pane_index}",
    "width": "#{pane_width}",
    "height": "#{pane_height}",
    "is_dead": _flag("pane_dead"),
    "is_sidebar": _flag(names.IS_SIDEBAR),
    "is_in_sidebars_place": _flag(f"#{{?pane_at_left,0,#{{?pane_at_right,{_IS_IN_SIDEBARS_FOLDER},0}}}}"),
    "is_active": _flag("pane_active"),
    "is_unseen": _flag(names.UNSEEN),
    "is_adopted": _flag(names.TITLE),
    "shows_ours": _flag(names.SHOWS_OURS),
    "has_badge": _flag(names.BADGE),
    "has_kept_request": _flag(names.REQUEST),
    "session": "#{session_id}",
    "session_cells": "#{w:session_name}",
    "window_cells": "#{w:window_name}",
}
_FORMATS = {"server": _SERVER, "client": _CLIENT, "pane": _PANE}


def _line(kind: str) -> str:
    """It ends in a conditional, which gives nothing once tmux has given up."""
    return "\t".join((kind, *_FORMATS[kind].values(), "#{?pid,end,}"))


SNAPSHOT_COMMANDS: tuple[Command, ...] = (
    ("display-message", "-p", _line("server")),
    ("show-hooks", "-g"),
    ("show-hooks", "-gw"),
    # These two fail on a server that has no session yet.
    ("list-panes", "-a", "-F", _line("pane")),
    ("list-clients", "-F", _line("client")),
)


def take_snapshot(server: Server, before: Snapshot | None = None, *, with_options: bool = False) -> Snapshot:
    """If tmux keeps cutting its listing short, the panes that it left out stay as they were `before`."""
    commands = [("show-options", "-g"), *SNAPSHOT_COMMANDS] if with_options else SNAPSHOT_COMMANDS
    snapshot = None
    for _ in range(_ATTEMPTS):
        snapshot = parse_snapshot(server.run(*commands, check=False)) or snapshot
        if snapshot and snapshot.is_whole:
            return snapshot
    if snapshot is None:
        raise NoServer(f"the tmux server at {server.socket} gave no answer; try again")
    return replace(snapshot, views=before.views | snapshot.views) if before else snapshot


def parse_snapshot(lines: Sequence[str]) -> Snapshot | None:
    rows: dict[str, list[dict[str, str]]] = {kind: [] for kind in _FORMATS}
    is_whole = True
    for kind, *values in (line.split("\t") for line in lines):
        if kind in _FORMATS and values[len(_FORMATS[kind]) :] == ["end"]:
            rows[kind].append(dict(zip(_FORMATS[kind], values, strict=False)))
        elif kind in _FORMATS:
            is_whole = False
    if not rows["server"]:
        return None
    server = rows["server"][-1]
    sidebars = {row["id"]: row for row in rows["pane"] if row["is_sidebar"] == "1"}
    return replace(
        convert(server, Snapshot, strict=False),
        exits={key: float(at) for key, at in _EXIT.findall(server["exits_text"])},
        labels=dict(_read_labels(server["labels_text"])),
        hooks_are_whole=_has_hooks(lines, names.HOOKS, names.HOOK_INDEX),
        sidebar_hooks_are_whole=_has_hooks(lines, names.SIDEBAR_HOOKS, names.SIDEBAR_HOOK_INDEX),
        views=_views([row for row in rows["pane"] if row["is_sidebar"] == "0"]),
        sidebars=tuple(convert(row, Sidebar, strict=False) for row in sidebars.values()),
        clients=convert(rows["client"], tuple[Client, ...], strict=False),
        sessions=_sessions(rows["pane"]),
        options=tuple(line for line in lines if line.startswith(config.PREFIX)),
        is_whole=is_whole,
    )


def _views(rows: Sequence[dict[str, str]]) -> dict[str, PaneView]:
    views: dict[str, PaneView] = {}
    sizes = Counter(row["address"] for row in rows)
    for row in rows:
        pane = convert(row, Pane, strict=False)
        # A window that is linked into several tmux sessions is listed once for each.
        if pane.id in views and views[pane.id].pane.is_shown:
            pane = views[pane.id].pane
        address = row["address"] + (f".{row['index']}" if sizes[row["address"]] > 1 else "")
        views[pane.id] = convert({**row, "pane": pane, "address": address}, PaneView, strict=False)
    return views


def _sessions(rows: Iterable[dict[str, str]]) -> dict[str, TmuxSession]:
    sessions: dict[str, TmuxSession] = {}
    for row in rows:
        session = sessions.setdefault(row["session"], TmuxSession(int(row["session_cells"]), {}))
        session.windows[row["window"]] = int(row["window_cells"])
    return sessions


def exits_text(exits: Mapping[str, float]) -> str:
    """The latest of them, for the variable that `parse_snapshot` reads."""
    latest = nlargest(_MOST_EXITS, exits, key=exits.__getitem__)
    return " ".join(filter(_EXIT.fullmatch, (f"{key}@{exits[key]:.0f}" for key in latest)))


def labels_text(labels: Mapping[str, str]) -> str:
    """For the variable LABELS. Quoted, since tmux does not give every text back as it was."""
    from urllib.parse import quote

    words = (quote(word, safe=":/", errors="surrogatepass") for pair in labels.items() for word in pair)
    return " ".join(words)


@lru_cache(maxsize=1)
def _read_labels(text: str) -> list[tuple[str, str]]:
    words = text.split(" ")
    if "%" in text:
        from urllib.parse import unquote  # slow to import, and few labels need it

        try:
            words = [unquote(word, errors="surrogatepass") for word in words]
        except ValueError:  # anyone can set a variable
            return []
    return list(zip(words[::2], words[1::2], strict=False))


def read_settings(server: Server, shown: Iterable[str] | None = None) -> tuple[config.Settings, list[str]]:
    """The settings, and a line for each option that could not be used. `shown` is from `show-options -g`."""
    lines = server.run(("show-options", "-g")) if shown is None else shown
    options = [line.partition(" ")[0] for line in lines if line.startswith(config.PREFIX)]
    return config.parse(server.options(options))


def _has_hooks(shown: Iterable[str], hooks: Iterable[str], index: int) -> bool:
    ours = {f"{hook}[{index}]" for hook in hooks}
    return ours <= {line.partition(" ")[0] for line in shown}
