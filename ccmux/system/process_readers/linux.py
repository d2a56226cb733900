"""Processes as /proc has them. Importing psutil and asking it would be a sixth of the time of `status`."""

import os
import time
from contextlib import suppress
from functools import lru_cache

from ccmux.system.files import names_in
from ccmux.system.process_readers.base import Process, ProcessReader

_STATE, _PARENT, _GROUP, _FOREGROUND, _START = 0, 1, 2, 5, 19  # among the fields after the name
_DEAD, _STOPPED, _COMPUTING = ("Z", "X"), "T", ("R", "D")
_NO_TERMINAL = "-1"
_LONGEST_NAME = 15  # the kernel cuts it there


class LinuxReader(ProcessReader):
    def pids(self) -> list[int]:
        return [int(name) for name in os.listdir("/proc") if name.isdecimal()]

    def read(self, pid: int) -> Process | None:
        (name, fields), argv = _stat(pid), _argv(pid)
        if not argv:  # it may have exited in between
            name, fields = _stat(pid)
        if not fields or fields[_STATE] in _DEAD:
            return None
        stamp = fields[_START]
        program = os.path.basename(argv[0]) if argv else ""
        was_cut = len(os.fsencode(name)) >= _LONGEST_NAME and program.startswith(name)
        return Process(pid, program if was_cut else name, argv, _start_at(stamp), stamp, _is_stopped(fields))

    def is_unchanged(self, process: Process) -> bool:
        _, fields = _stat(process.pid)
        lives = bool(fields) and fields[_STATE] not in _DEAD and fields[_START] == process.stamp
        return lives and _is_stopped(fields) == process.stopped

    def name(self, pid: int) -> str:
        return _stat(pid)[0]

    def parent(self, pid: int) -> int | None:
        _, fields = _stat(pid)
        has_parent = bool(fields) and fields[_PARENT] != "0"
        return int(fields[_PARENT]) if has_parent else None

    def user(self, pid: int) -> int | None:
        users = _text(f"/proc/{pid}/status").partition("\nUid:")[2].split(maxsplit=2)
        return int(users[1]) if users else None

    def cwd(self, pid: int) -> str | None:
        return _last_path(f"/proc/{pid}/cwd")

    def program(self, pid: int) -> str | None:
        if path := _last_path(f"/proc/{pid}/exe"):
            return path
        called = "".join(_argv(pid)[:1])  # a setgid program hides that link, and tmux may be one
        return called if os.path.isabs(called) and os.path.isfile(called) else None

    def environment(self, pid: int) -> dict[str, str]:
        entries = (entry.partition("=") for entry in _text(f"/proc/{pid}/environ").split("\0"))
        return {name: value for name, is_variable, value in entries if name and is_variable}

    def open_files(self, pid: int) -> list[str]:
        links = (_link(f"/proc/{pid}/fd/{descriptor}") for descriptor in names_in(f"/proc/{pid}/fd"))
        return list(filter(None, links))

    def terminal(self, pid: int) -> str:
        return _link(f"/proc/{pid}/fd/0")


def lists_children() -> bool:
    """It is an option of the kernel's."""
    return os.path.exists(f"/proc/self/task/{os.getpid()}/children")


def children(pid: int) -> list[int]:
    threads = names_in(f"/proc/{pid}/task")
    return [int(child) for one in threads for child in _text(f"/proc/{pid}/task/{one}/children").split()]


def stamp_of(pid: int) -> str | None:
    _, fields = _stat(pid)
    return fields[_START] if fields else None


def is_computing(pid: int) -> bool:
    _, fields = _stat(pid)
    return bool(fields) and fields[_STATE] in _COMPUTING


def _is_stopped(fields: list[str]) -> bool:
    """The first process of a pid namespace cannot stop itself. Its job is stopped all the same."""
    if fields[_STATE] == _STOPPED:
        return True
    is_in_background = fields[_FOREGROUND] not in (fields[_GROUP], _NO_TERMINAL)
    return is_in_background and _stat(int(fields[_GROUP]))[1][:1] == [_STOPPED]


def _stat(pid: int) -> tuple[str, list[str]]:
    """The name, which may itself hold spaces and brackets, and the fields after it."""
    start, _, fields = _text(f"/proc/{pid}/stat").rpartition(") ")
    return start.partition("(")[2], fields.split(maxsplit=_START + 1)


def _argv(pid: int) -> tuple[str, ...]:
    """A program that has renamed itself may have left one text, with spaces between its words."""
    text = _text(f"/proc/{pid}/cmdline")
    words = text.removesuffix("\0")
    if not words:
        return ()
    return tuple(words.split("\0" if "\0" in words and text.endswith("\0") else " "))


def _text(path: str) -> str:
    """/proc gives no sizes, so `read_small` would stop after a page. `open` makes twice the system calls."""
    with suppress(OSError):
        descriptor = os.open(path, os.O_RDONLY)
        try:
            return os.fsdecode(b"".join(iter(lambda: os.read(descriptor, 1 << 15), b"")))
        finally:
            os.close(descriptor)
    return ""


def _link(path: str) -> str:
    with suppress(OSError):
        return os.readlink(path)
    return ""


def _last_path(link: str) -> str | None:
    """Where it leads, or led before that was deleted."""
    path = _link(link)
    was_deleted = path.endswith(" (deleted)") and not os.path.exists(path)
    return (path.removesuffix(" (deleted)") if was_deleted else path) or None


def _start_at(stamp: str) -> float:
    """psutil's can be a second early, which would give a resumed session its last process's records."""
    return round(_steady_boot(round(_boot())) + int(stamp) / os.sysconf("SC_CLK_TCK"), 3)


def _boot() -> float:
    return time.time() - time.clock_gettime(time.CLOCK_BOOTTIME)


@lru_cache(maxsize=2)
def _steady_boot(_whole_seconds: int) -> float:
    """Measured again only when the clock has been set, so that a process keeps its start."""
    return _boot()
