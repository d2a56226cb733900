"""Whether the cost of a change grows with OpenCode's database."""

import json
import time
from statistics import median

from bench.material import TITLES_ON_BORDERS
from bench.meter import Row, Usage, arrival, drain
from tests.support.opencode import OpenCode
from tests.support.terminal import Terminal
from tests.support.world import World

CHANGES = 40


def _fill(store):
    """5,000 conversations of 40 responses, each with 5 kB of output."""
    response = json.dumps({"role": "assistant", "time": {"created": 1, "completed": 2}, "finish": "stop"})
    part = json.dumps({"type": "text", "text": "word " * 1000})
    for session in (f"ses_{number}" for number in range(5000)):
        keys = [f"{session}_{number}" for number in range(40)]
        store.execute("BEGIN")
        store.execute("INSERT INTO session VALUES (?, NULL, '/old', 'Old', 0, 1, 2, NULL)", (session,))
        store.executemany(
            "INSERT INTO message VALUES (?, ?, 1, 2, ?)", [(key, session, response) for key in keys]
        )
        store.executemany("INSERT INTO part VALUES (?1, ?1, ?2, ?3)", [(key, session, part) for key in keys])
        store.execute("COMMIT")


def _measure(is_large):
    with World() as world:
        agent = OpenCode(world.start_tmux(TITLES_ON_BORDERS))
        if is_large:
            _fill(agent.store)
        agent.prompt()
        world.tmux("select-window", "-t", agent.pane)
        world.ccmux("start")
        client, delays = Terminal(world), []
        drain(1, client)
        usage = Usage(world, world.monitor_pid)
        for number in range(CHANGES):
            agent.store.execute("DELETE FROM part WHERE message_id = ?", (agent._response,))
            drain(0.4, client)
            agent.call(name := f"T{number}x")
            began = time.perf_counter()
            delays.append(arrival(client, name) - began)
        size = (agent.folder / "opencode.db").stat().st_size
        return size, median(delays) * 1000, usage.stop().share * 100


def growth():
    (size, delay, share), (_, small_delay, small_share) = _measure(True), _measure(False)
    yield Row(
        f"From a row to the title, with {size / 1e9:.1f} GB in OpenCode's database",
        f"median {delay:.1f} ms ({delay / small_delay:.2f}×); {share:.1f}% CPU ({share / small_share:.2f}×)",
        f"an empty one: {small_delay:.1f} ms; {small_share:.1f}%",
    )
