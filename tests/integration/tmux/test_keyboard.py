"""The guard that tmux tests as it sends a key."""

import pytest

from ccmux.tmux.capture import capture
from ccmux.tmux.keyboard import Keyboard
from ccmux.tmux.lock import lock_window
from ccmux.tmux.server import Server
from tests.support.terminal import Terminal
from tests.support.world import until


@pytest.fixture
def pane(tmux):
    tmux.tmux("set-option", "-g", "remain-on-exit", "on")
    for _ in range(5):  # strftime leaves a short id alone
        pane = tmux.new_pane("new-window", "-d")
    tmux.tmux("respawn-pane", "-k", "-t", pane, "exec cat")
    until(lambda: tmux.format("#{pane_current_command}", pane), "cat")
    tmux.write_to(pane, "\x1b[2J\x1b[Hrun #(touch ran) #{x,} *[ one\n")
    until(lambda: "one" in tmux.tmux("capture-pane", "-p", "-t", pane))
    return pane


@pytest.fixture
def keyboard(tmux, pane):
    with lock_window(Server(tmux.socket), pane) as lock:
        yield Keyboard(lock)


def test_keys_go_only_onto_the_screen_that_was_read(tmux, pane, keyboard):
    seen = capture(Server(tmux.socket), pane)
    assert keyboard.press("\x15", seen, [0])
    tmux.write_to(pane, "\x1b[H\x1b[Krun two\n")
    until(lambda: "two" in tmux.tmux("capture-pane", "-p", "-t", pane))
    assert keyboard.press("\x15", seen) and not keyboard.press("1", seen, [0])
    assert tmux.tmux("list-buffers") == "" and not (tmux.home / "ran").exists()


def test_a_key_of_the_users_stops_them_only_in_that_pane(tmux, pane, keyboard):
    client = Terminal(tmux)
    assert keyboard.wait_for_user()
    client.press("elsewhere")
    client.shows("elsewhere")
    assert keyboard.press("a")
    tmux.tmux("select-window", "-t", pane)
    assert keyboard.wait_for_user() and keyboard.press("b")
    client.press("c")
    client.shows("abc")
    assert not keyboard.press("d")


def test_nothing_is_pasted_into_a_dead_pane(tmux, pane, keyboard):
    assert keyboard.press("\x04")
    until(lambda: tmux.format("#{pane_dead}", pane), "1")
    keyboard.aim()
    assert not keyboard.press("x") and tmux.format("#{pane_dead}", pane) == "1"
