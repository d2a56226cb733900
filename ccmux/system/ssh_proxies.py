"""What a ProxyCommand has started. Its ssh may be out of the runner's reach, and so become a master.

A master that runs as `ssh -W` exits when its own forwarding ends, whoever shares it (OpenSSH 9.2).
Sparing it is therefore not enough: it has to stop listening before a login of the user's finds it.
"""

import os
import re
import signal
import subprocess
from collections.abc import Iterator
from contextlib import suppress

import psutil

_ERRORS = (psutil.Error, OSError, SystemError, RuntimeError)  # the last two on macOS
_FIRST_NAME = re.compile(r"(.+)\.\w{16}")  # ssh binds its socket to this, and then links it to ControlPath
_LONGEST_STOP = 1.0


def stop_masters(session: int) -> None:
    """Each keeps its own connection, and takes no other."""
    for process in _members(session):
        with suppress(*_ERRORS, subprocess.TimeoutExpired):
            paths = [found[1] for name in _sockets(process) if (found := _FIRST_NAME.fullmatch(name))]
            if len(paths) == 1 and os.path.exists(paths[0]):
                stop = ("-F", os.devnull, "-S", paths[0].replace("%", "%%"), "-O", "stop", "unused")
                subprocess.run([process.exe(), *stop], input=b"", capture_output=True, timeout=_LONGEST_STOP)


def end_unshared(session: int) -> None:
    """The others end with the last login that needs them. One that hangs before its login is never needed."""
    members, needed = list(_members(session)), set()
    for process in members:
        with suppress(*_ERRORS):
            # Under ControlPersist the master has left the session, but its own proxy is still a child here.
            if names := _sockets(process):
                needed.update(process.children(recursive=True))
            if len(list(filter(_FIRST_NAME.fullmatch, names))) > 1:
                needed.add(process)
    if not needed:  # this also reaches one that has started since
        with suppress(OSError):
            os.killpg(session, signal.SIGKILL)
    for process in set(members) - needed:
        with suppress(*_ERRORS):
            process.kill()


def _members(session: int) -> Iterator[psutil.Process]:
    """Without its leader, which is ccmux's own ssh. A wrapper such as `timeout` leaves the process group."""
    for pid in psutil.pids():
        with suppress(*_ERRORS):
            if pid not in (0, session) and os.getsid(pid) == session:
                yield psutil.Process(pid)


def _sockets(process: psutil.Process) -> list[str]:
    """The names of an ssh's Unix sockets: a master's own is there once more for each login that shares it."""
    is_ssh = os.path.basename(process.exe()) == "ssh"
    return [str(socket.laddr) for socket in process.net_connections("unix")] if is_ssh else []
