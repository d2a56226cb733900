"""`ccmux top` on a terminal."""

import sys
import time
from statistics import median

from bench.material import fleet
from bench.meter import Row, Usage, arrival, drain, percentile
from tests.support.terminal import Terminal
from tests.support.world import CCMUX, World

RUNS = 9
EMPTY_APP = """
from textual.app import App
from textual.widgets import Static
class Empty(App):
    def compose(self):
        yield Static("first-frame")
Empty().run()
"""


def _popup_times(client, key, *texts):
    """From that key to each text in turn."""
    began = time.perf_counter()
    client.prefix(key)
    first = arrival(client, texts[0]) - began
    client.press("?" * (len(texts) > 1))
    times = [first, *(arrival(client, text) - began for text in texts[1:])]
    drain(0.5, client)
    client.press("qq" if len(texts) > 1 else "\x11")
    drain(1, client)
    return times


def _top(world):
    return world.command, "-S", world.socket, "top"


def _key_delays(count, commands=(CCMUX,)):
    """For each build: from a key to the moved selection, while 20 sessions change every second."""
    with World() as world:
        claudes = fleet(world.start_tmux(), count, status="busy")
        terminals = [Terminal(world, command, *_top(world)[1:]) for command in commands]
        delays = [[] for _ in commands]
        for terminal in terminals:
            terminal.shows("project0: conversation")
        for step in range(100):
            for terminal, own in zip(terminals, delays, strict=True):
                for claude in claudes[step % 5 * 4 :][:4]:
                    claude.call(f"Tool{step}")
                drain(0.15 + step % 10 / 100, *terminals)
                began = time.perf_counter()
                terminal.press("jk"[step % 2])
                own.append(arrival(terminal, f"project{1 - step % 2}: conversation") - began)
    return delays


def _spread(delays):
    return f"median {median(delays) * 1000:.0f} ms, p95 {percentile(delays, 95) * 1000:.0f} ms"


def speed():
    with World() as world:
        fleet(world.start_tmux(), 20, transcript_size=500_000)
        (script := world.root / "empty.py").write_text(EMPTY_APP)
        world.tmux("bind-key", "E", "display-popup", "-E", "-w94%", "-h90%", f"{sys.executable} {script}")
        world.ccmux("start")
        client = Terminal(world)
        rounds = [
            (*_popup_times(client, "a", "conversation", "closes"), *_popup_times(client, "E", "first-frame"))
            for _ in range(RUNS)
        ]
        drawn, ready, empty = map(median, zip(*rounds, strict=True))
        terminal = Terminal(world, *_top(world))
        drain(60, terminal, client)  # ages that are under a minute tick every second
        usage = Usage(world, terminal.process.pid)
        drain(30, terminal, client)
        usage.stop()
    beside = f"an empty Textual app: {empty:.2f} s"
    yield Row("From `prefix a` to the list of 20 sessions", f"{drawn:.2f} s ({drawn / empty:.2f}×)", beside)
    yield Row("From `prefix a` until a key has acted", f"{ready:.2f} s ({ready / empty:.2f}×)", beside)
    yield Row("`top`, nothing changing", f"{usage.share:.1%} of a core", "")
    [few], [many] = _key_delays(20), _key_delays(200)
    yield Row("`top`, from a key to the screen, 200 sessions", _spread(many), f"20 sessions: {_spread(few)}")


def keys_beside(other):
    ours, theirs = _key_delays(20, (CCMUX, other))
    ratio = median(ours) / median(theirs)
    yield Row("`top`, from a key to the screen", f"{_spread(ours)} ({ratio:.2f}×)", _spread(theirs))
