"""Measuring processor time, forks, memory and what reaches a terminal."""

import json
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil

from tests.support.world import ROOT

PEERS = ROOT / ".venv-peers/bin"
SETTLING = 35  # seconds: past the first look at each screen, and the first safety tick, which comes early

# A child's peak memory starts from its parent's, so a small parent goes in between.
_TIMER = """
import os, sys, time
began = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ), 0)
print([time.perf_counter() - began, usage.ru_maxrss * 1024, status], file=sys.stderr)
"""


class Row(NamedTuple):
    measure: str
    ours: str
    beside: str


class Run(NamedTuple):
    seconds: float
    megabytes: float
    output: str


def timed(world, *command):
    result = world.run(sys.executable, "-S", "-c", _TIMER, *map(str, command))
    seconds, peak, status = json.loads(result.stderr.splitlines()[-1])
    assert status == 0, result.stderr
    return Run(seconds, peak / 1e6, result.stdout)


def megabytes(pid, field="VmRSS"):
    return int(Path(f"/proc/{pid}/status").read_text().partition(f"{field}:")[2].split()[0]) * 1024 / 1e6


def own_cpu(pid):
    """To the nanosecond, unlike the figures that `ps` shows."""
    return (
        sum(int(path.read_text().split()[0]) for path in Path(f"/proc/{pid}/task").glob("*/schedstat")) / 1e9
    )


def family_cpu(pid):
    """With the children that have ended, and those that still run."""
    process = psutil.Process(pid)
    times = process.cpu_times()
    total = own_cpu(pid) + times.children_user + times.children_system
    for child in process.children():
        with suppress(psutil.Error, OSError):
            total += family_cpu(child.pid)
    return total


class Usage:
    """What a tool and the tmux server use between now and `stop`."""

    def __init__(self, world, pid):
        self._pid, self._server = pid, int(world.format("#{pid}"))
        self._began = self._read()

    def stop(self):
        seconds, tool, server, self.forks = (b - a for a, b in zip(self._began, self._read(), strict=True))
        self.share, self.server_share = (tool + server) / seconds, server / seconds
        return self

    def _read(self):
        newest_pid = int(Path("/proc/sys/kernel/ns_last_pid").read_text())
        return time.monotonic(), family_cpu(self._pid), own_cpu(self._server), newest_pid


def drain(seconds, *terminals):
    """Let time pass. A terminal that nobody reads would stall its program."""
    deadline = time.monotonic() + seconds
    while (left := deadline - time.monotonic()) > 0:
        for terminal in terminals:
            terminal.read(min(left, 0.05))


def arrival(terminal, text):
    """When `text` reaches the terminal."""
    received, deadline = b"", time.perf_counter() + 60
    while text.encode() not in received:
        assert time.perf_counter() < deadline, f"{text} never came"
        received += terminal.read(1)
    return time.perf_counter()


def until_quiet(pid):
    before = None
    while before is None or own_cpu(pid) - before > 0.01:
        before = own_cpu(pid)
        time.sleep(0.5)


def percentile(values, rank):
    return sorted(values)[min(len(values) * rank // 100, len(values) - 1)]
