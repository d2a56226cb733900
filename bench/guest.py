"""What ccmux costs the tmux server and its user, and what it costs where it must poll."""

import os
import resource
import time
from statistics import median

from bench.material import fleet, old_transcripts
from bench.meter import SETTLING, Row, Usage, arrival, drain, megabytes, own_cpu
from tests.support.codex import Codex
from tests.support.terminal import Terminal
from tests.support.world import World

TITLES = 10_000
PRESSES = 31
SECONDS = 60


def _growth(world, claude):
    """KB for TITLES changes: spinner frames, and every fiftieth a new topic, which wakes a monitor."""
    server, sizes = int(world.format("#{pid}")), []
    terminal = os.open(world.format("#{pane_tty}", claude.pane), os.O_WRONLY | os.O_NOCTTY)
    for count in (3000, TITLES):  # the first round fills tmux's log of messages
        for number in range(count):
            os.write(terminal, f"\x1b]0;{'⠂⠐'[number % 2]} Topic {number // 50}\a".encode())
            time.sleep(0.001)
        time.sleep(1)
        sizes.append(1000 * megabytes(server, "RssAnon"))
    os.close(terminal)
    return sizes[1] - sizes[0]


def server_growth():
    with World() as world:
        [claude] = fleet(world.start_tmux(), 1, status="busy")
        bare = _growth(world, claude)
        world.ccmux("start")
        ours = _growth(world, claude)
    yield Row(
        f"The tmux server's growth over {TITLES:,} title changes",
        f"{ours:.0f} KB",
        f"without ccmux: {bare:.0f} KB",
    )


def jump_key():
    with World() as world:
        asking = fleet(world.start_tmux(), 20)[-1]
        asking.ask()
        world.write_to(asking.pane, "over-here")
        world.tmux("bind", "B", "select-window", "-t", asking.pane)
        world.ccmux("start")
        client, times = Terminal(world), {"A": [], "B": []}
        for key in [*times] * PRESSES:
            world.tmux("select-window", "-t", "%0")
            client.press("\x02")
            drain(0.4, client)
            began = time.perf_counter()
            client.press(key)
            times[key].append(arrival(client, "over-here") - began)
    ours, own = (1000 * median(one) for one in times.values())
    yield Row(
        "From `prefix A` to the other pane",
        f"{ours:.1f} ms ({ours / own:.2f}×)",
        f"a key of tmux's own: {own:.1f} ms",
    )


def polling():
    with World() as world:
        fleet(world.start_tmux(), 20)
        old_transcripts(world, 1000, 100)
        for number in range(100):
            world.job(f"{number:08x}", state="done")
        world.ccmux("start", env={"CCMUX_PORTABLE": "1"})
        time.sleep(SETTLING)
        usage = Usage(world, world.monitor_pid)
        time.sleep(SECONDS)
        ours = usage.stop().share * 60
        world.ccmux("stop")
        server = int(world.format("#{pid}"))

        def spent():
            return own_cpu(server) + sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

        before = spent()
        for _ in range(60):
            world.tmux("list-panes", "-a", "-F", "#D #{pane_pid} #T")
        listing = spent() - before
    yield Row(
        "CPU by polling, as on macOS: 20 idle sessions, 100 old projects, 100 finished jobs",
        f"{ours:.3f} s/min ({ours / listing:.2f}×)",
        f"`list-panes` 60 times: {listing:.3f} s",
    )


def codex_spinners():
    with World() as world:
        world.start_tmux()
        codexes = [Codex(world, f"project{number}") for number in range(10)]
        world.ccmux("start")
        client = Terminal(world)
        for codex in codexes:
            codex.work()
            codex.set_title("⠋ project")
            codex.shows("● codex [0]")
        ttys = [os.open(world.format("#{pane_tty}", one.pane), os.O_WRONLY | os.O_NOCTTY) for one in codexes]
        shares = []
        for frames in ("", "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏"):
            drain(1, client)
            usage = Usage(world, world.monitor_pid)
            for step in range(100):
                for tty in ttys if frames else ():
                    os.write(tty, f"\x1b]0;{frames[step % 10]} project\a".encode())
                drain(0.1, client)
            shares.append(usage.stop())
    still, spinning = (
        f"monitor {one.share - one.server_share:.2%}, tmux {one.server_share:.1%}, forks: {one.forks}"
        for one in shares
    )
    yield Row(
        "10 working Codex panes, 10 titles a second each: share of a core",
        spinning,
        f"with still titles: {still}",
    )
