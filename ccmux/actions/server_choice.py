"""Which tmux server a host follows for the ccmux at the other end.

A command over ssh gets no TMUX_TMPDIR or PATH of an interactive shell, and knows of no `tmux -L`.
An agent's own $TMUX tells where its server is.
"""

import os
import re

from ccmux.live import Live
from ccmux.sources.registry import PROGRAMS
from ccmux.system.process_readers.base import Process
from ccmux.system.processes import NameWatch, ProcessTable, program_of
from ccmux.tmux.server import Server

_TMUX_PATIENCE = 3.0


class ServerChoice:
    def __init__(self, usual: Server) -> None:
        self._usual_socket = usual.socket
        self._table = ProcessTable()
        self._agents = NameWatch(tuple(PROGRAMS))  # without its pane, one may not be listed
        self._tried: set[str] = set()  # processes; one may turn out to be no session

    def better(self, live: Live) -> Server | None:
        """One with an agent in it, and the usual one before others. None to stay with that of `live`."""
        has_agent = any(session.panes for session in live.sessions if session.is_local)
        if has_agent and live.server.socket == self._usual_socket:
            return None
        pids = [*(session.pid for session in live.sessions if session.pid), *self._agents.pids()]
        for agent in filter(None, map(self._table.read, pids)):
            if agent.identity in self._tried or (found := self._server_of(agent)) is None:
                continue
            socket, pid = found
            is_followed = live.snapshot is not None and live.snapshot.server_pid == pid
            if not is_followed and (socket == self._usual_socket or not has_agent):
                self._tried.add(agent.identity)
                return Server(socket, timeout=_TMUX_PATIENCE, program=program_of(pid))
        return None

    def _server_of(self, agent: Process) -> tuple[str, int] | None:
        """The socket and the pid of the one that it runs below, if it is this user's agent."""
        servers = (above for above in self._table.ancestors(agent.pid) if above.name.startswith("tmux"))
        if (server := next(servers, None)) is None:
            return None
        variables = self._table.variables(agent.pid, "TMUX|HOME")
        place = re.fullmatch(rf"(/.*),{server.pid},\d+", variables.get("TMUX", ""))
        return (place[1], server.pid) if place and variables.get("HOME") == os.environ.get("HOME") else None
