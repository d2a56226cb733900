"""Finding Codex's processes, and the threads that each runs: those whose files it holds open."""

import os
import re
from collections.abc import Collection, Iterable
from typing import NamedTuple

from ccmux.model.screen import Pane
from ccmux.sources.codex.formats.commandline import Invocation, is_launcher, read_arguments
from ccmux.sources.codex.home import Home
from ccmux.sources.codex.program import CODEX
from ccmux.sources.codex.rollout import thread_id
from ccmux.sources.common.argv import is_script
from ccmux.sources.common.containers import Pairing
from ccmux.sources.common.finder import outermost, precedence
from ccmux.system.processes import Process, ProcessTable, exact_start

_BEFORE_PROJECT = re.compile(r".*( \| |[⠀-⣿] )")  # in a title


class Worker(NamedTuple):
    """A process that runs threads: the daemon, or a Codex that does without one."""

    process: Process
    started: float
    threads: dict[str, str | None]  # by id, its rollout; it has none before its first prompt


class Viewer(NamedTuple):
    """The Codex in a pane. It runs its own threads, or else shows the daemon's."""

    worker: Worker
    invocation: Invocation
    home: str
    cwd: str | None


def search(table: ProcessTable, root: int) -> Process | None:
    """The Codex below a pane's process, or the launcher that is about to start one."""

    def is_codex(process: Process) -> bool:
        if is_launcher(process.argv):
            return not table.children(process.pid)
        return process.name == CODEX.name and not is_script(process.argv)

    every = outermost(table, root, is_codex)
    found = (process for process in every if not read_arguments(process.argv).is_utility)
    return min(found, key=lambda process: precedence(process, not is_interactive(process)), default=None)


def is_interactive(process: Process) -> bool:
    invocation = read_arguments(process.argv)
    return not (invocation.prints or invocation.is_utility or is_launcher(process.argv))


def paired(
    table: ProcessTable, contained: Iterable[Process], panes: Iterable[Pane], pairing: Pairing
) -> dict[str, Process]:
    """Those in containers, by the pane whose title names their project."""
    by_key = {process.identity: process for process in contained if is_interactive(process)}
    projects = {key: os.path.basename(table.cwd(process.pid) or "") for key, process in by_key.items()}
    if not all(projects.values()):  # one that cannot be inspected may be in any of them
        return {}
    titled = [(pane, _BEFORE_PROJECT.sub("", pane.title)) for pane in panes]
    return {pane: by_key[key] for key, pane in pairing.pair(projects, titled).items()}


def viewer_of(table: ProcessTable, process: Process) -> Viewer:
    worker, home = _worker(table, process), _home(table, process)
    return Viewer(worker, read_arguments(process.argv), home, table.cwd(process.pid))


def daemon_of(table: ProcessTable, home: Home, contained: Collection[Process] = ()) -> Worker | None:
    """In a container, it has written down the pid by which it knows itself."""
    pid = home.daemon_pid() or -1
    inside = (
        other for other in contained if table.inner_pid(other.pid) == pid and _home(table, other) == home.path
    )
    process = next(inside, None) or table.read(pid)
    return _worker(table, process) if process and "app-server" in process.argv else None


def _worker(table: ProcessTable, process: Process) -> Worker:
    threads: dict[str, str | None] = {}
    for path in table.open_files(process.pid):
        if (key := thread_id(path)) and path.endswith(".jsonl"):
            threads[key] = table.outer_path(process.pid, path)
        elif key:
            threads.setdefault(key, None)
    return Worker(process, exact_start(process), threads)


def _home(table: ProcessTable, process: Process) -> str:
    variables = table.variables(process.pid, "CODEX_HOME|HOME")
    home = variables.get("CODEX_HOME") or os.path.join(variables.get("HOME") or "~", ".codex")
    return table.outer_path(
        process.pid, os.path.join(table.cwd(process.pid) or "/", os.path.expanduser(home))
    )
