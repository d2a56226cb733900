"""Whether a process in a pane runs under something that may confine it, such as a sandbox or another user."""

import os
import re

from ccmux.system.files import read_small
from ccmux.system.processes import ProcessTable, is_shell
from ccmux.system.sandbox import namespace

# They start a program, and take nothing from it.
_LAUNCHERS = re.compile(
    r"node.*|bunx?|np[mx].*|pnpm|yarn|volta.*|mise|env|time(out)?|make|script|login|caffeinate"
    r"|[Pp]ython[\d.]*|perl"
)
_NAMESPACES = ("net", "mnt", "user", "pid")  # only Linux has them


def confinement(pid: int, program: str) -> str | None:
    """What it runs under, in a few words. A launcher may have the name of its `program`."""
    table = ProcessTable()
    for parent in table.ancestors(pid):
        if parent.name.startswith("tmux"):
            return _difference(table, pid, parent.pid)
        first_word = "".join(parent.argv[:1]).partition(" ")[0]
        name = os.path.basename(first_word).lstrip("-") or parent.name
        if not (is_shell(name) or _LAUNCHERS.fullmatch(name) or name.lstrip(".").startswith(program)):
            return name[:100]
    return None


def _difference(table: ProcessTable, pid: int, server: int) -> str | None:
    """What is left of a wrapper that has made way for the program, as `unshare` does."""
    if _differ(table.user(pid), table.user(server)):
        return "another user"
    # Landlock and seccomp filters need this, and leave no other sign.
    if _gains_no_privileges(pid) and not _gains_no_privileges(server):
        return "a sandbox"
    has_own_namespace = any(_differ(namespace(pid, kind), namespace(server, kind)) for kind in _NAMESPACES)
    return "a sandbox" if has_own_namespace else None


def _differ(one: object, other: object) -> bool:
    """False unless both are known."""
    return one is not None and other is not None and one != other


def _gains_no_privileges(pid: int) -> bool:
    return b"\nNoNewPrivs:\t1" in read_small(f"/proc/{pid}/status")
