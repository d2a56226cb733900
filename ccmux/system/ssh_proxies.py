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


class Proxies:
    """The processes in the session of ccmux's own ssh."""

    def __init__(self, session: int) -> None:
        self._session = session
        self._needed: set[psutil.Process] = set()  # by a master that outlives the link

    def tend(self) -> None:
        """To be called until the first output of that ssh, and once after it."""
        for process in _members(self._session):
            with suppress(*_ERRORS, subprocess.TimeoutExpired):
                if not (names := _sockets(process)):
                    continue
                # Under ControlPersist the master has left the session, but its own proxy is a child here.
                self._needed.update(process.children(recursive=True))
                paths = [found[1] for found in map(_FIRST_NAME.fullmatch, names) if found]
                if len(paths) > 1:
                    self._needed.add(process)
                elif paths and os.path.exists(paths[0]):
                    _stop_listening(process.exe(), paths[0])

    def end(self) -> None:
        """Those that are needed end with their master. One that hangs before its login is never needed."""
        if not self._needed:
            with suppress(OSError):
                os.killpg(self._session, signal.SIGKILL)  # all at once, so that none starts another
        for process in set(_members(self._session)) - self._needed:
            with suppress(*_ERRORS):
                process.kill()


def _stop_listening(ssh: str, path: str) -> None:
    """The master keeps its own connection."""
    stop = [ssh, "-F", os.devnull, "-S", path.replace("%", "%%"), "-O", "stop", "unused"]
    subprocess.run(stop, input=b"", capture_output=True, timeout=_LONGEST_STOP)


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
