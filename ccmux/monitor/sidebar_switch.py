"""Turning the sidebar on and off, as a variable in tmux says. Its code is imported only then."""

import shlex
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from ccmux.model.session import Session
from ccmux.monitor.lifecycle import command_line
from ccmux.render.theme import Theme
from ccmux.sources.registry import PROGRAMS
from ccmux.system.loop import Loop
from ccmux.system.processes import ProcessTable
from ccmux.tmux.commands import Command, set_variable
from ccmux.tmux.names import SIDEBAR, SIDEBAR_OPTIONS, SIDEBAR_WIDTH
from ccmux.tmux.server import Server
from ccmux.tmux.snapshot import Snapshot

if TYPE_CHECKING:
    from ccmux.surfaces.sidebar.keeper import SidebarKeeper


class SidebarSwitch:
    def __init__(self, server: Server, loop: Loop, tell: Callable[[str], object]) -> None:
        self._server, self._loop, self._tell = server, loop, tell
        self._keeper: SidebarKeeper | None = None
        self._state: str | None = None  # at the last snapshot

    def configure(self, theme: Theme) -> list[Command]:
        """What the user has toggled or dragged stands, until the option for it changes."""
        self._theme = theme
        self.close()
        now = ["on" if theme.settings.sidebar else "off", str(theme.settings.sidebar_width)]
        before = self._server.expand(f"#{{{SIDEBAR_OPTIONS}}}").split()
        is_toggled = not before and self._server.expand(f"#{{{SIDEBAR}}}")
        return [
            *([set_variable(SIDEBAR, now[0])] if now[:1] != before[:1] and not is_toggled else []),
            *([set_variable(SIDEBAR_WIDTH, None)] if now[1:] != before[1:] else []),
            set_variable(SIDEBAR_OPTIONS, " ".join(now)),
        ]

    def follow(self, snapshot: Snapshot) -> None:
        if not snapshot.is_whole:
            return
        before, state = self._state, snapshot.sidebar
        self._state = state
        if state != "paused" and (strays := _strays(snapshot)):
            self._close_strays(strays)
        elif state == "on":
            self._keeper = self._keeper or self._open()
            self._keeper.follow(snapshot)
            if before == "off" and (complaint := self._keeper.complaint):
                self._tell(complaint)
        elif snapshot.sidebars or (state == "off" and before in ("on", "paused")):
            from ccmux.surfaces.sidebar.removal import remove_sidebars

            self.close()
            remove_sidebars(self._server, keeps_guards=state == "paused")

    def show(self, sessions: Sequence[Session]) -> None:
        if self._keeper:
            self._keeper.show(sessions)

    def close(self) -> None:
        if self._keeper:
            self._keeper.close()
        self._keeper = None

    def _open(self) -> "SidebarKeeper":
        from ccmux.surfaces.sidebar.keeper import SidebarKeeper

        return SidebarKeeper(
            self._server, self._loop, self._theme, PROGRAMS, shlex.join(command_line(self._server))
        )

    def _close_strays(self, panes: Sequence[str]) -> None:
        from ccmux.surfaces.sidebar.removal import removing

        self._server.send(removing(self._server, panes, {}), once=True)


def _strays(snapshot: Snapshot) -> list[str]:
    """The shells that tmux-resurrect has put where sidebars were."""
    panes = (view.pane for view in snapshot.views.values() if view.is_in_sidebars_place)
    table = ProcessTable()
    return [
        pane.id
        for pane in panes
        if table.is_at_prompt(pane.pid, pane.command) and not table.children(pane.pid)
    ]
