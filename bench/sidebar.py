"""What the sidebar costs, with 20 windows that have each been in view."""

import time
from operator import methodcaller
from statistics import median

import psutil

from bench.load import time_append
from bench.material import TITLES_ON_BORDERS, drafted, fleet
from bench.meter import SETTLING, Row, Usage, arrival, drain
from tests.support.terminal import Terminal
from tests.support.world import World, until

SAMPLES = 100
SECONDS = 240


def _set_up(world, state):
    claudes = fleet(world.start_tmux(TITLES_ON_BORDERS), 20, status="busy")
    client = Terminal(world)
    world.ccmux("start")
    world.ccmux("sidebar", state)
    for claude in reversed(claudes):
        world.tmux("select-window", "-t", claude.pane)
        until(lambda: client.text and world.format("#{window_panes}", "main:"), "2" if state == "on" else "1")
    return claudes, client


def _megabytes(world):
    """Shared pages count in shares, since all the sidebars run one program."""
    sleepers = (
        child for child in psutil.Process(int(world.format("#{pid}"))).children() if child.name() == "sleep"
    )
    return (
        psutil.Process(world.monitor_pid).memory_info().rss / 1e6
        + sum(one.memory_full_info().pss for one in sleepers) / 1e6
    )


def cost():
    with World() as on, World() as off:
        (claudes, client), (others, other_client) = _set_up(on, "on"), _set_up(off, "off")
        drawn, titled = [], []
        for number in range(SAMPLES):
            # Only the sidebar shows a command. Its ends change, or tmux would send only the part between.
            command = f"{number % 10}step{number % 10}"
            line = drafted(claudes[0], methodcaller("call", "Bash", command=command))
            drain(0.1, client, other_client)
            with claudes[0].transcript.open("ab", buffering=0) as file:
                began = time.perf_counter()
                file.write(line)
            drawn.append(arrival(client, command) - began)
            titled.append(time_append(others[0], f"T{number}x", other_client, client))
        for claude in (*claudes, *others):
            claude.rest()
        drain(SETTLING, client, other_client)
        usages = [Usage(world, world.monitor_pid) for world in (on, off)]
        drain(SECONDS, client, other_client)
        ours, bare = (usage.stop().share * 60 for usage in usages)
        large, small = _megabytes(on), _megabytes(off)
    yield Row(
        "From append to the sidebar on a client, 20 windows",
        f"median {median(drawn) * 1000:.1f} ms ({median(drawn) / median(titled):.2f}×)",
        f"to the title, with no sidebar: {median(titled) * 1000:.1f} ms",
    )
    yield Row(
        "The monitor with 20 sidebars, idle",
        f"{ours:.3f} s/min ({ours / bare:.2f}×), {large:.1f} MB ({large / small:.2f}×)",
        f"with none: {bare:.3f} s/min, {small:.1f} MB",
    )
