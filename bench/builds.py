"""This build beside another, in one run: what a change has cost or saved."""

import sys
from contextlib import contextmanager
from statistics import median

from bench import dashboard, load
from bench.commands import in_turn
from bench.material import TITLES_ON_BORDERS, fleet
from bench.meter import SETTLING, Row, drain, megabytes, own_cpu
from tests.support.terminal import Terminal
from tests.support.world import CCMUX, World

IDLE_SECONDS = 120  # two safety ticks
_ON_TERMINAL = """
import os, sys
for number, end in zip((99, 1), os.openpty()):
    os.dup2(end, number)
os.execv(sys.argv[1], sys.argv[1:])
"""


def _row(measure, unit, ours, theirs):
    return Row(measure, f"{ours:.3g} {unit} ({ours / theirs:.2f}×)", f"{theirs:.3g} {unit}")


@contextmanager
def _two_worlds(other, **how):
    with World() as ours, World() as theirs:
        theirs.command = other
        fleets = [fleet(world.start_tmux(TITLES_ON_BORDERS), 20, **how) for world in (ours, theirs)]
        clients = Terminal(ours), Terminal(theirs)
        for world in (ours, theirs):
            world.ccmux("start")
        yield (ours, theirs), fleets, clients


def latency(other):
    with _two_worlds(other, status="busy") as (_, fleets, clients):
        turns = ((fleets[0][0], clients), (fleets[1][0], clients[::-1]))
        rounds = [
            [load.time_append(claude, f"T{number}x", *terminals) for claude, terminals in turns]
            for number in range(load.SAMPLES)
        ]
    medians = (1000 * median(times) for times in zip(*rounds, strict=True))
    yield _row("From append to the title, median", "ms", *medians)


def idle(other):
    with _two_worlds(other, transcript_size=500_000) as (worlds, _, clients):
        pids = [(world.monitor_pid, int(world.format("#{pid}"))) for world in worlds]
        drain(SETTLING, *clients)
        before = [sum(map(own_cpu, pair)) for pair in pids]
        drain(IDLE_SECONDS, *clients)
        used = [sum(map(own_cpu, pair)) - began for pair, began in zip(pids, before, strict=True)]
        yield _row(
            "CPU of the monitor and tmux, at rest", "s/min", *(60 * one / IDLE_SECONDS for one in used)
        )
        yield _row("Memory of the monitor", "MB", *(megabytes(monitor) for monitor, _ in pids))


def status(other):
    with World() as world:
        fleet(world.start_tmux(), 20, transcript_size=500_000)
        for where, prefix in (
            ("into a pipe", ()),
            ("on a terminal", (sys.executable, "-S", "-c", _ON_TERMINAL)),
        ):
            runs = in_turn(*((world, *prefix, one, "-S", world.socket, "status") for one in (CCMUX, other)))
            yield _row(f"`status` {where}", "s", *(run.seconds for run in runs))


def two_hundred_panes(other):
    shares = [100 * load.under_load(200, load.only_calls, command)[2].share for command in (CCMUX, other)]
    yield _row("CPU of the monitor and tmux, 200 panes, each record a new title", "% of a core", *shares)


COMPARISONS = {
    "latency": latency,
    "idle": idle,
    "status": status,
    "load": two_hundred_panes,
    "keys": dashboard.keys_beside,
}
