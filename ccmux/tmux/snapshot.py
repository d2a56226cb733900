"""Everything that ccmux reads from a tmux server, in one call."""

import re
from collections.abc import Iterable, Mapping
from heapq import nlargest

from msgspec import Struct
from msgspec.structs import replace

from ccmux import config
from ccmux.model import Pane
from ccmux.tmux import hooks
from ccmux.tmux.server import Command, NoServer, Server

OWNER = "CCMUX_MONITOR"
RELOAD = "CCMUX_RELOAD"
EXITS = "CCMUX_DEPARTURES"
_MOST_EXITS = 50
_EXIT = re.compile(r"([\w-]{1,100})@(\d+)")


class PaneView(Struct, frozen=True, kw_only=True):
    pane: Pane
    window: str
    index: int
    width: int
    in_view: bool
    is_unseen: bool
    is_adopted: bool
    shows_ours: bool
    has_badge: bool  # its window does


class Client(Struct, frozen=True, kw_only=True):
    name: str
    tty: str
    terminal: str
    session: str
    width: int


class Snapshot(Struct, frozen=True, kw_only=True):
    server_pid: int | None = None
    owner: str = ""
    reload: str = ""
    exits: dict[str, float] = {}  # the sessions that a monitor has seen end, and when
    hooks_are_whole: bool = False
    views: dict[str, PaneView] = {}
    clients: tuple[Client, ...] = ()
    list_widths: dict[str, int] = {}  # by tmux session: the cells that its name and windows take

    @property
    def panes(self) -> list[Pane]:
        return [view.pane for view in self.views.values()]

    @property
    def panes_in_view(self) -> frozenset[str]:
        return frozenset(pane for pane, view in self.views.items() if view.in_view)

    @property
    def unseen_panes(self) -> frozenset[str]:
        return frozenset(pane for pane, view in self.views.items() if view.is_unseen)


_SERVER = ("server", "#{pid}", hooks.PRESENT, f"#{{{RELOAD}}}", f"#{{{OWNER}}}", f"#{{{EXITS}}}")
_CLIENT = (
    *("client", "#{client_control_mode}", "#{client_width}", "#{session_id}"),
    *("#{client_termname}", "#{client_tty}", "#{client_name}"),
)
_PANE = (
    *("pane", "#{pane_id}", "#{pane_pid}", "#{window_id}", "#{session_id}"),
    *("#{pane_index}", "#{pane_width}", "#{w:window_name}", "#{w:session_name}"),
    "".join(
        f"#{{?{flag},1,0}}"
        for flag in (
            *("pane_active", "window_active", "window_active_clients"),
            *("@ccmux_unseen", "@ccmux_ref", hooks.SHOWS_OURS, "@ccmux_badge"),
        )
    ),
    "#{pane_current_command}",
    f"#{{?{hooks.SHOWS_OURS},#{{@ccmux_raw}},#{{pane_title}}}}",
)
COMMANDS: tuple[Command, ...] = (
    ("display-message", "-p", "\t".join(_SERVER)),
    # These two fail on a server that has no session yet.
    ("list-panes", "-a", "-F", "\t".join(_PANE)),
    ("list-clients", "-F", "\t".join(_CLIENT)),
)
_TAB_CELLS = 7  # around a window's name: its index, flag, badge and gap


def take(server: Server) -> Snapshot:
    if snapshot := parse(server.run(*COMMANDS, check=False)):
        return snapshot
    raise NoServer(f"the tmux server at {server.socket} gave no answer")


def parse(lines: Iterable[str]) -> Snapshot | None:
    header, clients = None, []
    views: dict[str, PaneView] = {}
    tabs: dict[str, dict[str, int]] = {}
    for line in lines:
        match line.split("\t", len(_PANE) - 1):
            case ["server", pid, present, reload, owner, exits]:
                header = Snapshot(
                    server_pid=int(pid),
                    owner=owner,
                    reload=reload,
                    exits={key: float(at) for key, at in _EXIT.findall(exits)},
                    hooks_are_whole="0" not in present,
                )
            case ["client", "0", width, session, terminal, tty, name] if width.isdecimal():
                clients.append(
                    Client(name=name, tty=tty, terminal=terminal, session=session, width=int(width))
                )
            case ["pane", key, pid, window, session, index, width, tab, heading, flags, command, title]:
                active, current, watched, unseen, adopted, ours, badged = (flag == "1" for flag in flags)
                # A window that is linked into several sessions is listed once for each.
                current = (active and current) or (key in views and views[key].pane.is_current)
                views[key] = PaneView(
                    pane=Pane(
                        id=key,
                        pid=int(pid or 0),
                        command=command,
                        title=title,
                        is_current=current,
                    ),
                    window=window,
                    index=int(index),
                    width=int(width),
                    in_view=active and watched,
                    is_unseen=unseen,
                    is_adopted=adopted,
                    shows_ours=ours,
                    has_badge=badged,
                )
                tabs.setdefault(session, {"": int(heading) + len("[] ")})[window] = int(tab) + _TAB_CELLS
    widths = {session: sum(cells.values()) for session, cells in tabs.items()}
    return header and replace(header, views=views, clients=tuple(clients), list_widths=widths)


def exits_text(exits: Mapping[str, float]) -> str:
    """The latest of them, for the variable that `parse` reads."""
    latest = nlargest(_MOST_EXITS, exits, key=exits.__getitem__)
    return " ".join(filter(_EXIT.fullmatch, (f"{key}@{exits[key]:.0f}" for key in latest)))


def read_settings(server: Server) -> tuple[config.Settings, list[str]]:
    """The settings, and a line for each option that could not be used."""
    names = [line.partition(" ")[0] for line in server.run(("show-options", "-g"))]
    return config.parse(server.options(name for name in names if name.startswith(config.PREFIX)))
