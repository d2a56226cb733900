"""`ccmux watch --link`: this machine's sessions, for a ccmux at the other end of ssh."""

import os
import sys
import time
from contextlib import suppress

import msgspec

from ccmux.actions.server_choice import ServerChoice
from ccmux.live import Live
from ccmux.model.session import Kind, RemoteTmux, Session, State
from ccmux.model.wire import HEARTBEAT, VERSION, TokenRequest, Update, entry_of
from ccmux.system.files import write_to_terminal
from ccmux.system.processes import ProcessTable, terminal_of
from ccmux.tmux.server import Server

_TOKEN_TIME = 0.1  # tmux's hook reads a title a moment after it was set
_BURST, _PACE = 3, 0.1  # after that many updates in a row, one in that many seconds


def serve(server: Server) -> None:
    """Ends with its standard input."""
    live, choice = Live(server, follow=True), ServerChoice(server)
    terminals: set[str] = set()
    unfinished = b""

    def take_requests() -> None:
        nonlocal unfinished
        if not (data := os.read(0, 1 << 16)):
            raise SystemExit
        *lines, unfinished = (unfinished + data).split(b"\n")
        for line in lines:
            with suppress(msgspec.DecodeError):
                request = msgspec.json.decode(line, type=TokenRequest)
                if request.terminal in terminals and request.token.isprintable():
                    _show_token(request)

    live.when_readable(0, take_requests)
    sessions, sent, due, paced_until = live.look(), None, 0.0, 0.0
    while True:
        real = (session for session in sessions if session.kind is not Kind.TITLE)
        listed = [entry_of(session, _terminals(session, live), _tmux(session, live)) for session in real]
        if listed != sent or time.monotonic() >= due:
            if other := choice.better(live):
                live.close()
                live = Live(other, follow=True)
                live.when_readable(0, take_requests)
                sessions = live.look()
                continue
            entries = tuple(msgspec.Raw(msgspec.json.encode(entry)) for entry in listed)
            sys.stdout.buffer.write(msgspec.json.encode(Update(VERSION, time.time(), entries)) + b"\n")
            sys.stdout.buffer.flush()
            terminals = {terminal for entry in listed for terminal in entry.terminals}
            sent, due = listed, time.monotonic() + HEARTBEAT
            paced_until = max(paced_until, time.monotonic()) + _PACE
            time.sleep(max(paced_until - _BURST * _PACE - time.monotonic(), 0))
        sessions = live.wait(max(due - time.monotonic(), 0))


def _tmux(session: Session, live: Live) -> RemoteTmux | None:
    server = live.server
    return RemoteTmux(server.program, server.socket) if session.pane and server.program else None


def _terminals(session: Session, live: Live) -> tuple[str, ...]:
    """Named by their logins. A file's times will not do: on macOS, each write changes them all."""
    table = ProcessTable()
    if session.panes and live.snapshot:
        users = {client.tty: client.pid for client in live.snapshot.clients if client.pane in session.panes}
    else:
        is_own = session.kind is Kind.INTERACTIVE and session.state is not State.SUSPENDED
        process = table.read(session.pid) if is_own and session.pid else None
        users = {path: process.pid} if process and (path := terminal_of(process)) else {}
    return tuple(f"{path}@{login}" for path, pid in users.items() if path and (login := table.login_of(pid)))


def _show_token(request: TokenRequest) -> None:
    tty = request.terminal.rpartition("@")[0]
    write_to_terminal(tty, f"\x1b[22;2t\x1b]2;{request.token}\x07")  # push the title, and set it
    time.sleep(_TOKEN_TIME)
    write_to_terminal(tty, "\x1b[23;2t")
