"""Running the monitor under a watchdog, so that no title stays frozen however the monitor dies."""

import logging
import os
import shlex
import subprocess
import sys
import time
from collections.abc import Sequence
from contextlib import suppress

from ccmux.errors import CcmuxError
from ccmux.monitor import lifecycle
from ccmux.monitor.service import Service
from ccmux.surfaces.giveback import give_back
from ccmux.system.log import log_path, start_logging
from ccmux.tmux import owner
from ccmux.tmux.names import RESCUE
from ccmux.tmux.server import NoServer, Server

MOST_CRASHES = 5
_CRASH_MEMORY = 300.0  # seconds for which a crash counts
_log = logging.getLogger(__name__)


def run_monitor(server: Server, *, detached: bool, crashed: str | None, crashes: Sequence[float]) -> None:
    """A watchdog passes the owner that has `crashed`, and the times of the `crashes` before that."""
    start_logging(server.socket, also_stderr=not detached)
    me = owner.myself(owner.build())
    holder = owner.parse(crashed) if crashed else owner.holder(server)
    is_free = crashed or not (holder and holder.process())
    if not (is_free and owner.take(server, holder, me)):
        if crashed or detached:
            return
        raise CcmuxError("a monitor already runs on this server; end it first with `ccmux stop`")
    if crashed:
        now = time.monotonic()
        crashes = [*(moment for moment in crashes if now - moment < _CRASH_MEMORY), now]
        # A monitor in the foreground has no terminal to come back to.
        if len(crashes) > MOST_CRASHES or not detached:
            _log.error("the monitor died, and will not be started again; giving everything back")
            give_back(server)
            return
    rescue = [*lifecycle.command_line(server), "run", "--rescue", str(me), "--crashes", *map(str, crashes)]
    watchdog = _start_watchdog([*rescue, "--detached"] if detached else rescue)
    _log.info("monitor %s %s as pid %s", me.build, "restarted" if crashed else "started", me.pid)
    try:
        with suppress(NoServer):
            Service(server, str(me)).run(_detach if detached else lambda: None)
            if owner.holder(server) == me:
                give_back(server)
    except Exception as error:
        _log.exception("the monitor failed")
        raise CcmuxError(f"the monitor failed: {error}; see {log_path(server.socket)}") from error
    watchdog.communicate(b"\n")
    _log.info("monitor ended")


def _start_watchdog(rescue: Sequence[str]) -> subprocess.Popen[bytes]:
    """A sleeping shell that runs `rescue` if this process ends without sending it a line."""
    return subprocess.Popen(
        ["/bin/sh", "-c", f'read -r _ || eval "exec ${RESCUE}"'],
        # Kept out of the command line, so that `pkill -f ccmux` spares the watchdog.
        env=os.environ | {RESCUE: shlex.join(rescue)},
        cwd="/",
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )


def _detach() -> None:
    """Tell `ccmux start` that all is well, and let go of its pipe."""
    with suppress(OSError):
        os.write(sys.stdout.fileno(), f"\n{lifecycle.READY}\n".encode())
    nowhere = os.open(os.devnull, os.O_WRONLY)
    for stream in (sys.stdout, sys.stderr):
        os.dup2(nowhere, stream.fileno())
    os.close(nowhere)
