"""The process table, through psutil, with Linux's shortcuts where they are cheaper."""

import os
import re
import subprocess
import time
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from functools import cached_property, lru_cache, partial

import psutil
from msgspec import Struct

from ccmux.system import sandbox
from ccmux.system.files import read_small
from ccmux.system.loop import Loop
from ccmux.system.platform import has_linux_shortcuts

_DEAD = (psutil.STATUS_ZOMBIE, psutil.STATUS_DEAD)
# On macOS, psutil 7.2 also raises the last two for some processes.
_ERRORS = (psutil.Error, OSError, ValueError, OverflowError, SystemError, RuntimeError)
_SHELL = re.compile(r"-?(ba|da|z|k|mk|tc|c|fi|a|xon)?sh|nu|elvish|pwsh")
_NAMING = 10.0  # by then a new process has run the program that it was started for
_OWN_START = psutil.Process().create_time()
_handle = lru_cache(maxsize=256)(psutil.Process)  # making one costs more than asking it


class Process(Struct, frozen=True):
    pid: int
    name: str
    argv: tuple[str, ...]
    started: float
    stamp: str | None  # Linux's start time in ticks, which Claude Code records as `procStart`
    stopped: bool

    def __repr__(self) -> str:
        return f"Process({self.pid}, {self.name!r})"  # argv can hold secrets

    @property
    def identity(self) -> str:
        """Differs between two processes that have had the same pid."""
        return f"{self.pid}:{self.stamp or round(self.started)}"


class ProcessTable:
    def __init__(self) -> None:
        self._has_proc = has_linux_shortcuts()
        self.lists_children = self._has_proc and os.path.exists(f"/proc/self/task/{os.getpid()}/children")
        self._children: dict[int, list[int]] | None = None

    @cached_property
    def namespace(self) -> str | None:
        """Pids mean something only within this, as the end of a session file's `pidDomain` names it."""
        return sandbox.namespace("self", "pid") if self._has_proc else None

    def forget(self) -> None:
        """Drop the shared scan that `children` makes where /proc does not list them."""
        self._children = None

    def read(self, pid: int) -> Process | None:
        """A live process, or None."""
        try:
            process = psutil.Process(pid)
            with process.oneshot():
                if (status := process.status()) in _DEAD:
                    return None
                argv: list[str] = []
                with suppress(psutil.AccessDenied, SystemError, RuntimeError):
                    argv = process.cmdline()
                stamp = _stat_fields(pid)[19].decode() if self._has_proc else None
                stopped = status == psutil.STATUS_STOPPED
                started = _start_at(stamp) if stamp else _start_of(process)
                return Process(pid, process.name(), tuple(argv), started, stamp, stopped)
        except _ERRORS:
            return None

    def exists(self, pid: int) -> bool:
        """Far cheaper than `is_unchanged`, and than psutil's own test."""
        try:
            os.kill(pid, 0)
        except OSError as error:
            return isinstance(error, PermissionError)
        return True

    def has_same_status(self, process: Process) -> bool:
        """Like `is_unchanged`, but blind to a reused pid, and so cheap enough for every few seconds."""
        if self._has_proc:
            return self.is_unchanged(process)
        try:
            status = _handle(process.pid).status()
        except _ERRORS:
            return False
        return status not in _DEAD and (status == psutil.STATUS_STOPPED) == process.stopped

    def is_at_prompt(self, pid: int, command: str) -> bool:
        """Whether a pane's process is a shell that runs nothing. `command` is what is in the foreground."""
        shell = self.read(pid)
        if shell is None or not is_shell(command) or not is_shell(shell.name):
            return False
        if "-c" in shell.argv:  # it is about to run a command, and reads none from the terminal
            return False
        try:
            # A script is in the foreground under its interpreter's name. A prompt's helpers are not.
            children = (child for child in map(self.read, self.children(pid)) if child and not child.stopped)
            return not any(_is_script_of(child, command, pid) for child in children)
        except OSError:
            return False

    def is_unchanged(self, process: Process) -> bool:
        """Whether it still lives, and is as stopped or as running as it was."""
        if not self._has_proc:
            with suppress(*_ERRORS):
                is_same = round(_start_of(psutil.Process(process.pid))) == round(process.started)
                return is_same and self.has_same_status(process)
            return False
        try:
            fields = _stat_fields(process.pid)
        except OSError:
            return False
        lives = fields[0] not in b"ZX" and fields[19].decode() == process.stamp
        return lives and (fields[0] == b"T") == process.stopped

    def children(self, pid: int) -> list[int]:
        if self.lists_children:
            return _listed_children(pid)
        if self._children is None:
            self._children = defaultdict(list)
            for other in psutil.pids():
                with suppress(*_ERRORS):
                    self._children[psutil.Process(other).ppid()].append(other)
        return self._children.get(pid, [])

    def everyone(self) -> Iterator[Process]:
        yield from filter(None, map(self.read, psutil.pids()))

    def started_at(self, stamps: Collection[str]) -> list[Process]:
        """Those with any of these stamps. It walks every process, unless there are none to look for."""
        pids = []
        for pid in psutil.pids() if stamps and self._has_proc else ():
            with suppress(OSError):
                if _stat_fields(pid)[19].decode() in stamps:
                    pids.append(pid)
        return list(filter(None, map(self.read, pids)))

    def in_containers(self, pattern: str) -> list[Process]:
        """Those of such a name that have a pid namespace of their own. It walks every process."""
        pids, name = psutil.pids() if self._has_proc else (), re.compile(f"(?:{pattern})\n".encode())
        named = (self.read(pid) for pid in pids if name.fullmatch(read_small(f"/proc/{pid}/comm")))
        return [process for process in named if process and self.is_contained(process.pid)]

    def login_of(self, pid: int) -> str | None:
        """The same for all that run on one terminal, and never again for a later login on its path."""
        with suppress(OSError):
            leader = self.read(session := os.getsid(pid))
            return leader.identity if leader else str(session)
        return None

    def is_contained(self, pid: int) -> bool:
        return self.inner_pid(pid) != pid

    def open_files(self, pid: int) -> list[str]:
        """By the paths that it knows. psutil would leave out those that are not the same here."""
        paths = []
        with suppress(*_ERRORS):
            if not self._has_proc:
                return [file.path for file in psutil.Process(pid).open_files()]
            for descriptor in os.listdir(f"/proc/{pid}/fd"):
                with suppress(OSError):
                    paths.append(os.readlink(f"/proc/{pid}/fd/{descriptor}"))
        return paths

    def cwd(self, pid: int) -> str | None:
        with suppress(*_ERRORS):
            return _handle(pid).cwd() or None
        return None

    def inner_pid(self, pid: int) -> int:
        return sandbox.inner_pid(pid) if self._has_proc else pid

    def root_of(self, pid: int) -> str:
        return sandbox.root_of(pid) if self._has_proc else ""

    def outer_path(self, pid: int, path: str) -> str:
        return sandbox.outer_path(pid, path) if self._has_proc else os.path.realpath(path)

    def variables(self, pid: int, pattern: str) -> dict[str, str]:
        """Those whose whole names match."""
        with suppress(*_ERRORS):
            environment = _handle(pid).environ()
            is_wanted = re.compile(pattern).fullmatch
            return {name: value for name, value in environment.items() if value and is_wanted(name)}
        return {}

    def ancestors(self, pid: int) -> Iterator[Process]:
        """The nearest first."""
        with suppress(*_ERRORS):
            yield from filter(None, (self.read(parent.pid) for parent in psutil.Process(pid).parents()))

    def descendants(self, pid: int) -> Iterator[Process]:
        """With that process itself."""
        if process := self.read(pid):
            yield process
            for child in self.children(pid):
                yield from self.descendants(child)


def _is_script_of(child: Process, command: str, shell_pid: int) -> bool:
    # fish runs this beside its first prompt.
    if any(word.endswith("create_manpage_completions.py") for word in child.argv):
        return False
    runs_under_command = command in (child.name, *(os.path.basename(word) for word in child.argv[:1]))
    return runs_under_command or os.getpgid(child.pid) == os.getpgid(shell_pid)


def is_shell(command: str) -> bool:
    return _SHELL.fullmatch(command) is not None


@lru_cache(maxsize=256)
def terminal_of(process: Process) -> str | None:
    """psutil's own answer misses a terminal that was made after its first."""
    with suppress(OSError):
        if has_linux_shortcuts():
            path = os.readlink(f"/proc/{process.pid}/fd/0")
        else:
            asked = subprocess.run(["ps", "-o", "tty=", "-p", str(process.pid)], capture_output=True)
            path = "/dev/" + os.fsdecode(asked.stdout).strip()
        return path if path.startswith(("/dev/pts/", "/dev/tty")) else None
    return None


def _start_of(process: psutil.Process) -> float:
    """On macOS psutil moves every start when the clock is set, our own included. This moves it back."""
    shift = psutil.Process().create_time() - _OWN_START
    return round(process.create_time() - shift, 3)


def _start_at(stamp: str) -> float:
    """psutil's can be a second early, which would give a resumed session its last process's records."""
    return round(_steady_boot(round(_boot())) + int(stamp) / os.sysconf("SC_CLK_TCK"), 3)


def _boot() -> float:
    return time.time() - time.clock_gettime(time.CLOCK_BOOTTIME)


@lru_cache(maxsize=2)
def _steady_boot(_whole_seconds: int) -> float:
    """Measured again only when the clock has been set, so that a process keeps its start."""
    return _boot()


def is_computing(pid: int) -> bool:
    """Only Linux tells that apart from waiting for input."""
    with suppress(OSError):
        return has_linux_shortcuts() and _stat_fields(pid)[0] in b"RD"
    return False


def program_of(pid: int) -> str | None:
    with suppress(*_ERRORS):
        return psutil.Process(pid).exe() or None
    return None


def _stat_fields(pid: int) -> list[bytes]:
    """The fields after the name, which may itself hold spaces and brackets."""
    descriptor = os.open(f"/proc/{pid}/stat", os.O_RDONLY)
    try:
        return os.read(descriptor, 2048).rpartition(b") ")[2].split(maxsplit=20)
    finally:
        os.close(descriptor)


def _listed_children(pid: int) -> list[int]:
    children: list[int] = []
    with suppress(OSError):
        for thread in os.listdir(f"/proc/{pid}/task"):
            with suppress(OSError), open(f"/proc/{pid}/task/{thread}/children", "rb", buffering=0) as file:
                children += map(int, file.read().split())
    return children


class NameWatch:
    """Finds the processes whose name begins in some way. After its first looks, it asks only new ones."""

    def __init__(self, starts: tuple[str, ...]) -> None:
        self._starts = starts
        self._first_seen: dict[int, float] = {}
        self._found: set[int] = set()

    def pids(self) -> set[int]:
        now = time.monotonic()
        self._first_seen = {pid: self._first_seen.get(pid, now) for pid in psutil.pids()}
        self._found &= self._first_seen.keys()
        for pid in (pid for pid, seen_at in self._first_seen.items() if now < seen_at + _NAMING):
            with suppress(*_ERRORS):
                if psutil.Process(pid).name().startswith(self._starts):
                    self._found.add(pid)
        return self._found


class ExitWatch:
    """Calls back when a process exits. Without pidfds or a loop it covers none, and the caller must poll."""

    def __init__(self, loop: Loop | None, callback: Callable[[], object]) -> None:
        self._loop = loop
        self._callback = callback
        self._descriptors: dict[int, int] = {}

    def covers(self, pid: int) -> bool:
        return pid in self._descriptors

    def follow(self, pids: set[int]) -> None:
        for pid in self._descriptors.keys() - pids:
            self._drop(pid)
        if self._loop and has_linux_shortcuts() and hasattr(os, "pidfd_open"):
            for pid in pids - self._descriptors.keys():
                with suppress(OSError):
                    self._descriptors[pid] = os.pidfd_open(pid)
                    self._loop.add_reader(self._descriptors[pid], partial(self._exited, pid))

    def _exited(self, pid: int) -> None:
        self._drop(pid)
        self._callback()

    def _drop(self, pid: int) -> None:
        assert self._loop
        descriptor = self._descriptors.pop(pid)
        self._loop.remove_reader(descriptor)
        os.close(descriptor)
