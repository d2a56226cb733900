"""Finding OpenCode's processes, and which run of its log each is."""

import os
import re
from contextlib import suppress
from os.path import join
from typing import NamedTuple

from ccmux.sources.common.argv import is_script
from ccmux.sources.common.finder import outermost, precedence
from ccmux.sources.opencode.formats.commandline import Invocation, is_opencode_name, read_arguments
from ccmux.sources.opencode.formats.log import last_run
from ccmux.system.files import names_in, read_small
from ccmux.system.platform import has_linux_shortcuts
from ccmux.system.process_readers.base import Process
from ccmux.system.processes import ProcessTable
from ccmux.system.tail import lines_back

_VARIABLES = "HOME|XDG_(DATA|CACHE|CONFIG)_HOME|OPENCODE_DB"
_LAST_LINES = 64 << 10


class Launch(NamedTuple):
    """What does not change while a process lives."""

    invocation: Invocation
    variables: dict[str, str]
    data: str  # XDG_DATA_HOME
    store: str
    log: str


def search(table: ProcessTable, root: int) -> Process | None:
    def is_opencode(process: Process) -> bool:
        return any(map(is_opencode_name, (process.name, *process.argv[:1]))) and not is_script(process.argv)

    found = (one for one in outermost(table, root, is_opencode) if not read_arguments(one.argv).is_utility)
    return min(
        found, key=lambda process: precedence(process, read_arguments(process.argv).prints), default=None
    )


def launch_of(table: ProcessTable, process: Process) -> Launch:
    variables = table.variables(process.pid, _VARIABLES)
    usual = join(variables.get("HOME") or os.path.expanduser("~"), ".local/share")
    data = table.outer_path(process.pid, variables.get("XDG_DATA_HOME") or usual)
    store = join(data, "opencode", variables.get("OPENCODE_DB") or "opencode.db")
    return Launch(
        read_arguments(process.argv), variables, data, store, join(data, "opencode/log/opencode.log")
    )


def run_of(pid: int, log: str) -> str | None:
    """No line names a process. But its position in the log is the end of the last line that it wrote."""
    ends = [0]
    for descriptor in names_in(f"/proc/{pid}/fd") if has_linux_shortcuts() else ():
        with suppress(OSError):
            if os.readlink(f"/proc/{pid}/fd/{descriptor}").endswith("/opencode/log/opencode.log"):
                ends += map(
                    int, re.findall(rb"^pos:\s+(\d+)", read_small(f"/proc/{pid}/fdinfo/{descriptor}"))
                )
    with suppress(OSError):
        return last_run(next(lines_back(log, _LAST_LINES, max(ends)), b"")) if max(ends) else None
    return None
