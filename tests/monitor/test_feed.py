"""The engine as `watch`, `wait` and `top` run it."""

import os
import signal
import time

import pytest

from ccmux.monitor.feed import Feed
from ccmux.system.loop import BEAT
from ccmux.tmux.server import Server
from tests.support.world import until


@pytest.fixture
def feed(tmux):
    feed = Feed(Server(tmux.socket, timeout=2), print, follow=True)
    yield feed
    feed.close()


def lists(feed, *panes):
    until(lambda: [session.pane for session in feed.wait(0.05)], list(panes))


def test_a_pane_may_close_while_the_command_is_suspended(tmux, feed):
    staying, leaving = tmux.claude(status="busy"), tmux.claude(status="busy")
    lists(feed, staying.pane, leaving.pane)
    tmux.tmux("kill-pane", "-t", leaving.pane)
    time.sleep(3 * BEAT + 0.1)  # so that every timer rings in one pass
    lists(feed, staying.pane)


def test_panes_are_kept_while_tmux_is_stopped_and_followed_again_after(tmux, feed):
    first, server = tmux.claude(), int(tmux.format("#{pid}"))
    lists(feed, first.pane)
    os.kill(server, signal.SIGSTOP)
    try:
        until(lambda: feed.wait(0.05) and feed.is_stuck)
        lists(feed, first.pane)
    finally:
        os.kill(server, signal.SIGCONT)
    lists(feed, first.pane, tmux.claude().pane)
