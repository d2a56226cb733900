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


def _first_frame(world, text, *command):
    began = time.perf_counter()
    terminal = Terminal(world, *command)
    seconds = arrival(terminal, text) - began
    terminal.process.kill()
    terminal.process.wait()
    return seconds


def _top(world):
    return CCMUX, "-S", world.socket, "top"


def _key_delays(count):
    """From a key to the moved selection, while 20 sessions change every second."""
    with World() as world:
        claudes = fleet(world.start_tmux(), count, status="busy")
        terminal, delays = Terminal(world, *_top(world)), []
        terminal.shows("project0: conversation")
        for step in range(100):
            for claude in claudes[step % 5 * 4 :][:4]:
                claude.call(f"Tool{step}")
            drain(0.15 + step % 10 / 100, terminal)
            began = time.perf_counter()
            terminal.press("jk"[step % 2])
            delays.append(arrival(terminal, f"project{1 - step % 2}: conversation") - began)
    return delays


def speed():
    with World() as world:
        fleet(world.start_tmux(), 20, transcript_size=500_000)
        starts = (("project19", *_top(world)), ("first-frame", sys.executable, "-c", EMPTY_APP))
        rounds = [[_first_frame(world, *start) for start in starts] for _ in range(RUNS)]
        ours, empty = map(median, zip(*rounds, strict=True))
        terminal = Terminal(world, *_top(world))
        drain(60, terminal)  # ages that are under a minute tick every second
        usage = Usage(world, terminal.process.pid)
        drain(30, terminal)
        usage.stop()
    yield Row(
        "`top`, first useful frame, 20 sessions",
        f"{ours:.2f} s ({ours / empty:.2f}×)",
        f"an empty Textual app: {empty:.2f} s",
    )
    yield Row("`top`, nothing changing", f"{usage.share:.1%} of a core", "")
    few, many = _key_delays(20), _key_delays(200)
    yield Row(
        "`top`, from a key to the screen, 200 sessions",
        f"median {median(many) * 1000:.0f} ms, p95 {percentile(many, 95) * 1000:.0f} ms",
        f"20 sessions: median {median(few) * 1000:.0f} ms, p95 {percentile(few, 95) * 1000:.0f} ms",
    )
