"""The sidebar while it is on: it keeps one in each window in view, and draws those."""

import shlex
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import partial

from ccmux.errors import CcmuxError
from ccmux.model.program import Program
from ccmux.model.session import Session, State
from ccmux.render.escapes import escaped
from ccmux.render.sidebar import Row, SidebarPainter
from ccmux.render.theme import Theme
from ccmux.surfaces.sidebar import guards
from ccmux.surfaces.sidebar.asks import Asks
from ccmux.surfaces.sidebar.placing import LEAST_REST, Placer
from ccmux.surfaces.sidebar.removal import homes
from ccmux.surfaces.sidebar.terminal import Terminal
from ccmux.system.files import make_private, state_dir
from ccmux.system.loop import Alarm, Loop
from ccmux.system.processes import ProcessTable
from ccmux.tmux.jump import Navigator
from ccmux.tmux.names import COMMAND, SIDEBAR_FOLDER, SIDEBAR_WIDTH, WAKE
from ccmux.tmux.server import NoServer, Server
from ccmux.tmux.snapshot import Sidebar, Snapshot

_PACE = 0.05  # between two frames


class SidebarKeeper:
    """`ccmux` is the shell command that runs ccmux for this server."""

    def __init__(
        self, server: Server, loop: Loop, theme: Theme, programs: Mapping[str, Program], ccmux: str
    ) -> None:
        self._server, self._loop, self._theme, self._ccmux = server, loop, theme, ccmux
        width = int(server.expand(f"#{{{SIDEBAR_WIDTH}}}") or theme.settings.sidebar_width)
        self._placer = Placer(width, _directory(), homes(server))
        self._asks = Asks(server, loop, programs, self._draw_soon)
        self._snapshot = Snapshot()
        self._sessions: Sequence[Session] = ()
        self._terminals: dict[str, Terminal] = {}  # by pane: those in view
        self._rows: dict[str, list[Row]] = {}
        self._frame = Alarm(loop, self._draw)
        self._retry = Alarm(loop, lambda: server.send(WAKE))
        self._drawn_at = 0.0
        server.send(guards.install(server, ccmux))

    @property
    def complaint(self) -> str | None:
        """Why no client has it."""
        needed, clients = self._placer.width + 1 + LEAST_REST, self._snapshot.clients
        is_narrow = clients and all(client.window_width < needed for client in clients)
        return f"the sidebar needs a window of {needed} columns; widen yours" if is_narrow else None

    def follow(self, snapshot: Snapshot) -> None:
        before, self._snapshot = self._snapshot, snapshot
        repairs = [] if snapshot.sidebar_hooks_are_whole else guards.install(self._server, self._ccmux)
        if commands := [*repairs, *self._placer.commands(snapshot)]:
            self._server.send(commands, once=True)
        if self._placer.retry_in:
            self._retry.set(self._placer.retry_in)
        in_view = {bar.id: bar for bar in self._in_view()}
        for pane in self._terminals.keys() - in_view.keys():
            self._terminals.pop(pane).close()
            self._rows.pop(pane, None)
        for pane in in_view.keys() - self._terminals.keys():
            self._open(in_view[pane])
        if commands or [client.layout for client in before.clients] != [
            client.layout for client in snapshot.clients
        ]:
            for terminal in self._terminals.values():
                terminal.forget()

    def show(self, sessions: Sequence[Session]) -> None:
        self._sessions = [session for session in sessions if session.state is not State.ENDED]
        self._asks.follow(self._sessions if self._terminals else ())
        self._draw_soon()

    def close(self) -> None:
        """The panes stay."""
        self._asks.follow(())
        while self._terminals:
            self._terminals.popitem()[1].close()

    def _in_view(self) -> list[Sidebar]:
        windows = {client.window for client in self._snapshot.clients if not client.is_zoomed}
        return [bar for bar in self._snapshot.sidebars if bar.window in windows]

    def _open(self, bar: Sidebar) -> None:
        with suppress(OSError):
            if ProcessTable().read(bar.pid):  # or its terminal may be another pane's by now
                self._terminals[bar.id] = Terminal(bar.tty, self._loop, partial(self._jump, bar))

    def _draw_soon(self) -> None:
        if (pause := self._drawn_at + _PACE - time.monotonic()) > 0:
            self._frame.set(pause)
        else:
            self._draw()

    def _draw(self) -> None:
        self._drawn_at = time.monotonic()
        for bar in (bar for bar in self._snapshot.sidebars if bar.id in self._terminals):
            size = bar.width, bar.height
            viewed = {client.pane for client in self._snapshot.clients if client.window == bar.window}
            painter = SidebarPainter(self._theme, size, self._asks.texts, time.time())
            rows = self._rows[bar.id] = painter.rows(self._sessions, viewed)
            self._terminals[bar.id].show([escaped(row.line) for row in rows], size)

    def _jump(self, bar: Sidebar, y: int) -> None:
        rows = self._rows.get(bar.id, [])
        if not (self._theme.settings.mouse and 0 <= y < len(rows)) or (session := rows[y].session) is None:
            return
        try:
            listing = ("list-clients", "-F", "#{client_activity} #{window_id} #{client_name}")
            viewers = [line.split(" ", 2) for line in self._server.run(listing) if f" {bar.window} " in line]
            client = max(viewers, default=[None] * 3)[2]
            if session.pane:
                Navigator(self._server, client).go(session.pane)
            elif client:  # attaching takes long, and says what is wrong by itself
                words = shlex.join(["jump", "--client", client, "--", session.id or session.shown_name])
                self._server.run(
                    ("run-shell", "-b", f"#{{{COMMAND}}} {words.replace('#', '##')} 2>&1 || true")
                )
        except NoServer:
            raise
        except (CcmuxError, ValueError):  # the pane has closed meanwhile
            return


def _directory() -> str:
    """By this, the shell that tmux-resurrect puts in a sidebar's place is known."""
    with suppress(OSError):
        make_private(state_dir())
        make_private(folder := f"{state_dir()}/{SIDEBAR_FOLDER}")
        return folder
    return "/"
