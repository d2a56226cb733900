"""Processes as psutil gives them, for macOS."""

import os
import subprocess
from contextlib import suppress
from functools import lru_cache

import psutil

from ccmux.system.process_readers.base import Process, ProcessReader

_DEAD = (psutil.STATUS_ZOMBIE, psutil.STATUS_DEAD)
# On macOS, psutil 7.2 also raises the last two for some processes.
_ERRORS = (psutil.Error, OSError, ValueError, OverflowError, SystemError, RuntimeError)
_OWN_START = psutil.Process().create_time()
_handle = lru_cache(maxsize=256)(psutil.Process)  # making one costs more than asking it


class PortableReader(ProcessReader):
    def pids(self) -> list[int]:
        return psutil.pids()

    def read(self, pid: int) -> Process | None:
        try:
            process = psutil.Process(pid)
            with process.oneshot():
                if (status := process.status()) in _DEAD:
                    return None
                argv: list[str] = []
                with suppress(psutil.AccessDenied, SystemError, RuntimeError):
                    argv = process.cmdline()
                is_stopped = status == psutil.STATUS_STOPPED
                return Process(pid, process.name(), tuple(argv), _start_of(process), None, is_stopped)
        except _ERRORS:
            return None

    def is_unchanged(self, process: Process) -> bool:
        with suppress(*_ERRORS):
            is_same = round(_start_of(psutil.Process(process.pid))) == round(process.started)
            return is_same and self.has_same_status(process)
        return False

    def has_same_status(self, process: Process) -> bool:
        try:
            status = _handle(process.pid).status()
        except _ERRORS:
            return False
        return status not in _DEAD and (status == psutil.STATUS_STOPPED) == process.stopped

    def name(self, pid: int) -> str:
        with suppress(*_ERRORS):
            return psutil.Process(pid).name()
        return ""

    def parent(self, pid: int) -> int | None:
        with suppress(*_ERRORS):
            return psutil.Process(pid).ppid() or None
        return None

    def user(self, pid: int) -> int | None:
        with suppress(*_ERRORS):
            return psutil.Process(pid).uids().effective
        return None

    def cwd(self, pid: int) -> str | None:
        with suppress(*_ERRORS):
            return _handle(pid).cwd() or None
        return None

    def program(self, pid: int) -> str | None:
        with suppress(*_ERRORS):
            return psutil.Process(pid).exe() or None
        return None

    def environment(self, pid: int) -> dict[str, str]:
        with suppress(*_ERRORS):
            return _handle(pid).environ()
        return {}

    def open_files(self, pid: int) -> list[str]:
        with suppress(*_ERRORS):
            return [file.path for file in psutil.Process(pid).open_files()]
        return []

    def terminal(self, pid: int) -> str:
        """psutil's own answer misses a terminal that was made after its first."""
        with suppress(OSError):
            asked = subprocess.run(["ps", "-o", "tty=", "-p", str(pid)], capture_output=True)
            return "/dev/" + os.fsdecode(asked.stdout).strip()
        return ""


def _start_of(process: psutil.Process) -> float:
    """On macOS psutil moves every start when the clock is set, our own included. This moves it back."""
    shift = psutil.Process().create_time() - _OWN_START
    return round(process.create_time() - shift, 3)
