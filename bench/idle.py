"""What it costs to watch 20 sessions in which nothing happens."""

import psutil

from bench.material import fleet, old_transcripts
from bench.meter import PEERS, SETTLING, Row, Usage, drain, megabytes
from tests.support.terminal import Terminal
from tests.support.world import World

SECONDS = 60  # one safety tick
# `read` waits without a fork, so the loop's only cost is tmux.
POLLING = 'while :; do tmux -S "$0" list-panes -a >/dev/null; read -rt 1; done'


def _measure(world, pid, *terminals):
    drain(SETTLING, *terminals)
    usage = Usage(world, pid)
    drain(SECONDS, *terminals)
    usage.stop()
    usage.megabytes = megabytes(pid)
    return usage


def _ours(world, client):
    world.ccmux("start")
    usage = _measure(world, pid := world.monitor_pid, client)
    usage.helpers = sum(child.memory_full_info().uss for child in psutil.Process(pid).children()) / 1e6
    assert world.title("%0").startswith("○ claude")
    world.ccmux("stop")
    return usage


def _other(world, client, *command, shows=""):
    terminal = Terminal(world, *map(str, command))
    terminal.shows(shows)
    usage = _measure(world, terminal.process.pid, client, terminal)
    terminal.process.kill()
    return usage


def _cost(usage):
    return f"{usage.share * 60:.3f} s/min, forks: {usage.forks}"


def cost():
    with World() as world:
        fleet(world.start_tmux(), 20, transcript_size=500_000)
        client = Terminal(world)
        ours = _ours(world, client)
        tree = _other(world, client, PEERS / "agents-tree", "-w", shows="project1")
        ps = _other(world, client, PEERS / "agent-ps", shows="project1")
        polling = _other(world, client, "bash", "-c", POLLING, world.socket)
        old_transcripts(world)
        crowded = _ours(world, client)
    yield Row(
        "CPU, 20 idle sessions",
        _cost(ours),
        f"agents-tree {_cost(tree)}; agent-ps {_cost(ps)}; `list-panes` each second {_cost(polling)}",
    )
    yield Row(
        "The same, beside 10,000 old transcripts",
        f"{_cost(crowded)}; {crowded.megabytes:.1f} MB",
        f"without them: {_cost(ours)}",
    )
    yield Row(
        "Memory, 20 panes",
        f"{ours.megabytes:.1f} MB, and {ours.helpers:.1f} MB in its two helpers",
        f"agents-tree {tree.megabytes:.1f} MB; agent-ps {ps.megabytes:.1f} MB",
    )
