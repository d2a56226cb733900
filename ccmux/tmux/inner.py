"""The panes of other tmux servers on this machine, whose clients run in this server's panes."""

import os
import time
from getopt import GetoptError, getopt

from msgspec.structs import replace

from ccmux.errors import CcmuxError
from ccmux.model.screen import Pane
from ccmux.system.processes import ProcessTable
from ccmux.tmux.server import NoAnswer, Server
from ccmux.tmux.snapshot import Snapshot, take_snapshot

_FLAGS = "2CDdlNqUuVvc:f:L:S:T:"
_PATIENCE = 1.5
_AFTER_A_STALL = 10.0


class InnerTmux:
    """No event tells of a change there, and a look costs a fork. So the last one stands until `forget`."""

    def __init__(self) -> None:
        self._sockets: dict[str, str | None] = {}  # by outer pane: of the client in it
        self._snapshots: dict[str, Snapshot] = {}  # by socket; also once its client has gone
        self._fresh: set[str] = set()  # sockets
        self.stuck_until: dict[str, float] = {}  # by socket: it did not answer, and is left alone till then

    def forget(self) -> None:
        self._sockets, self._fresh = {}, set()

    def panes(self, outer: Snapshot) -> dict[str, Pane]:
        """The outer panes and the inner ones. One in view takes the place of the pane that shows it."""
        panes = {pane.id: pane for pane in outer.panes}
        clients = [pane for pane in outer.panes if pane.command.startswith("tmux")]
        self._sockets = {pane.id: self._sockets.get(pane.id) or _socket_in(pane) for pane in clients}
        for socket in {
            *self._snapshots,
            *self.stuck_until,
            *filter(None, self._sockets.values()),
        } - self._fresh:
            self._look(socket)
        for inner in self._snapshots.values():
            shown = {
                client.pane: pane for client in inner.clients for pane in clients if client.tty == pane.tty
            }
            for there in inner.panes if inner.server_pid != outer.server_pid else ():
                place = shown.get(there.id) or Pane(id=f"%-{there.pid}", pid=0, is_out_of_sight=True)
                panes[place.id] = replace(
                    place, pid=there.pid, command=there.command, title=there.title, is_nested=True
                )
        return panes

    def _look(self, socket: str) -> None:
        self._fresh.add(socket)
        if time.monotonic() < self.stuck_until.get(socket, 0):
            return
        self.stuck_until.pop(socket, None)
        try:
            self._snapshots[socket] = take_snapshot(Server(socket, timeout=_PATIENCE))
        except NoAnswer:
            self.stuck_until[socket] = time.monotonic() + _AFTER_A_STALL
        except CcmuxError:
            self._snapshots.pop(socket, None)


def _socket_in(pane: Pane) -> str | None:
    table = ProcessTable()
    client = next(
        (process for process in table.descendants(pane.pid) if process.name.startswith("tmux")), None
    )
    if client is None:
        return None
    try:
        flags = dict(getopt(list(client.argv[1:]), _FLAGS)[0])
    except GetoptError:
        return None
    variables = table.variables(client.pid, "TMUX|TMUX_TMPDIR")
    if "-S" in flags:
        return os.path.join(table.cwd(client.pid) or "/", flags["-S"])
    if "TMUX" in variables and "-L" not in flags:
        return variables["TMUX"].rsplit(",", 2)[0]
    return f"{variables.get('TMUX_TMPDIR', '/tmp')}/tmux-{os.getuid()}/{flags.get('-L', 'default')}"
