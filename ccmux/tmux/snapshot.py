"""Everything that ccmux reads from a tmux server, in one call."""

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from heapq import nlargest
from urllib.parse import quote, unquote

from msgspec import Struct
from msgspec.structs import replace

from ccmux import config
from ccmux.model.screen import Pane
from ccmux.tmux.commands import Command
from ccmux.tmux.names import (
    CUT_OFF,
    EXITS,
    HOOK_INDEX,
    HOOKS,
    LABELS,
    LEFT,
    OWNER,
    RELOAD,
    REQUEST,
    SHOWS_OURS,
    TOKEN,
)
from ccmux.tmux.server import NoServer, Server

_MOST_EXITS = 50
_EXIT = re.compile(r"([\w-]{1,100})@(\d+)")
_ATTEMPTS = 3


class PaneView(Struct, frozen=True, kw_only=True):
    pane: Pane
    window: str
    place: str  # changes when it is moved, or its window's layout or name or its tmux session's name does
    index: int
    width: int
    is_active: bool  # in its window
    is_unseen: bool
    is_adopted: bool
    shows_ours: bool
    has_badge: bool  # its window does
    has_own_name: bool  # its window does: tmux no longer names it
    has_kept_request: bool


class Client(Struct, frozen=True, kw_only=True):
    name: str
    tty: str
    terminal: str  # its TERM, and what it says that it is
    session: str
    window: str
    pane: str
    width: int | None
    is_control: bool  # such as iTerm2's, which draws the panes by itself and has no status line
    has_focus: bool  # always, unless `focus-events` is on


class TmuxSession(Struct, frozen=True):
    name_cells: int
    windows: Mapping[str, int]  # the cells of each one's name


class Snapshot(Struct, frozen=True, kw_only=True):
    server_pid: int | None = None
    owner: str = ""
    reload: str = ""
    exits: dict[str, float] = {}  # the sessions that a monitor has seen end, and when
    labels: dict[str, str] = {}  # by session key: those that a monitor has given out
    left: str = ""  # how many conversations a restore with nobody present has left to the user
    format_lengths: str = ""  # changes when a theme has set the status line
    hooks_are_whole: bool = False
    views: dict[str, PaneView] = {}
    clients: tuple[Client, ...] = ()
    sessions: dict[str, TmuxSession] = {}
    options: tuple[str, ...] = ()  # the lines for @ccmux-*, where they were asked for
    is_whole: bool = True  # from 3.7 on, tmux gives up on a format after 100 ms

    @property
    def panes(self) -> list[Pane]:
        return [view.pane for view in self.views.values()]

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


def _line(*fields: str) -> str:
    """It ends in a conditional, which gives nothing once tmux has given up."""
    return "\t".join((*fields, "#{?pid,end,}"))


_FLAGS = (
    "pane_active",
    "window_active",
    "@ccmux_unseen",
    "@ccmux_ref",
    SHOWS_OURS,
    "@ccmux_badge",
    "automatic-rename",
    REQUEST,
)
_SERVER = _line(
    *(
        "server",
        "#{pid}",
        f"#{{{RELOAD}}}",
        f"#{{{OWNER}}}",
        f"#{{{EXITS}}}",
        f"#{{{LABELS}}}",
        f"#{{{LEFT}}}",
    ),
    "#{n:status-left} #{n:status-right} #{n:window-status-format}",
)
_CLIENT = _line(
    *("client", "#{client_control_mode}", "#{client_flags}", "#{client_width}"),
    *("#{session_id}", "#{window_id}", "#{pane_id}"),
    *("#{client_termname} #{client_termtype}", "#{client_tty}", "#{client_name}"),
)
_PANE = _line(
    *("pane", "#{pane_id}", "#{pane_pid}", "#{window_id}", "#{session_id}"),
    *("#{pane_index}", "#{pane_width}", "#{w:window_name}", "#{w:session_name}"),
    "".join(f"#{{?{flag},1,0}}" for flag in _FLAGS),
    "#{window_index} #{=4:window_layout} #{session_name} #{?automatic-rename,,#{s/[\t\n]/ /:window_name}}",
    *("#{pane_tty}", f"#{{{TOKEN}}}", f"#{{{CUT_OFF}}}", "#{pane_current_command}"),
    f"#{{?{SHOWS_OURS},#{{@ccmux_raw}},#{{pane_title}}}}",
)
SNAPSHOT_COMMANDS: tuple[Command, ...] = (
    ("display-message", "-p", _SERVER),
    ("show-hooks", "-g"),
    ("show-hooks", "-gw"),
    # These two fail on a server that has no session yet.
    ("list-panes", "-a", "-F", _PANE),
    ("list-clients", "-F", _CLIENT),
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
        raise NoServer(f"the tmux server at {server.socket} gave no answer")
    return replace(snapshot, views=before.views | snapshot.views) if before else snapshot


def parse_snapshot(lines: Sequence[str]) -> Snapshot | None:
    header, clients, is_whole = None, [], True
    views: dict[str, PaneView] = {}
    windows: dict[tuple[str, int], dict[str, int]] = {}
    for line in lines:
        kind, *fields = line.split("\t")
        if kind not in ("server", "client", "pane"):
            continue
        match kind, fields:
            case "server", [pid, reload, owner, exits, labels, left, lengths, "end"]:
                times = {key: float(at) for key, at in _EXIT.findall(exits)}
                header = Snapshot(
                    server_pid=int(pid),
                    owner=owner,
                    reload=reload,
                    exits=times,
                    labels=dict(_read_labels(labels)),
                    left=left,
                    format_lengths=lengths,
                )
            case "client", [*values, "end"] if len(values) == 9:
                clients.append(_client(*values))
            case "pane", [
                key,
                pid,
                window,
                session,
                index,
                width,
                tab,
                heading,
                flags,
                place,
                tty,
                token,
                cut_off,
                command,
                title,
                "end",
            ]:
                active, current, unseen, adopted, ours, badged, renamed, kept = (
                    flag == "1" for flag in flags
                )
                # A window that is linked into several sessions is listed once for each.
                is_shown = current or (key in views and views[key].pane.is_shown)
                sight = {"is_current": active and is_shown, "is_shown": is_shown}
                views[key] = PaneView(
                    pane=Pane(
                        id=key,
                        pid=int(pid or 0),
                        command=command,
                        title=title,
                        tty=tty,
                        token=token,
                        cut_off=cut_off,
                        **sight,
                    ),
                    window=window,
                    place=place,
                    index=int(index),
                    width=int(width),
                    is_active=active,
                    is_unseen=unseen,
                    is_adopted=adopted,
                    shows_ours=ours,
                    has_badge=badged,
                    has_own_name=not renamed,
                    has_kept_request=kept,
                )
                windows.setdefault((session, int(heading)), {})[window] = int(tab)
            case _:
                is_whole = False
    return header and replace(
        header,
        hooks_are_whole=_hooks_are_whole(lines),
        views=views,
        clients=tuple(clients),
        sessions={session: TmuxSession(cells, tabs) for (session, cells), tabs in windows.items()},
        options=tuple(line for line in lines if line.startswith(config.PREFIX)),
        is_whole=is_whole,
    )


def _client(
    control: str,
    flags: str,
    width: str,
    session: str,
    window: str,
    pane: str,
    terminal: str,
    tty: str,
    name: str,
) -> Client:
    return Client(
        name=name,
        tty=tty,
        terminal=terminal,
        session=session,
        window=window,
        pane=pane,
        width=int(width) if width.isdecimal() else None,
        is_control=control == "1",
        has_focus="focused" in flags.split(","),
    )


def exits_text(exits: Mapping[str, float]) -> str:
    """The latest of them, for the variable that `parse_snapshot` reads."""
    latest = nlargest(_MOST_EXITS, exits, key=exits.__getitem__)
    return " ".join(filter(_EXIT.fullmatch, (f"{key}@{exits[key]:.0f}" for key in latest)))


def labels_text(labels: Mapping[str, str]) -> str:
    """For the variable LABELS. Quoted, since tmux does not give every text back as it was."""
    words = (quote(word, safe=":/", errors="surrogatepass") for pair in labels.items() for word in pair)
    return " ".join(words)


@lru_cache(maxsize=1)
def _read_labels(text: str) -> list[tuple[str, str]]:
    words = [unquote(word, errors="surrogatepass") for word in text.split(" ")]
    return list(zip(words[::2], words[1::2], strict=False))


def read_settings(server: Server, shown: Iterable[str] | None = None) -> tuple[config.Settings, list[str]]:
    """The settings, and a line for each option that could not be used. `shown` is from `show-options -g`."""
    lines = server.run(("show-options", "-g")) if shown is None else shown
    names = [line.partition(" ")[0] for line in lines if line.startswith(config.PREFIX)]
    return config.parse(server.options(names) if names else {})


def _hooks_are_whole(shown: Iterable[str]) -> bool:
    return {f"{name}[{HOOK_INDEX}]" for name in HOOKS} <= {line.partition(" ")[0] for line in shown}
