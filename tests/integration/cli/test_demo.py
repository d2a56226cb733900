import signal

import psutil
import pytest

from tests.support.terminal import Terminal
from tests.support.world import CCMUX, is_alive, until


@pytest.mark.parametrize("ending", ["q", signal.SIGHUP])
def test_the_demo_plays_and_leaves_nothing_behind(world, ending):
    (scratch := world.root / "scratch").mkdir()
    demo = Terminal(world, CCMUX, "demo", env={"TMPDIR": str(scratch)})
    demo.shows("🤖 evaluator", "◆ migration · permission", "checkout 72%", "● billing 🔧 exec_command")
    [socket] = scratch.glob("*/tmux")
    pids = world.run("tmux", "-S", str(socket), "display", "-p", "#{pid}_#{CCMUX_MONITOR}").stdout.split("_")
    roots = [psutil.Process(int(pid)) for pid in pids[:2]]
    family = [one for root in roots for one in (root, *root.children(recursive=True))]
    demo.press(ending) if ending == "q" else demo.process.send_signal(ending)
    assert demo.wait() == (0 if ending == "q" else 128 + ending)
    until(lambda: [one.pid for one in family if is_alive(one.pid)], [])
    assert [*scratch.iterdir(), *world.home.iterdir()] == []


@pytest.mark.parametrize("command", ["demo", "top"])
def test_without_a_terminal(world, command):
    assert "needs a terminal" in world.ccmux(command, check=False).stderr


def test_a_first_day_can_be_played_in_the_demo(world):
    demo = Terminal(world, CCMUX, "demo", size=(160, 40), env={"TMPDIR": str(world.root)})
    demo.shows("◆ migration", "5h 82%")
    demo.press("a")
    demo.shows("migration: request", "$2.08", "Press R to restore 1 conversation")
    demo.press("d")
    demo.shows("+CREATE INDEX")
    demo.press("dcAdd a tax\r")
    demo.shows("add-tax", "+3 −0")
    demo.press("R")
    demo.shows("All is restored", "3:search")
