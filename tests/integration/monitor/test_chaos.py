"""Every fault, in a seeded order, while sessions work. After each, every title is right with no help.

`make chaos` plays more orders.
"""

import os
import random
import resource
import shutil
import signal
import sys
import time
from contextlib import contextmanager
from itertools import count
from pathlib import Path

import psutil
import pytest

from tests.support.world import CCMUX, until

# Loaded by the monitor's interpreter, since a test may not set the machine's clock.
MOVABLE_CLOCK = """
import os, pathlib, time
real = time.time
time.time = lambda: real() + int(os.readlink(pathlib.Path.home() / "clock"))
"""


class Fleet:
    def __init__(self, world):
        self.world = world
        self.offset = 0
        self._numbers = count()
        self.start_monitor()
        self.claudes = [world.claude(project, status="busy") for project in ("webapp", "webapp", "api")]
        for claude in self.claudes:
            self.begin(claude)

    def start_monitor(self, *wrapper, env=None):
        self.world.ccmux("stop")
        if not wrapper and os.geteuid() == 0:  # so that permissions hold
            wrapper = ("setpriv", "--bounding-set=-dac_override,-dac_read_search")
        self.world.run(*wrapper, CCMUX, "-S", self.world.socket, "start", env=env)
        self.monitor = psutil.Process(self.world.monitor_pid)

    def begin(self, claude):
        claude.work()
        claude.launch(f"agent{self.claudes.index(claude)}")

    def work(self):
        self.tool = f"Tool{next(self._numbers)}"
        for claude in self.claudes:
            claude.clock = time.time() + self.offset if self.offset else None
            claude.call(self.tool)

    def check(self):
        wanted = [f"● claude [0] 🤖 agent{index} 🔧 {self.tool}" for index in range(len(self.claudes))]
        until(lambda: [claude.title for claude in self.claudes], wanted)
        assert self.world.monitor_pid == self.monitor.pid

    def works_on(self):
        self.work()
        self.check()

    def others_work_on(self, victim):
        for index, claude in enumerate(self.claudes):
            if claude is not victim:
                claude.call("Meanwhile")
                claude.shows(f"● claude [0] 🤖 agent{index} 🔧 Meanwhile")


@contextmanager
def stopped(process):
    process.suspend()
    try:
        yield
    finally:
        process.resume()


def bad_lines(fleet, victim, dice):
    lines = [dice.randbytes(5000), b"\0" * 9000, b'{"type":"user","cwd":"\xff\xfe"}', b'{"a":' * 100_000]
    with victim.transcript.open("ab") as file:
        file.write(b"\n".join(dice.sample(lines, len(lines))) + b"\n")


def huge_line(fleet, victim, dice):
    usual = fleet.monitor.rlimit(resource.RLIMIT_AS)
    fleet.monitor.rlimit(resource.RLIMIT_AS, (fleet.monitor.memory_info().vms + (100 << 20), usual[1]))
    os.truncate(victim.transcript, victim.transcript.stat().st_size + (300 << 20))
    fleet.others_work_on(victim)
    with victim.transcript.open("ab") as file:
        file.write(b"\n")
    fleet.works_on()
    fleet.monitor.rlimit(resource.RLIMIT_AS, usual)
    os.truncate(victim.transcript, 0)


def replaced(fleet, victim, dice):
    shutil.copy(victim.transcript, copy := fleet.world.home / "copy")
    copy.replace(victim.transcript)


def deleted(fleet, victim, dice):
    victim.transcript.unlink()
    fleet.others_work_on(victim)


def unreadable(fleet, victim, dice):
    victim.call("Unseen")
    victim.transcript.chmod(0)
    fleet.others_work_on(victim)
    victim.transcript.chmod(0o600)


def fifos(fleet, victim, dice):
    paths = [victim.transcript, victim.session_file, *victim.transcript.with_suffix("").rglob("*.jsonl")]
    for path in paths:
        path.unlink()
        os.mkfifo(path)
    fleet.others_work_on(victim)
    for path in paths:
        path.unlink()
    victim.status("busy")


def folders_removed(fleet, victim, dice):
    shutil.rmtree(dice.choice([fleet.world.config, fleet.world.config / "projects"]))
    for claude in fleet.claudes:
        fleet.begin(claude)


def torn_session_file(fleet, victim, dice):
    os.truncate(victim.session_file, dice.randrange(victim.session_file.stat().st_size))
    fleet.works_on()
    victim.status("busy")


def queue_overflow(fleet, victim, dice):
    with stopped(fleet.monitor):
        noise = victim.transcript.with_name("noise")
        for _ in range(int(Path("/proc/sys/fs/inotify/max_queued_events").read_text()) // 2 + 1):
            noise.touch()
            noise.unlink()
        fleet.work()
    fleet.check()


def watches_exhausted(fleet, victim, dice):
    """The limit of a user namespace of its own, so that nothing else on the machine feels it."""
    limit = f"/proc/sys/user/max_inotify_{dice.choice(['watches', 'instances'])}"
    fleet.start_monitor("unshare", "-Ur", "sh", "-c", f'echo 0 > {limit} && exec "$@"', "sh")
    fleet.works_on()
    fleet.works_on()
    fleet.start_monitor()


def panes_killed(fleet, victim, dice):
    for _ in range(3):
        doomed = fleet.world.claude("doomed", status="busy")
        doomed.shows("● claude [0]")
        doomed.call("Last")
        fleet.work()
        fleet.world.tmux("kill-pane", "-t", doomed.pane)
        fleet.check()


def server_stopped(fleet, victim, dice):
    with stopped(psutil.Process(int(fleet.world.format("#{pid}")))):
        fleet.work()
        assert "does not answer" in fleet.world.ccmux("status").stderr
        fleet.work()
    fleet.check()


def clock_jumps(fleet, victim, dice):
    home = fleet.world.home

    def jump(offset):
        fleet.offset = offset
        (home / "next").symlink_to(str(offset))
        (home / "next").replace(home / "clock")

    jump(0)
    (home / "sitecustomize.py").write_text(MOVABLE_CLOCK)
    fleet.start_monitor(env={"PYTHONPATH": str(home)})
    for offset in (*dice.sample([-3600, 86400], 2), 0):
        jump(offset)
        fleet.works_on()


def log_cannot_grow(fleet, victim, dice):
    usual = fleet.monitor.rlimit(resource.RLIMIT_FSIZE)
    fleet.monitor.rlimit(resource.RLIMIT_FSIZE, (0, usual[1]))
    fleet.world.option("theme", "unloggable")
    fleet.world.ccmux("start")
    fleet.works_on()
    assert "unloggable" not in fleet.world.log
    fleet.world.option("theme", "unicode")
    fleet.monitor.rlimit(resource.RLIMIT_FSIZE, usual)


def c_locale(fleet, victim, dice):
    fleet.start_monitor(env={"LC_ALL": "C"})


def monitor_killed(fleet, victim, dice):
    fleet.monitor.send_signal(signal.SIGKILL)
    pid = until(lambda: fleet.world.monitor_pid, lambda pid: pid != fleet.monitor.pid)
    fleet.monitor = psutil.Process(pid)


FAULTS = (
    *(bad_lines, huge_line, replaced, deleted, unreadable, fifos, folders_removed, torn_session_file),
    *(queue_overflow, watches_exhausted, panes_killed, server_stopped, clock_jumps, log_cannot_grow),
    *(c_locale, monitor_killed),
)


@pytest.mark.skipif(sys.platform != "linux", reason="it uses Linux's limits and namespaces")
@pytest.mark.parametrize("seed", range(int(os.environ.get("CHAOS_ROUNDS", 1))))
def test_every_title_is_right_after_every_fault(tmux, seed):
    dice, fleet = random.Random(seed), Fleet(tmux)
    fleet.works_on()
    for fault in dice.sample(FAULTS, len(FAULTS)):
        print(fault.__name__)
        fault(fleet, dice.choice(fleet.claudes), dice)
        fleet.works_on()
