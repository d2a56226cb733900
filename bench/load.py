"""How soon a change is on the screen, alone and under load."""

import re
import subprocess
import time
from operator import methodcaller
from statistics import median

from bench.material import TITLES_ON_BORDERS, drafted, fleet
from bench.meter import Row, Usage, arrival, drain, percentile
from tests.support.terminal import Terminal
from tests.support.world import CCMUX, World, until

SAMPLES = 300
RATE = 5  # records a second in each pane
SECONDS = 20
IN_VIEW = 10


def time_append(claude, name, client, *other_clients):
    """From a call's record to its name on a client."""
    line = drafted(claude, methodcaller("call", name))
    drain(0.1, client, *other_clients)
    with claude.transcript.open("ab", buffering=0) as file:
        began = time.perf_counter()
        file.write(line)
    return arrival(client, name) - began


def latency():
    with World() as ours, World() as bare:
        claude, _ = (fleet(one.start_tmux(TITLES_ON_BORDERS), 20, status="busy")[0] for one in (ours, bare))
        ours.ccmux("start")
        clients = Terminal(ours), Terminal(bare)
        appended, selected = [], []
        for number in range(SAMPLES):
            appended.append(time_append(claude, name := f"T{number}x", *clients))
            drain(0.1, *clients)
            began = time.perf_counter()
            with subprocess.Popen(
                [bare.bin / "tmux", "-S", bare.socket, "select-pane", "-T", name], env=bare.env
            ):
                selected.append(arrival(clients[1], name) - began)

    def spread(times):
        return f"median {median(times) * 1000:.1f} ms, p99 {percentile(times, 99) * 1000:.1f} ms"

    ratio = median(appended) / median(selected)
    yield Row(
        "From append to the title on a client, 20 panes",
        f"{spread(appended)} ({ratio:.2f}×)",
        f"bare `select-pane -T`: {spread(selected)}",
    )


def only_calls(claude):
    """Every record changes the title. Each step is sent the tool's name, and says whether it used it."""
    name = yield
    while True:
        claude.call(name)
        name = yield True


def _whole_rounds(claude):
    """What one tool call takes: a request, thinking, words, the call and its result."""
    name = yield
    while True:
        call = claude.call(name)
        yield True
        claude.answer(call)
        yield False
        claude.record("api-request", querySource="repl_main_thread")
        yield False
        claude.respond({"type": "thinking", "thinking": "Hmm"}, stop=None)
        yield False
        claude.respond({"type": "text", "text": "Next"}, stop=None)
        name = yield False


def under_load(count, script, command=CCMUX):
    """A title that is overtaken counts as shown when its successor is."""
    with World() as world:
        world.command = command
        claudes = fleet(world.start_tmux(TITLES_ON_BORDERS), count, status="busy", in_view=IN_VIEW)
        world.ccmux("start")
        client = Terminal(world)
        drain(2, client)
        pending, delays, tail = [[] for _ in range(IN_VIEW)], [], b""

        def watch(until_moment):
            nonlocal tail
            while data := client.read(max(until_moment - time.perf_counter(), 0)):
                now, text = time.perf_counter(), tail + data
                for pane, turn in re.findall(rb"P(\d+)T(\d+)x", text):
                    while pending[int(pane)] and pending[int(pane)][0][0] <= int(turn):
                        delays.append(now - pending[int(pane)].pop(0)[1])
                tail = text[-16:]

        writers = [script(claude) for claude in claudes]
        for pane, writer in enumerate(writers):
            for name in [None, *["Early"] * (pane % RATE)]:  # so that they are out of step
                writer.send(name)
        usage, began = Usage(world, world.monitor_pid), time.perf_counter()
        for step in range(SECONDS * RATE * count):
            watch(began + step / (RATE * count))
            turn, pane = divmod(step, count)
            written = time.perf_counter()
            if writers[pane].send(f"P{pane}T{turn}x") and pane < IN_VIEW:
                pending[pane].append((turn, written))
        usage.stop()
        turn += 1
        for pane, claude in enumerate(claudes):
            claude.call(f"P{pane}T{turn}x")
        until(lambda: watch(0) or pending, lambda _: not any(pending))
        drain(1, client)
        right = sum(claude.title.endswith(f"🔧 P{pane}T{turn}x") for pane, claude in enumerate(claudes))
    return right, percentile(delays, 99), usage


def two_hundred_panes():
    for script, kind in ((_whole_rounds, "a tool call a second"), (only_calls, "each a new title")):
        (_, few_p99, few), (right, p99, many) = under_load(20, script), under_load(200, script)
        yield Row(
            f"200 panes, 5 records a second: {kind}",
            f"{right} titles right; p99 {p99 * 1000:.0f} ms; {many.share:.0%} of a core,"
            f" of which tmux {many.server_share:.0%}",
            f"20 panes: p99 {few_p99 * 1000:.0f} ms; {few.share:.0%} of a core",
        )
