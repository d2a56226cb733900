"""The monitor with a huge transcript, and over a long life."""

import time
from statistics import median

from bench.material import DAY, TITLES_ON_BORDERS, fill, fleet, started_a_day_ago
from bench.meter import Row, arrival, drain, megabytes, until_quiet
from tests.support.terminal import Terminal
from tests.support.world import World

STARTS = 7


def _start(size):
    """The hardest case: the agent that still runs was launched at the very start of the file."""
    with World() as world:
        claude, *_ = fleet(world.start_tmux(TITLES_ON_BORDERS), 20, status="busy")
        started_a_day_ago(claude)
        claude.clock = time.time() - DAY + 30
        agent = claude.launch("reviewer")
        claude.clock = None
        fill(claude, size)
        claude.call("Read")
        claude.call("Bash", agent)
        client, times = Terminal(world), []
        for _ in range(STARTS):
            world.ccmux("stop")
            drain(0.3, client)
            began = time.perf_counter()
            start = world.spawn_ccmux("start")
            times.append(arrival(client, "reviewer 🔧 Bash, Read") - began)
            start.wait()
        until_quiet(world.monitor_pid)
        assert claude.title == "● claude [0] 🤖 reviewer 🔧 Bash, Read"
        return median(times), megabytes(world.monitor_pid, "VmHWM")


def large_transcript():
    (small_time, small_peak), (large_time, large_peak) = _start(10**6), _start(10**9)
    yield Row(
        "From `start` to the right title, 1 GB transcript",
        f"{large_time:.2f} s ({large_time / small_time:.2f}×)",
        f"1 MB: {small_time:.2f} s",
    )
    yield Row(
        "Peak memory, 1 GB transcript read to its start",
        f"{large_peak:.1f} MB",
        f"1 MB: {small_peak:.1f} MB",
    )


def million_events():
    with World() as world:
        claudes = fleet(world.start_tmux(), 20, status="busy")
        world.ccmux("start")
        sizes = []
        for tenth in range(10):
            for step in range(1000):  # 100 records each
                claude = claudes[step % len(claudes)]
                claude.finish(claude.launch("reviewer"))
                for _ in range(48):
                    claude.answer(claude.call("Read"))
            for claude in claudes:
                claude.call(f"Tenth{tenth}")
                claude.shows(f"● claude [0] 🔧 Tenth{tenth}")
            sizes.append(megabytes(world.monitor_pid))
    yield Row(
        "Memory over a million records, with 10,000 agents",
        f"{sizes[4]:.1f} MB half way, {sizes[-1]:.1f} MB at the end",
        f"after 100,000: {sizes[0]:.1f} MB",
    )
