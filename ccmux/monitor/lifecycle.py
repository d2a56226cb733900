"""Starting, stopping and replacing the monitor of a server."""

import os
import signal
import subprocess
import sys
import time
from contextlib import suppress

from ccmux.errors import CcmuxError
from ccmux.surfaces import panes
from ccmux.surfaces.giveback import give_back
from ccmux.system.loop import wait_until
from ccmux.tmux import owner
from ccmux.tmux.commands import set_variable
from ccmux.tmux.names import EXITS, RELOAD, SIDEBAR, WAKE
from ccmux.tmux.server import Server
from ccmux.tmux.snapshot import exits_text, take_snapshot

READY = "ready"
_PATIENCE = 10.0


def command_line(server: Server) -> list[str]:
    """How to run this same ccmux, for this server, from any directory."""
    return [sys.executable, "-P", "-m", "ccmux", "-S", server.socket]


def start(server: Server) -> None:
    """Returns once a monitor of this build runs with the present options."""
    for _ in range(3):
        holder = owner.holder(server)
        if holder is None or holder.process() is None:
            if _spawn(server):
                return
        elif holder.build == owner.STOPPING:
            _wait_for_exit(holder)
        elif holder.build != owner.build():
            _make_way(server)
        elif _reload(server, holder):
            return
        else:
            _make_way(server)  # it does not answer
    raise CcmuxError("other ccmux commands keep starting and stopping the monitor; try again")


def stop(server: Server) -> None:
    """Returns once the monitor has ended and everything is given back."""
    stopper = owner.myself(owner.STOPPING)
    while True:
        holder = owner.holder(server)
        if holder and holder.build == owner.STOPPING and not _wait_for_exit(holder):
            raise CcmuxError(
                f"another `ccmux stop` (pid {holder.pid}) has not finished",
                "wait for it, or end that process",
            )
        if holder:
            _signal(holder, 0)  # raises if it is another user's
        # Holding the lock keeps the monitor's watchdog from bringing it back.
        if owner.take(server, holder, stopper):
            break
    if holder:
        _signal(holder, signal.SIGTERM)
        _signal(holder, signal.SIGCONT)
        if not _wait_for_exit(holder):
            _signal(holder, signal.SIGKILL)
    give_back(server)


def _make_way(server: Server) -> None:
    """Stop the monitor, but keep for its successor what only it could know."""
    snapshot = take_snapshot(server)
    stop(server)
    marks = (panes.mark_unseen(pane, True) for pane in snapshot.unseen_panes)
    server.run(
        *marks,
        set_variable(EXITS, exits_text(snapshot.exits)),
        set_variable(SIDEBAR, snapshot.sidebar or None),
    )


def _signal(holder: owner.Owner, number: int) -> None:
    try:
        with suppress(ProcessLookupError):
            if holder.process():
                os.kill(holder.pid, number)
    except PermissionError:
        raise CcmuxError(
            f"the monitor of this server (pid {holder.pid}) belongs to another user", "run ccmux as that user"
        ) from None


def _wait_for_exit(holder: owner.Owner) -> bool:
    return wait_until(lambda: holder.process() is None, _PATIENCE)


def _reload(server: Server, holder: owner.Owner) -> bool:
    server.run(set_variable(RELOAD, f"{os.getpid()}-{time.monotonic_ns()}"), *WAKE)
    is_over = wait_until(lambda: not server.expand(f"#{{{RELOAD}}}") or holder.process() is None, _PATIENCE)
    return is_over and holder.process() is not None


def _spawn(server: Server) -> bool:
    """False if another monitor was quicker."""
    monitor = subprocess.Popen(
        [*command_line(server), "run", "--detached"],
        cwd="/",
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        start_new_session=True,
    )
    assert monitor.stdout
    with monitor.stdout:
        said = monitor.stdout.read().decode(errors="replace").strip().rpartition("\n")[2]
    if said == READY:
        return True
    if monitor.wait() == 0:
        return False
    if said:
        raise CcmuxError(said.removeprefix("ccmux: "))
    raise CcmuxError(f"the monitor ended with status {monitor.returncode}", "run `ccmux doctor`")
