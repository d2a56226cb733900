"""The whole of a request, from a pane that is too small for it."""

import sys

import pytest

from tests.support.talker import Talker
from tests.support.terminal import Terminal
from tests.support.world import until

SHAPE = "#{window_layout} #{window_zoomed_flag} #{window-size} #{P:#{pane_active}}"


def tall(first="touch a"):
    return "\n".join([first, "# " + "x" * 154, "rmdir b", "y" * 1500, *["true"] * 60])


def note_enlargings(world):
    world.tmux("set-hook", "-g", "after-resize-window", "set -gaF @widths ' #{window_width}'")
    return lambda: [width for width in world.format("#{@widths}").split() if width != "160"]


@pytest.fixture
def started(tmux):
    tmux.option("border", "off")  # or the pane would lose a row at some moment
    tmux.ccmux("start")
    return tmux


def test_it_is_enlarged_once_and_everything_is_given_back(started):
    talker = Talker(started, commands=["touch a\n" + "z" * 300 + "\ntrue" * 60, "make"])
    started.tmux("split-window", "-d", "-h", "-l", 51, "-t", talker.pane)
    started.tmux("split-window", "-d", "-v", "-l", 9, "-t", talker.pane)
    talker.shows("↑ 43 more lines")
    until(lambda: started.title(talker.pane)[0], "◆")
    shape, enlargings = started.format(SHAPE, talker.pane), note_enlargings(started)
    request = talker.show()["request"]
    assert ("touch a\n" + "z" * 300 + "\ntrue" * 60) in request["text"] and not request["cut"]
    assert talker.show()["request"] == request
    started.ccmux("answer", talker.pane, "yes", "--request", request["id"])
    assert "\nmake\n" in talker.show()["request"]["text"]
    assert (enlargings(), started.format(SHAPE, talker.pane)) == (["1944"], shape)
    assert started.format("#{@ccmux_request}", talker.pane) == ""


def test_the_monitor_drops_what_was_kept_once_it_is_answered_in_the_pane(started):
    talker = Talker(started, commands=[tall()])
    until(lambda: started.title(talker.pane)[0], "◆")
    assert tall() in talker.show()["request"]["text"]
    assert started.format("#{@ccmux_request}", talker.pane)
    started.tmux("send-keys", "-t", talker.pane, "3")
    until(lambda: started.format("#{@ccmux_request}", talker.pane), "")


def test_requests_that_differ_only_out_of_sight_are_told_apart(tmux):
    commands = [tall(f"touch {name}") for name in "abc"]
    talker = Talker(tmux, commands=commands, quirks=["queue"])
    first = talker.show()["request"]
    tmux.tmux("send-keys", "-t", talker.pane, "3")
    until(lambda: talker.notes)
    second = until(lambda: talker.show()["request"], lambda request: request and request != first)
    assert "is gone" in tmux.ccmux("answer", "webapp", "yes", "--request", first["id"], check=False).stderr
    answers = [
        tmux.ccmux("answer", "webapp", "yes", "--request", second["id"], check=False) for _ in range(2)
    ]
    assert commands[1] in second["text"] and [one.returncode for one in answers] == [0, 1]
    assert talker.notes == [[commands[0], "No"], [commands[1], "Yes"]]


def test_a_selection_in_that_window_is_not_undone(tmux):
    talker = Talker(tmux, commands=[tall()])
    neighbour = tmux.new_pane("split-window", "-d", "-t", talker.pane)
    tmux.tmux("copy-mode", "-t", neighbour, ";", "send-keys", "-t", neighbour, "-X", "begin-selection")
    tmux.tmux("send-keys", "-t", neighbour, "-X", "cursor-down")
    assert talker.show()["request"]["cut"] and tmux.format("#{selection_present}", neighbour) == "1"
    tmux.tmux("send-keys", "-t", neighbour, "-X", "cancel")
    until(lambda: tall() in talker.show()["request"]["text"])


def test_what_no_size_shows_can_be_refused_but_not_approved(tmux):
    talker = Talker(tmux, commands=["(value cannot be shown in full — approval withheld)"])
    assert talker.show()["request"]["cut"]
    for choice in ("yes", "1"):
        assert "shows only part of it" in tmux.ccmux("answer", "webapp", choice, check=False).stderr
    tmux.ccmux("answer", "webapp", "no")
    assert [choice for _, choice in talker.notes] == ["No"]


@pytest.mark.parametrize("how", ["detached", "attached", "zoomed"])
def test_a_window_gets_its_size_back_when_the_command_is_killed(tmux, how):
    enlarging = (
        "import sys, time; from ccmux.tmux import enlarging, lock, server\n"
        "tmux = server.Server(sys.argv[1])\n"
        "with lock.lock_window(tmux, '%0') as held, enlarging.enlarging(held) as grow:\n"
        "    grow(1000, 500); grow(2000, 700); time.sleep(600)"
    )
    if how != "detached":
        Terminal(tmux, size=(121, 37))
    tmux.tmux("split-window", "-h", "-l", 30, ";", "split-window", "-v", "-l", 7, ";", "split-window", "-h")
    if how == "zoomed":
        tmux.tmux("resize-pane", "-Z")
    shape = tmux.format(SHAPE, "%0")
    holder = tmux.spawn(sys.executable, "-c", enlarging, tmux.socket)
    until(lambda: int(tmux.format("#{pane_width}", "%0")), lambda width: width >= 2000)
    holder.kill()
    until(lambda: tmux.format(SHAPE, "%0"), shape)
