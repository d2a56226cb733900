"""Whether a process in a pane runs under something that may confine it, such as a sandbox or another user."""

import os
import re
from contextlib import suppress

import psutil

from ccmux.system.files import read_small
from ccmux.system.processes import is_shell

# They start a program, and take nothing from it.
_LAUNCHERS = re.compile(
    r"node.*|bunx?|np[mx].*|pnpm|yarn|volta.*|mise|env|time(out)?|make|script|login|caffeinate"
    r"|[Pp]ython[\d.]*|perl"
)
_NAMESPACES = ("net", "mnt", "user", "pid")


def confinement(pid: int, program: str) -> str | None:
    """What it runs under, in a few words. A launcher may have the name of its `program`."""
    with suppress(psutil.Error, OSError):
        process = psutil.Process(pid)
        for parent in process.parents():
            if parent.name().startswith("tmux"):
                return _difference(process, parent)
            first_word = "".join(parent.cmdline()[:1]).partition(" ")[0]
            name = os.path.basename(first_word).lstrip("-") or parent.name()
            if not (is_shell(name) or _LAUNCHERS.fullmatch(name) or name.lstrip(".").startswith(program)):
                return name[:100]
    return None


def _difference(process: psutil.Process, server: psutil.Process) -> str | None:
    """What is left of a wrapper that has made way for the program, as `unshare` does."""
    if process.uids().effective != server.uids().effective:
        return "another user"
    # Landlock and seccomp filters need this, and leave no other sign.
    if _gains_no_privileges(process.pid) and not _gains_no_privileges(server.pid):
        return "a sandbox"
    for kind in _NAMESPACES:
        with suppress(OSError):  # only Linux has them
            if os.readlink(f"/proc/{process.pid}/ns/{kind}") != os.readlink(f"/proc/{server.pid}/ns/{kind}"):
                return "a sandbox"
    return None


def _gains_no_privileges(pid: int) -> bool:
    return b"\nNoNewPrivs:\t1" in read_small(f"/proc/{pid}/status")
