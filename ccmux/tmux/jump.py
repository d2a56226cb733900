"""Moving a client to a pane, and remembering the way back."""

import os
from collections.abc import Sequence

from ccmux.errors import CcmuxError
from ccmux.model.session import Session
from ccmux.tmux import queue
from ccmux.tmux.commands import Command, set_variable, set_variable_to_format, when
from ccmux.tmux.names import BACK, QUEUE
from ccmux.tmux.server import Server

_PLACE = "#{pane_id} #{window_zoomed_flag}"
_PANES = "#{W:#{P:#{pane_id} }}"  # of a tmux session


def jump_by_key(pane: str) -> list[Command]:
    """For a binding, where `pane` is a format. It is what `Navigator.go` does, with no process."""
    return [
        set_variable_to_format(BACK, _PLACE),
        ("run-shell", "-C", f"switch-client -t '{_target(pane)}'"),
    ]


def _target(pane: str) -> str:
    """A format. Given only a pane, tmux may choose a grouped session, and so move its clients too."""
    is_in_this_session = f"#{{m:* {pane} *, {_PANES}}}"
    return f"#{{?{is_in_this_session},#{{session_id}}:.,}}{pane}"


class Navigator:
    """Without a named client it moves the one last used; with none attached, tmux's current pane."""

    def __init__(self, server: Server, client: str | None = None) -> None:
        self._server = server
        template = "#{client_control_mode} #{client_activity} #{session_id} #{client_name}"
        rows = [line.split(" ", 3) for line in server.run(("list-clients", "-F", template), check=False)]
        rows = [row for row in rows if client in (None, row[3])]
        if client and not rows:
            raise CcmuxError(f"tmux has no client called {client}", "`tmux list-clients` names them")
        current = server.expand("#{session_id}")
        own = current if os.environ.get("TMUX") else None
        chosen = max(rows, key=lambda row: (row[0] == "0", row[2] == own, int(row[1])), default=None)
        self.client = chosen[3] if chosen else None
        self.session = chosen[2] if chosen else current

    def next(self, sessions: Sequence[Session]) -> bool:
        """Go to whoever needs the user most. Called again, it goes on down the queue."""
        self._server.run(set_variable(QUEUE, queue.text(sessions)), *queue.choose(self.session))
        if pane := self._server.expand(queue.CHOSEN_PANE):
            self.go(pane)
        return bool(pane)

    def back(self) -> bool:
        pane, _, was_zoomed = self._server.expand(f"#{{{BACK}}}").partition(" ")
        if not pane or self._server.expand("#{pane_id}", pane) != pane:
            return False
        zoom = when("#{?window_zoomed_flag,0,1}", ("resize-pane", "-Z", "-t", pane), target=pane)
        self.go(pane, *([zoom] if was_zoomed == "1" else []))
        return True

    def go(self, pane: str, *also: Command) -> None:
        here, was_zoomed, *panes = self._server.expand(f"{_PLACE} {_PANES}", f"{self.session}:").split()
        target = f"{self.session}:.{pane}" if pane in panes else pane  # as `_target` has it
        moves: list[Command] = [("select-window", "-t", target), ("select-pane", "-t", target)]
        if self.client:
            moves = [("switch-client", "-c", self.client, "-t", target)]
        remember = [set_variable(BACK, f"{here} {was_zoomed}")] if pane != here else []
        self._server.run(*moves, *remember, *also)
