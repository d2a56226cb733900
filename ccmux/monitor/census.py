"""Which Claude Code processes live, and which pane each is in."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Mapping, Sequence

from msgspec import Struct

from ccmux.claude import paths, windows
from ccmux.claude.commandline import Invocation, is_claude, is_script, read_arguments
from ccmux.claude.decoding import seconds
from ccmux.claude.jobs import Daemon, Roster
from ccmux.claude.sidecars import ProcessRecord, SessionFile
from ccmux.model import Pane
from ccmux.monitor.home import Home
from ccmux.system.processes import Process, ProcessTable

_MOST_VISITED = 200  # processes below one pane
_CLOCK_SLACK = 2.0  # a process's start time is only known to the second
_FILE_DELAY = 10.0  # from its start to its session file, at most


class Claude(Struct, frozen=True):
    process: Process
    invocation: Invocation
    cwd: str | None
    home: str | None
    variables: Mapping[str, str]


class Census:
    def __init__(self, table: ProcessTable, home_at: Callable[[str], Home]) -> None:
        self.in_panes: dict[str, Claude] = {}
        self.processes: dict[int, Process] = {}  # all that anything here depends on
        self._table = table
        self._home_at = home_at
        self._panes: dict[str, Pane] = {}
        self._claudes: dict[int, Claude] = {}
        self._absent: set[int] = set()
        self._named: set[int] = set()  # the pids of live session files
        self._writers: set[object] = set()

    def has_changed(self, pids: Iterable[int]) -> bool:
        return not all(self._table.is_unchanged(self.processes[pid]) for pid in pids if pid in self.processes)

    def scan(self, panes: Mapping[str, Pane], homes: Sequence[Home]) -> None:
        self._table.forget()
        self._absent.clear()
        self.processes = {pid: one for pid, one in self.processes.items() if self._table.is_unchanged(one)}
        self._claudes = {pid: one for pid, one in self._claudes.items() if pid in self.processes}
        self._writers = _writers(homes)
        self._named = {
            file.pid for home in homes for file in home.session_files.values.values() if self.owner(file)
        }
        found = {pane.id: self._settled(pane) or self._search(pane.pid) for pane in panes.values()}
        self.in_panes = {pane_id: claude for pane_id, claude in found.items() if claude}
        self._panes = dict(panes)

    def has_newcomers(self, homes: Iterable[Home]) -> bool:
        """Whether a session file has come or gone since the last scan."""
        return _writers(homes) != self._writers

    def has_file_elsewhere(self, pid: int) -> bool:
        """For a process whose variables do not lead to its session file, but another directory has it."""
        return pid in self._named

    def owner(self, file: SessionFile) -> Claude | None:
        """The live process that wrote a session file. The file outlives kill -9, and pids are reused."""
        if self.is_foreign(file) or not (
            process := self._verified(file.pid, file.proc_start, seconds(file.started_at))
        ):
            return None
        is_proven = (
            bool(process.stamp and file.proc_start)
            or seconds(file.started_at) - process.started < _FILE_DELAY
        )
        if (is_proven and (file.proc_start or file.started_at)) or is_claude(process.name, process.argv):
            return self._claudes.get(file.pid) or self._describe(process)
        return None

    def is_foreign(self, file: SessionFile) -> bool:
        """Whether it was written in another pid namespace, such as a container's."""
        domain, ours = file.pid_domain or "", self._table.namespace
        return ours is not None and "pid:[" in domain and not domain.endswith(ours)

    def file_of(self, claude: Claude) -> SessionFile | None:
        if claude.home is None:
            return None
        file = self._home_at(claude.home).session_files.values.get(f"{claude.process.pid}.json")
        return file if file and file.pid == claude.process.pid and self.owner(file) else None

    def daemon(self, home: Home) -> Daemon:
        roster = home.roster.values.get("roster.json") or Roster()
        workers = roster.readable_workers()
        if not workers:
            return Daemon()
        supervisor = home.supervisor()
        if roster.supervisor_pid and (supervisor is None or supervisor.pid != roster.supervisor_pid):
            supervisor = ProcessRecord(roster.supervisor_pid)
        written = home.roster_written  # a worker's `startedAt` is its job's, which a respawn does not renew
        live = frozenset(job_id for job_id, worker in workers.items() if self.lives(worker, written))
        return Daemon(supervisor is not None and self.lives(supervisor, written), workers, live)

    def lives(self, record: ProcessRecord, written: float) -> bool:
        return self._verified(record.pid, record.proc_start, written) is not None

    def _verified(self, pid: int, stamp: str | int | None, written: float) -> Process | None:
        """Without a stamp to compare, a process that began after its pid was written down is another."""
        if pid in self._absent or pid <= 0:
            return None
        if (process := self.processes.get(pid) or self._table.read(pid)) is None:
            self._absent.add(pid)
            return None
        if process.stamp and str(stamp).isdecimal():
            is_same = process.stamp == str(stamp)
        else:
            is_same = not written or process.started < written + _CLOCK_SLACK
        if is_same:
            self.processes.setdefault(pid, process)
        return process if is_same else None

    def _settled(self, pane: Pane) -> Claude | None:
        """The pane's Claude, where nothing calls for another search."""
        claude, before = self.in_panes.get(pane.id), self._panes.get(pane.id)
        if claude is None or before is None or (before.pid, before.command) != (pane.pid, pane.command):
            return None
        is_plain = (
            claude.process.pid in self._named and not claude.process.stopped and not claude.invocation.prints
        )
        return claude if is_plain and self._claudes.get(claude.process.pid) is claude else None

    def _search(self, root: int) -> Claude | None:
        """The outermost Claude below a pane. One that it started in turn is only its tool."""
        found: list[Claude] = []
        queue = deque([root])
        for _ in range(_MOST_VISITED):
            if not queue:
                break
            if (process := self._table.read(queue.popleft())) is None:
                continue
            if process.pid not in self._named and not is_claude(process.name, process.argv):
                queue += self._table.children(process.pid)
            elif claude := self._unwrap(self._describe(process)):
                found.append(claude)
        best = min(found, key=_precedence, default=None)
        if best:
            self.processes[best.process.pid] = best.process
        return best

    def _unwrap(self, claude: Claude) -> Claude | None:
        if file := self.file_of(claude):
            return None if file.is_worker else claude
        if claude.invocation.chore:
            return None
        if claude.invocation.viewer and not is_script(claude.process.argv):
            return claude
        # A launcher that is itself called `claude` has the real one as its child.
        for pid in self._table.children(claude.process.pid):
            if (is_script(claude.process.argv) or pid in self._named) and (inner := self._search(pid)):
                return inner
        return claude

    def _describe(self, process: Process) -> Claude:
        known = self._claudes.get(process.pid)
        if known and known.process == process:
            return known
        variables = self._table.variables(process.pid, (*paths.HOME_VARIABLES, *windows.VARIABLES))
        invocation, cwd = read_arguments(process.argv), self._table.cwd(process.pid)
        home = paths.config_dir(variables or os.environ, cwd or "/")
        if invocation.model:
            variables["ANTHROPIC_MODEL"] = invocation.model
        claude = Claude(process, invocation, cwd, home and os.path.realpath(home), variables)
        self._claudes[process.pid] = claude
        return claude


def _precedence(claude: Claude) -> tuple[bool, bool, float]:
    """Among one shell's jobs: running before suspended, interactive before -p, then the newest."""
    return claude.process.stopped, claude.invocation.prints, -claude.process.started


def _writers(homes: Iterable[Home]) -> set[object]:
    files = (file for home in homes for file in home.session_files.values.values())
    return {(file.pid, file.proc_start, file.started_at) for file in files}
