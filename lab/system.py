"""What every lab needs of Linux: a cache of programs, a network with no way out, and processes."""

from __future__ import annotations

import fcntl
import os
import socket
import struct
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

T = TypeVar("T")
TIMEOUT = 30.0


def cache() -> Path:
    base = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    return Path(os.environ.get("CCMUX_LAB_CACHE") or base / "ccmux-lab").absolute()


def npm_install(package: str, folder: str, command: str) -> Path:
    """A package's command, installed into that folder of the cache on first use."""
    prefix = cache() / folder
    executable = prefix / "node_modules/.bin" / command
    if not executable.exists():
        if is_isolated():
            raise RuntimeError(f"no network here: first install {package} with `python -m lab install`")
        subprocess.run(["npm", "install", "--prefix", str(prefix), package], check=True)
    return executable


def is_isolated() -> bool:
    """True in a network namespace where no interface but loopback is up."""
    return not any(_interface_flags(name) & 1 for _, name in socket.if_nameindex() if name != "lo")


def isolate(command: Sequence[str] | None = None) -> None:
    """Go on as `command`, or start this program again, in a network namespace with only loopback."""
    if command is None and is_isolated():
        return
    command = command or [sys.executable, *sys.orig_argv[1:]]
    rootless = ["--map-current-user", "--keep-caps"] if os.geteuid() else []
    os.execvp("unshare", ["unshare", "--net", *rootless, "--", *command])


def bring_up_loopback() -> None:
    if not (flags := _interface_flags("lo")) & 1:
        _interface_flags("lo", flags | 1)


def _interface_flags(name: str, new: int | None = None) -> int:
    get_flags, set_flags = 0x8913, 0x8914  # SIOCGIFFLAGS, SIOCSIFFLAGS
    with socket.socket() as sock:
        request = struct.pack("16sH22x", name.encode(), new or 0)
        reply = fcntl.ioctl(sock, get_flags if new is None else set_flags, request)
    return int(struct.unpack("16sH22x", reply)[1])


def wait_for(check: Callable[[], T | None], what: str, timeout: float = TIMEOUT) -> T:
    """Poll until `check` returns something truthy, and return that."""
    deadline = time.monotonic() + timeout
    while not (result := check()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"timed out waiting for {what}")
        time.sleep(0.05)
    return result


@dataclass(frozen=True)
class Process:
    pid: int
    ppid: int
    comm: str
    state: str
    start: str  # field 22 of /proc/<pid>/stat
    argv: tuple[str, ...]


def read_process(pid: int) -> Process | None:
    """A live process, or None for a zombie or a pid that is gone."""
    try:
        head, _, tail = Path(f"/proc/{pid}/stat").read_text(errors="replace").rpartition(") ")
        argv = Path(f"/proc/{pid}/cmdline").read_text(errors="replace").rstrip("\0").split("\0")
    except OSError:
        return None
    fields = tail.split()
    if fields[0] in "ZX":
        return None
    return Process(pid, int(fields[1]), head.partition("(")[2], fields[0], fields[19], tuple(argv))


def descendants(pid: int) -> list[Process]:
    """Live processes below `pid`, parents first."""
    children: list[str] = []
    with suppress(OSError):
        for task in os.listdir(f"/proc/{pid}/task"):
            with suppress(OSError):
                children += Path(f"/proc/{pid}/task/{task}/children").read_text().split()
    return [p for child in map(int, children) for p in (read_process(child), *descendants(child)) if p]
