"""What hosts cost the monitor. ssh is a stand-in here, so the network is left out."""

from bench.material import fleet
from bench.meter import Row, drain, own_cpu
from tests.support.hosts import add_hosts
from tests.support.terminal import Terminal
from tests.support.world import World, until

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


def growth():
    few, many = _cost(2), _cost(20)
    yield Row(
        "The monitor's CPU with 20 hosts of 10 sessions, a change a second on each",
        f"{many:.1%} of a core ({many / few:.1f}×)",
        f"2 hosts: {few:.1%}",
    )
