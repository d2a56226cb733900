"""One monitor per server. The lock is a variable in the server itself, so it cannot be shared by two
servers, outlive its own, or depend on anyone's environment. It names its holder's process.
"""

import os
import sys
import zlib
from pathlib import Path
from typing import NamedTuple

import ccmux
from ccmux.system.process_readers.base import Process
from ccmux.system.processes import ProcessTable
from ccmux.tmux.commands import set_variable, when
from ccmux.tmux.names import OWNER
from ccmux.tmux.server import Server

STOPPING = "stopping"  # in place of a build: the holder is `ccmux stop`, at work


class Owner(NamedTuple):
    pid: int
    stamp: str
    started: int
    build: str

    def __str__(self) -> str:
        return "_".join(map(str, self))

    def process(self) -> Process | None:
        process = ProcessTable().read(self.pid)
        if process and process.stamp and self.stamp:
            return process if process.stamp == self.stamp else None
        return process if process and abs(process.started - self.started) < 2 else None


def build() -> str:
    """Changes with any upgrade, of the code or of its environment, even if the version number does not."""
    root = Path(ccmux.__file__).parent
    checksum = zlib.crc32(os.fsencode(sys.prefix))
    for path in sorted(root.rglob("*.py")):
        checksum = zlib.crc32(path.read_bytes(), checksum)
    return f"{ccmux.__version__}+{checksum:08x}"


def myself(role: str) -> Owner:
    process = ProcessTable().read(os.getpid())
    assert process
    return Owner(process.pid, process.stamp or "", round(process.started), role)


def parse(text: str) -> Owner | None:
    match text.split("_", 3):
        case [pid, stamp, started, role] if pid.isdecimal() and started.isdecimal():
            return Owner(int(pid), stamp, int(started), role)
    return None


def holder(server: Server) -> Owner | None:
    """Whoever took the lock last, alive or not."""
    return parse(server.expand(f"#{{{OWNER}}}"))


def take(server: Server, expected: Owner | None, successor: Owner) -> bool:
    """Replace `expected`, unless another has done so first. tmux runs one client's commands at a time."""
    is_free = f"#{{==:#{{{OWNER}}},{expected}}}" if expected else f"#{{?#{{m:*_*_*_*,#{{{OWNER}}}}},0,1}}"
    lines = server.run(
        when(is_free, set_variable(OWNER, str(successor))), ("display-message", "-p", f"#{{{OWNER}}}")
    )
    return lines == [str(successor)]
