"""Finding Codex's processes, and the threads that each hosts: those whose files it holds open."""

import os
from collections import deque
from typing import NamedTuple

from ccmux.sources.codex.formats.commandline import Invocation, is_launcher, read_arguments
from ccmux.sources.codex.rollout import thread_id
from ccmux.system.processes import Process, ProcessTable, exact_start, open_files

_MOST_VISITED = 50


class Worker(NamedTuple):
    process: Process
    started: float
    threads: dict[str, str | None]  # by id, its rollout; it has none before its first prompt


class Viewer(NamedTuple):
    """The Codex in a pane. It hosts its own threads, or else shows the daemon's."""

    worker: Worker
    invocation: Invocation
    home: str
    cwd: str | None


def worker_of(process: Process) -> Worker:
    files = sorted(open_files(process.pid), key=lambda path: path.endswith(".jsonl"))
    threads = {key: path if path.endswith(".jsonl") else None for path in files if (key := thread_id(path))}
    return Worker(process, exact_start(process), threads)


def search(table: ProcessTable, root: int) -> tuple[Viewer | None, bool]:
    """The outermost Codex below a pane; and whether one is about to start there."""
    queue, found, is_starting = deque([root]), [], False
    for _ in range(_MOST_VISITED):
        if not queue:
            break
        if (process := table.read(queue.popleft())) is None:
            continue
        is_script = process.argv and os.path.basename(process.argv[0]) in ("sh", "bash", "zsh")
        if process.name != "codex" or is_script or is_launcher(process.argv):
            children = table.children(process.pid)
            is_starting |= is_launcher(process.argv) and not children
            queue += children
        elif not read_arguments(process.argv).is_utility:
            found.append(process)
    best = min(found, key=lambda one: (one.stopped, -one.started), default=None)
    if best is None:
        return None, is_starting
    variables, cwd = table.variables(best.pid, ("CODEX_HOME", "HOME")), table.cwd(best.pid)
    home = variables.get("CODEX_HOME") or os.path.join(variables.get("HOME") or "~", ".codex")
    home = os.path.realpath(os.path.join(cwd or "/", os.path.expanduser(home)))
    return Viewer(worker_of(best), read_arguments(best.argv), home, cwd), False
