"""Moving a client to a pane, and remembering the way back."""

import os
import shlex
from collections.abc import Mapping, Sequence

from ccmux.errors import CcmuxError
from ccmux.model import Mark, Session
from ccmux.tmux.keys import BACK, VISITED
from ccmux.tmux.server import Command, Server

_WANTING = (Mark.WAITING, Mark.FAILED, Mark.FINISHED)


class Navigator:
    """Without a named client it moves the one last used; with none attached, tmux's current pane."""

    def __init__(self, server: Server, client: str | None = None) -> None:
        self._server = server
        template = "#{client_control_mode} #{client_activity} #{pane_id} #{session_id} #{client_name}"
        rows = [line.split(" ", 4) for line in server.run(("list-clients", "-F", template), check=False)]
        rows = [row for row in rows if client in (None, row[4])]
        if client and not rows:
            raise CcmuxError(f"tmux has no client called {client}")
        own = server.expand("#{session_id}") if os.environ.get("TMUX") else None
        chosen = max(rows, key=lambda row: (row[0] == "0", row[3] == own, int(row[1])), default=None)
        self.client = chosen[4] if chosen else None
        self.pane = chosen[2] if chosen else server.expand("#{pane_id}")
        self._session = chosen[3] if chosen else None

    def next(self, sessions: Sequence[Session]) -> Session | None:
        """Go to whoever needs the user most. Pressed again, it goes on down the queue."""
        queue = [one for one in sessions if one.pane and one.mark in _WANTING and self.pane not in one.panes]
        queue.sort(key=lambda session: session.urgency)
        if not queue:
            return None
        visited = self._server.options([VISITED])[VISITED].split()
        if visited[-1:] != [self.pane] or all(_visit(session) in visited for session in queue):
            visited = []
        session = next(session for session in queue if _visit(session) not in visited)
        assert session.pane
        self.go(
            session.pane,
            ("set-option", "-g", VISITED, " ".join([*visited[:-1], _visit(session), session.pane])),
        )
        return session

    def back(self) -> bool:
        pane = self._server.options([BACK])[BACK]
        if not pane or self._server.expand("#{pane_id}", pane) != pane:
            return False
        self.go(pane)
        return True

    def go(self, pane: str, *also: Command) -> None:
        moves: list[Command] = [("select-window", "-t", pane), ("select-pane", "-t", pane)]
        if self.client:
            moves = [("switch-client", "-c", self.client, "-t", pane)]
        remember = [("set-option", "-g", BACK, self.pane)] if pane != self.pane else []
        self._server.run(*moves, *remember, *also)

    def open(self, command: Sequence[str], variables: Mapping[str, str], cwd: str | None) -> str:
        """Run a command in a new window. It is typed at a shell, whose PATH has the user's programs."""
        where = ("-t", f"{self._session}:") if self._session else ()
        start = ("-c", cwd.replace("#", "##")) if cwd and os.path.isdir(cwd) else ()
        environment = [word for name, value in variables.items() for word in ("-e", f"{name}={value}")]
        [pane] = self._server.run(("new-window", "-P", "-F", "#{pane_id}", *where, *start, *environment))
        typed = ("send-keys", "-t", pane, "-l", shlex.join(command))
        self.go(pane, typed, ("send-keys", "-t", pane, "Enter"))
        return pane


def _visit(session: Session) -> str:
    """A session that needs the user anew counts as not visited."""
    return f"{session.pane}@{session.state}@{session.since or 0:.0f}"
