"""The process table: from /proc on Linux, and through psutil elsewhere."""

import os
import re
import time
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from functools import cached_property, lru_cache, partial

from ccmux.system import sandbox
from ccmux.system.loop import Loop
from ccmux.system.platform import has_linux_shortcuts
from ccmux.system.process_readers import linux
from ccmux.system.process_readers.base import Process, ProcessReader

_SHELL = re.compile(r"-?(ba|da|z|k|mk|tc|c|fi|a|xon)?sh|nu|elvish|pwsh")
_NAMING = 10.0  # by then a new process has run the program that it was started for


def _reader() -> ProcessReader:
    if has_linux_shortcuts():
        return linux.LinuxReader()
    from ccmux.system.process_readers.portable import PortableReader

    return PortableReader()


class ProcessTable:
    def __init__(self) -> None:
        self._has_proc = has_linux_shortcuts()
        self._reader = _reader()
        self.lists_children = self._has_proc and linux.lists_children()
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
        return self._reader.read(pid)

    def exists(self, pid: int) -> bool:
        """Far cheaper than `is_unchanged`."""
        try:
            os.kill(pid, 0)
        except OSError as error:
            return isinstance(error, PermissionError)
        return True

    def has_same_status(self, process: Process) -> bool:
        """Like `is_unchanged`, but perhaps blind to a reused pid, and cheap enough for every few seconds."""
        return self._reader.has_same_status(process)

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
        return self._reader.is_unchanged(process)

    def children(self, pid: int) -> list[int]:
        if self.lists_children:
            return linux.children(pid)
        if self._children is None:
            self._children = defaultdict(list)
            for other in self._reader.pids():
                if parent := self._reader.parent(other):
                    self._children[parent].append(other)
        return self._children.get(pid, [])

    def everyone(self) -> Iterator[Process]:
        yield from filter(None, map(self.read, self._reader.pids()))

    def started_at(self, stamps: Collection[str]) -> list[Process]:
        """Those with any of these stamps. It walks every process, unless there are none to look for."""
        pids = self._reader.pids() if stamps and self._has_proc else ()
        return list(filter(None, (self.read(pid) for pid in pids if linux.stamp_of(pid) in stamps)))

    def in_containers(self, pattern: str) -> list[Process]:
        """Those of such a name that have a pid namespace of their own. It walks every process."""
        pids, is_wanted = self._reader.pids() if self._has_proc else (), re.compile(pattern).fullmatch
        named = (self.read(pid) for pid in pids if is_wanted(self._reader.name(pid)))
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
        return self._reader.open_files(pid)

    def user(self, pid: int) -> int | None:
        return self._reader.user(pid)

    def cwd(self, pid: int) -> str | None:
        return self._reader.cwd(pid)

    def inner_pid(self, pid: int) -> int:
        return sandbox.inner_pid(pid) if self._has_proc else pid

    def root_of(self, pid: int) -> str:
        return sandbox.root_of(pid) if self._has_proc else ""

    def outer_path(self, pid: int | None, path: str) -> str:
        """A path of that process's as this one reaches it, which differs in a container."""
        if not pid:
            return path
        return sandbox.outer_path(pid, path) if self._has_proc else os.path.realpath(path)

    def variables(self, pid: int, pattern: str) -> dict[str, str]:
        """Those whose whole names match."""
        environment, is_wanted = self._reader.environment(pid), re.compile(pattern).fullmatch
        return {name: value for name, value in environment.items() if value and is_wanted(name)}

    def ancestors(self, pid: int) -> Iterator[Process]:
        """The nearest first."""
        while parent := self._reader.parent(pid):
            pid = parent
            if process := self.read(pid):
                yield process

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
    path = _reader().terminal(process.pid)
    return path if path.startswith(("/dev/pts/", "/dev/tty")) else None


def is_computing(pid: int) -> bool:
    """Only Linux tells that apart from waiting for input."""
    return has_linux_shortcuts() and linux.is_computing(pid)


def program_of(pid: int) -> str | None:
    return _reader().program(pid)


class NameWatch:
    """Finds the processes whose name begins in some way. After its first looks, it asks only new ones."""

    def __init__(self, starts: tuple[str, ...]) -> None:
        self._starts = starts
        self._reader = _reader()
        self._first_seen: dict[int, float] = {}
        self._found: set[int] = set()

    def pids(self) -> set[int]:
        now = time.monotonic()
        self._first_seen = {pid: self._first_seen.get(pid, now) for pid in self._reader.pids()}
        self._found &= self._first_seen.keys()
        for pid in (pid for pid, seen_at in self._first_seen.items() if now < seen_at + _NAMING):
            if self._reader.name(pid).startswith(self._starts):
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
