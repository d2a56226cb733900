"""The engine as `watch`, `wait` and `top` run it."""

import os
import signal
import time

import pytest

from ccmux.live import Live
from ccmux.system.loop import BEAT
from ccmux.tmux.server import Server
from tests.support.world import until


@pytest.fixture
def live(tmux):
    live = Live(Server(tmux.socket, timeout=2), print, follow=True)
    yield live
    live.close()


def lists(live, *panes):
    until(lambda: [session.pane for session in live.wait(0.05)], list(panes))


def test_a_pane_may_close_while_the_command_is_suspended(tmux, live):
    staying, leaving = tmux.claude(status="busy"), tmux.claude(status="busy")
    lists(live, staying.pane, leaving.pane)
    tmux.tmux("kill-pane", "-t", leaving.pane)
    time.sleep(3 * BEAT + 0.1)  # so that every timer rings in one pass
    lists(live, staying.pane)


def test_panes_are_kept_while_tmux_is_stopped_and_followed_again_after(tmux, live):
    first, server = tmux.claude(), int(tmux.format("#{pid}"))
    lists(live, first.pane)
    os.kill(server, signal.SIGSTOP)
    try:
        until(lambda: live.wait(0.05) and live.is_stuck)
        lists(live, first.pane)
    finally:
        os.kill(server, signal.SIGCONT)
    lists(live, first.pane, tmux.claude().pane)
