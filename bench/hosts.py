"""What hosts cost: the delay through the real ssh, and the monitor's CPU with a stand-in for it."""

import subprocess
import time
from contextlib import ExitStack
from functools import partial
from statistics import median

from bench.material import fleet
from bench.meter import Row, drain, own_cpu
from ccmux.demo.scribe import Scribe
from lab.claude_lab import Lab
from lab.far_lab import HOST, Far
from tests.support.hosts import add_hosts
from tests.support.terminal import Terminal
from tests.support.world import CCMUX, World, until

SECONDS = 10


def _cost(count):
    with World() as here, World() as far:
        claudes = fleet(far.start_tmux(), 10, status="busy")
        add_hosts(here.start_tmux(), far, *(f"host{number}" for number in range(count)))
        here.ccmux("start")
        client = Terminal(here)
        until(lambda: here.format("#{ccmux_status}"), lambda text: f"●{10 * count}" in text, patience=60)
        monitor = here.monitor_pid
        before = own_cpu(monitor)
        for step in range(SECONDS):
            claudes[step % 10].call(f"Tool{step}")
            drain(1, client)
        return (own_cpu(monitor) - before) / SECONDS


def _delay(act, answer, sign):
    time.sleep(0.2)  # so that each change comes alone
    began = time.perf_counter()
    act()
    while sign not in answer.readline():
        pass
    return 1000 * (time.perf_counter() - began)


def latency():
    with Lab() as lab, Far(lab, ccmux=CCMUX) as far, ExitStack() as stack:

        def start(*command):
            pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "bufsize": 1}
            stack.callback(
                (process := stack.enter_context(subprocess.Popen(command, env=lab.env, **pipes))).kill
            )
            return process

        far_pid = int(far.run("sh", "-c", "sleep 600 >/dev/null 2>&1 & echo $!"))
        scribes = (
            Scribe(far.home / ".claude", "/far", far_pid),
            Scribe(lab.config, "/near", start("sleep", "600").pid),
        )
        for scribe in scribes:
            scribe.status("busy")
            scribe.prompt()
        lab.tmux("set-option", "-g", "@ccmux-hosts", HOST)
        watch, echo = (
            start(CCMUX, "-S", str(lab.socket), "watch"),
            start(str(lab.root / "bin/ssh"), HOST, "cat"),
        )
        rounds = [
            (
                *(
                    _delay(partial(one.call, name), watch.stdout, f'"{name}"')
                    for one, name in zip(scribes, names, strict=True)
                ),
                _delay(partial(print, "line", file=echo.stdin), echo.stdout, "line"),
            )
            for names in ((f"Far{number}", f"Near{number}") for number in range(25))
        ]
    there, here, echoed = map(median, zip(*rounds, strict=True))
    yield Row(
        "From an append on a host to the line of `watch` here",
        f"median {there:.1f} ms",
        f"an append here {here:.1f} ms; a line echoed through the same ssh {echoed:.1f} ms",
    )


def growth():
    few, many = _cost(2), _cost(20)
    yield Row(
        "The monitor's CPU with 20 hosts of 10 sessions, a change a second on each",
        f"{many:.1%} of a core ({many / few:.1f}×)",
        f"2 hosts: {few:.1%}",
    )
