"""Finding Codex's processes, and the threads that each runs: those whose files it holds open."""

import os
from collections.abc import Collection, Iterable, Iterator
from enum import Enum, auto
from pathlib import PurePath
from typing import NamedTuple

from ccmux.model.screen import Pane
from ccmux.sources.codex.formats.commandline import (
    Invocation,
    is_codex_name,
    is_launcher,
    read_arguments,
    split_flags,
)
from ccmux.sources.codex.formats.paths import rollout_id, thread_id
from ccmux.sources.codex.formats.thread import Command
from ccmux.sources.codex.formats.titles import Layout, read_layout, read_title
from ccmux.sources.codex.home import Home
from ccmux.sources.common.argv import is_script
from ccmux.sources.common.containers import Pairing
from ccmux.sources.common.finder import outermost, precedence
from ccmux.system.files import read_small
from ccmux.system.process_readers.base import Process
from ccmux.system.processes import ProcessTable, program_of


class Worker(NamedTuple):
    """A process that runs threads: the daemon, or a Codex that does without one."""

    process: Process
    threads: dict[str, str | None]  # by id, its rollout; it has none before its first prompt

    @property
    def started(self) -> float:
        return self.process.started

    @property
    def unprompted(self) -> set[str]:
        return {key for key, path in self.threads.items() if path is None}


class Evidence(Enum):
    """For the checkout in which a Codex works."""

    PROOF = auto()  # the footer, or the record of a thread that the title names
    HINT = auto()  # only one checkout comes into question, provided that the pane has a thread
    NONE = auto()


class Viewer(NamedTuple):
    """The Codex in a pane. It runs its own threads, or else shows the daemon's."""

    worker: Worker
    invocation: Invocation
    home: str
    layout: Layout
    began_in: str | None
    # It may have moved since, and only `directory.py` can tell:
    cwd: str | None
    other_cwds: frozenset[str] = frozenset()  # where else it may be
    evidence: Evidence = Evidence.PROOF

    @property
    def cwds(self) -> frozenset[str | None]:
        return self.other_cwds | {self.cwd}

    def is_cwd_a_guess(self, *, has_thread: bool) -> bool:
        """With no thread, it may have gone to any folder of the name that its title has."""
        return self.evidence is Evidence.NONE or (self.evidence is Evidence.HINT and not has_thread)


def search(table: ProcessTable, root: int) -> Process | None:
    """The Codex below a pane's process, or the launcher that is about to start one."""

    def is_codex(process: Process) -> bool:
        if is_launcher(process.argv):
            return not table.children(process.pid)
        names = (process.name, *process.argv[:1], program_of(process.pid) or "")
        return any(map(is_codex_name, names)) and not is_script(process.argv)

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
    names = set(projects.values())
    titled = [(pane, name) for pane in panes for name in names if read_title(pane.title, name).has_project]
    return {pane: by_key[key] for key, pane in pairing.pair(projects, titled).items()}


def viewer_of(table: ProcessTable, process: Process) -> Viewer:
    home, invocation = _home(table, process), read_arguments(process.argv)
    started_from = table.cwd(process.pid)
    cwd = started_from and os.path.normpath(os.path.join(started_from, invocation.directory))
    layout = read_layout(_configs(process, home, cwd))
    return Viewer(_worker(table, process), invocation, home, layout, began_in=cwd, cwd=cwd)


def daemon_of(table: ProcessTable, home: Home, contained: Collection[Process] = ()) -> Worker | None:
    """In a container, it has written down the pid by which it knows itself."""
    pid = home.daemon_pid() or -1
    inside = (
        other for other in contained if table.inner_pid(other.pid) == pid and _home(table, other) == home.path
    )
    process = next(inside, None) or table.read(pid)
    return _worker(table, process) if process and "app-server" in process.argv else None


def processes_of(command: Command, worker: Worker) -> list[Process]:
    """Those that may be it. Where /proc lists no children, this walks every process."""
    table = ProcessTable()
    children = filter(None, map(table.read, table.children(worker.process.pid)))
    return [child for child in children if command.may_have_begun(child.started)]


def _worker(table: ProcessTable, process: Process) -> Worker:
    paths = {path: key for path in table.open_files(process.pid) if (key := thread_id(path))}
    rollouts = sorted((path for path in paths if path.endswith(".jsonl")), key=rollout_id)
    threads = dict.fromkeys(paths.values()) | {
        paths[path]: table.outer_path(process.pid, path) for path in rollouts
    }
    return Worker(process, threads)


def _configs(process: Process, home: str, cwd: str | None) -> Iterator[str]:
    """The texts that may set its title, the strongest first."""
    given = [(flag, value) for flag, value in reversed(split_flags(process.argv[1:])[0]) if value]
    yield from (value for flag, value in given if flag in ("-c", "--config"))
    folders = (PurePath(cwd), *PurePath(cwd).parents) if cwd else ()
    in_project = (f"{folder}/.codex" for folder in folders if folder != PurePath(os.path.expanduser("~")))
    paths = (
        *(f"{folder}/config.toml" for folder in in_project),
        *(f"{home}/{value}.config.toml" for flag, value in given if flag in ("-p", "--profile")),
        f"{home}/config.toml",
    )
    yield from (read_small(path).decode(errors="replace") for path in paths)


def _home(table: ProcessTable, process: Process) -> str:
    variables = table.variables(process.pid, "CODEX_HOME|HOME")
    home = variables.get("CODEX_HOME") or os.path.join(variables.get("HOME") or "~", ".codex")
    return table.outer_path(
        process.pid, os.path.join(table.cwd(process.pid) or "/", os.path.expanduser(home))
    )
