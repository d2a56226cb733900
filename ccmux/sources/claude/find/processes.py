"""Which Claude Code processes live, and which pane each is in."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence

from msgspec import Struct

from ccmux.model.screen import Pane
from ccmux.sources.claude.find.config_dir import ConfigDir
from ccmux.sources.claude.formats import paths, settings
from ccmux.sources.claude.formats.commandline import Invocation, is_claude, read_arguments
from ccmux.sources.claude.formats.jobs import Daemon, Roster
from ccmux.sources.claude.formats.sidecars import ProcessRecord, SessionFile, mac_start_time
from ccmux.sources.common.argv import is_script
from ccmux.sources.common.decoding import seconds
from ccmux.sources.common.finder import Finder, outermost, precedence
from ccmux.system.loop import Loop
from ccmux.system.process_readers.base import Process
from ccmux.system.processes import ProcessTable

_CLOCK_SLACK = 2.0  # psutil may know a process's start only to the second
_MAC_CLOCK_SLACK = 30.0  # setting the clock moves it there, and no pid is used again this soon
_FILE_DELAY = 10.0  # from its start to its session file, at most
_VARIABLES = "|".join(("PWD", *paths.CONFIG_VARIABLES, *settings.VARIABLES))


class ClaudeProcess(Struct, frozen=True):
    process: Process
    invocation: Invocation
    inner_pid: int  # in a sandbox, not the pid that we see
    cwd: str | None  # as it sees it
    root: str  # leads from here to the paths that it sees
    config_dir: str | None
    variables: Mapping[str, str]

    @property
    def pid(self) -> int:
        return self.process.pid

    @property
    def is_contained(self) -> bool:
        return self.inner_pid != self.process.pid


class ProcessScan:
    def __init__(
        self, loop: Loop | None, config_dir_at: Callable[[str], ConfigDir], on_change: Callable[[], object]
    ) -> None:
        self.in_panes: dict[str, ClaudeProcess] = {}
        self.processes: dict[int, Process] = {}  # all that anything here depends on
        self._table = ProcessTable()
        self.finder = Finder(loop, self._table, self._search, on_change)
        self._config_dir_at = config_dir_at
        self._claudes: dict[int, ClaudeProcess] = {}
        self._sandboxed: dict[tuple[int, str | None], ClaudeProcess] = {}  # by inner pid and stamp
        self._dead: set[int] = set()
        self._with_file: set[int] = set()  # the pids of live session files
        self._session_file_owners: set[object] = set()

    def scan(self, panes: Mapping[str, Pane], config_dirs: Sequence[ConfigDir], *, has_new: bool) -> None:
        """`has_new` says that a process may have started in a pane with no sign in tmux."""
        self._dead.clear()
        self.processes = {
            pid: known for pid, known in self.processes.items() if self._table.is_unchanged(known)
        }
        self._claudes = {pid: claude for pid, claude in self._claudes.items() if pid in self.processes}
        self._sandboxed = {
            key: claude for key, claude in self._sandboxed.items() if claude.pid in self.processes
        }
        if has_new_files := self.has_new_session_files(config_dirs):
            self._find_contained(config_dirs)
        self._session_file_owners = _session_file_owners(config_dirs)
        owners = [self.owner(file) for file in _session_files(config_dirs)]
        self._with_file = {claude.pid for claude in owners if claude}
        found = self.finder.scan(panes, has_new=has_new or has_new_files, is_final=self._is_final)
        self.in_panes = {pane: self._describe(process) for pane, process in found.items()}
        self.processes |= {process.pid: process for process in found.values()}
        contained = (claude for claude in self.in_panes.values() if claude.is_contained)
        self._sandboxed |= {(claude.inner_pid, claude.process.stamp): claude for claude in contained}

    def has_new_session_files(self, config_dirs: Iterable[ConfigDir]) -> bool:
        """Whether a session file has come or gone since the last scan."""
        return _session_file_owners(config_dirs) != self._session_file_owners

    def has_file_elsewhere(self, pid: int) -> bool:
        """For a process whose variables do not lead to its session file, but another directory has it."""
        return pid in self._with_file

    def owner(self, file: SessionFile) -> ClaudeProcess | None:
        """The live process that wrote a session file. The file outlives kill -9, and pids are reused."""
        if sandboxed := self._sandboxed.get((file.pid, str(file.proc_start))):
            return sandboxed
        written = seconds(file.started_at)
        is_elsewhere = self.is_foreign(file) and self._table.namespace is not None
        process = None if is_elsewhere else self._verified(file.pid, file.proc_start, written)
        if process is None:
            return None
        has_same_stamp = bool(process.stamp and file.proc_start)
        started_with_file = written is not None and written - process.started < _FILE_DELAY
        if has_same_stamp or started_with_file or is_claude(process.name, process.argv):
            return self._claudes.get(file.pid) or self._describe(process)
        return None

    def is_foreign(self, file: SessionFile) -> bool:
        """Whether it may be from another pid namespace, such as a container's. On a Mac, all Linux's are."""
        domain, ours = file.pid_domain or "", self._table.namespace
        return "pid:[" in domain and (ours is None or not domain.endswith(ours))

    def _file_of(self, claude: ClaudeProcess) -> SessionFile | None:
        if claude.config_dir is None:
            return None
        file = self._config_dir_at(claude.config_dir).session_files.values.get(f"{claude.inner_pid}.json")
        owner = self.owner(file) if file else None
        return file if owner and owner.pid == claude.pid else None

    def daemon(self, config_dir: ConfigDir) -> Daemon:
        roster = config_dir.roster.values.get("roster.json") or Roster()
        workers = roster.readable_workers()
        if not workers:
            return Daemon()
        supervisor = config_dir.supervisor()
        if roster.supervisor_pid and (supervisor is None or supervisor.pid != roster.supervisor_pid):
            supervisor = ProcessRecord(roster.supervisor_pid)
        # A worker's `startedAt` is its job's, which a respawn does not renew.
        written = config_dir.roster_written
        live = frozenset(job_id for job_id, worker in workers.items() if self.lives(worker, written))
        return Daemon(supervisor is not None and self.lives(supervisor, written), workers, live)

    def lives(self, record: ProcessRecord, written: float | None) -> bool:
        return self._verified(record.pid, record.proc_start, written) is not None

    def _find_contained(self, config_dirs: Iterable[ConfigDir]) -> None:
        """The writers of new session files from other pid namespaces, which Linux shows us too."""
        new = (file for file in _session_files(config_dirs) if _writer(file) not in self._session_file_owners)
        wanted = {(file.pid, str(file.proc_start)) for file in new if self.is_foreign(file)}
        for process in self._table.started_at({stamp for _, stamp in wanted}):
            key = self._table.inner_pid(process.pid), process.stamp
            if key in wanted and key[0] != process.pid:
                self.processes[process.pid], self._sandboxed[key] = process, self._describe(process)

    def _verified(self, pid: int, stamp: str | int | None, written: float | None) -> Process | None:
        """Without a stamp to compare, a process that began after its pid was written down is another."""
        if pid in self._dead or pid <= 0:
            return None
        if (process := self.processes.get(pid) or self._table.read(pid)) is None:
            self._dead.add(pid)
            return None
        if process.stamp and str(stamp).isdecimal():
            is_same = process.stamp == str(stamp)
        elif (began := mac_start_time(stamp)) is not None:
            is_same = abs(process.started - began) < _MAC_CLOCK_SLACK
        else:
            is_same = written is None or process.started < written + _CLOCK_SLACK
        if is_same:
            self.processes.setdefault(pid, process)
        return process if is_same else None

    def _is_final(self, process: Process) -> bool:
        return process.pid in self._with_file and not self._describe(process).invocation.prints

    def _is_claude(self, process: Process) -> bool:
        return process.pid in self._with_file or is_claude(process.name, process.argv)

    def _search(self, root: int) -> Process | None:
        found = filter(None, map(self._unwrap, outermost(self._table, root, self._is_claude)))
        return min(
            found,
            key=lambda process: precedence(process, self._describe(process).invocation.prints),
            default=None,
        )

    def _unwrap(self, process: Process) -> Process | None:
        claude = self._describe(process)
        if file := self._file_of(claude):
            return None if file.is_worker else process
        if claude.invocation.is_utility:
            return None
        if claude.invocation.viewer and not is_script(process.argv):
            return process
        # A launcher that is itself called `claude` has the real one as its child.
        for pid in self._table.children(process.pid):
            if (is_script(process.argv) or pid in self._with_file) and (inner := self._search(pid)):
                return inner
        return process

    def _describe(self, process: Process) -> ClaudeProcess:
        known = self._claudes.get(process.pid)
        if known and known.process == process:
            return known
        variables = self._table.variables(process.pid, _VARIABLES)
        invocation, cwd = read_arguments(process.argv), self._table.cwd(process.pid)
        config_dir = paths.config_dir(variables or os.environ, cwd or "/")
        outer_config_dir = self._table.outer_path(process.pid, config_dir) if config_dir else None
        inner_pid, root = self._table.inner_pid(process.pid), self._table.root_of(process.pid)
        claude = ClaudeProcess(process, invocation, inner_pid, cwd, root, outer_config_dir, variables)
        self._claudes[process.pid] = claude
        return claude


def _session_files(config_dirs: Iterable[ConfigDir]) -> list[SessionFile]:
    return [file for config_dir in config_dirs for file in config_dir.session_files.values.values()]


def _session_file_owners(config_dirs: Iterable[ConfigDir]) -> set[object]:
    return set(map(_writer, _session_files(config_dirs)))


def _writer(file: SessionFile) -> object:
    return file.pid, file.proc_start, file.started_at
