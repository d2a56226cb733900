"""`ccmux run`. `start` runs it with --detached, and the watchdog with --rescue."""

import logging
import os
import sys
from argparse import Namespace
from contextlib import suppress

from ccmux.errors import CcmuxError
from ccmux.monitor import lifecycle
from ccmux.monitor.service import Service
from ccmux.monitor.watchdog import MOST_CRASHES, Watchdog, with_this_crash
from ccmux.surfaces.giveback import give_back
from ccmux.system.log import log_path, start_logging
from ccmux.tmux import owner
from ccmux.tmux.server import NoServer, Server

_log = logging.getLogger(__name__)


def run(arguments: Namespace) -> None:
    server = Server(arguments.socket_path, arguments.socket_name)
    server.check()
    start_logging(server.socket, also_stderr=not arguments.detached)
    me = owner.myself(owner.build())
    if not _take_over(server, me, arguments):
        return
    crashes = with_this_crash(arguments.crashes) if arguments.rescue else []
    # A monitor in the foreground has no terminal to come back to.
    if crashes and (len(crashes) > MOST_CRASHES or not arguments.detached):
        _log.error("the monitor died, and will not be started again; giving everything back")
        give_back(server)
        return
    rescue = [*lifecycle.command_line(server), "run", "--rescue", str(me), "--crashes", *map(str, crashes)]
    watchdog = Watchdog([*rescue, "--detached"] if arguments.detached else rescue)
    _log.info("monitor %s %s as pid %s", me.build, "restarted" if crashes else "started", me.pid)
    try:
        with suppress(NoServer):
            Service(server, str(me)).run(_detach if arguments.detached else lambda: None)
            if owner.holder(server) == me:
                give_back(server)
    except Exception as error:
        _log.exception("the monitor failed")
        raise CcmuxError(f"the monitor failed: {error}; see {log_path(server.socket)}") from error
    watchdog.dismiss()
    _log.info("monitor ended")


def _take_over(server: Server, me: owner.Owner, arguments: Namespace) -> bool:
    if arguments.rescue:
        return owner.take(server, owner.parse(arguments.rescue), me)
    holder = owner.holder(server)
    if not (holder and holder.process()) and owner.take(server, holder, me):
        return True
    if arguments.detached:
        return False
    raise CcmuxError("a monitor already runs on this server; end it first with `ccmux stop`")


def _detach() -> None:
    """Tell `ccmux start` that all is well, and let go of its pipe."""
    with suppress(OSError):
        os.write(sys.stdout.fileno(), f"\n{lifecycle.READY}\n".encode())
    nowhere = os.open(os.devnull, os.O_WRONLY)
    for stream in (sys.stdout, sys.stderr):
        os.dup2(nowhere, stream.fileno())
    os.close(nowhere)
