"""Seeing through a pane that holds the client of another tmux server on this machine."""

import os
from contextlib import suppress
from getopt import GetoptError, getopt

from msgspec.structs import replace

from ccmux.errors import CcmuxError
from ccmux.model.screen import Pane
from ccmux.system.processes import Process, ProcessTable
from ccmux.tmux.server import Server
from ccmux.tmux.snapshot import take_snapshot

_FLAGS = "2CDdlNqUuVvc:f:L:S:T:"
_PATIENCE = 0.5


def seen_through(pane: Pane, server_pid: int | None) -> Pane:
    """With the process and the title of the inner pane that it shows, so that any source can look there."""
    table = ProcessTable()
    clients = (process for process in table.descendants(pane.pid) if process.name.startswith("tmux"))
    for process in clients:
        with suppress(CcmuxError, GetoptError):
            inner = take_snapshot(Server(_socket_of(process, table), timeout=_PATIENCE))
            shown = next((client.pane for client in inner.clients if client.tty == pane.tty), None)
            if shown in inner.views and inner.server_pid != server_pid:
                there = inner.views[shown].pane
                return replace(pane, pid=there.pid, command=there.command, title=there.title, is_nested=True)
    return pane


def _socket_of(client: Process, table: ProcessTable) -> str:
    flags = dict(getopt(list(client.argv[1:]), _FLAGS)[0])
    variables = table.variables(client.pid, "TMUX|TMUX_TMPDIR")
    if "-S" in flags:
        return os.path.join(table.cwd(client.pid) or "/", flags["-S"])
    if "TMUX" in variables and "-L" not in flags:
        return variables["TMUX"].rsplit(",", 2)[0]
    return f"{variables.get('TMUX_TMPDIR', '/tmp')}/tmux-{os.getuid()}/{flags.get('-L', 'default')}"
