"""The dashboard on a terminal, beside real panes and processes."""

import os
import signal

import pytest

from tests.support.terminal import Terminal
from tests.support.world import CCMUX, until


def open_top(world, size=(80, 24)):
    return Terminal(world, CCMUX, "-S", world.socket, "top", size=size, env={"TMUX": f"{world.socket},0,0"})


def order(top):
    return [name for line in top.lines[1:6] for name in ("api", "webapp", "docs") if f"  {name}  " in line]


@pytest.fixture
def fleet(tmux):
    idle, busy, asking = tmux.claude("docs"), tmux.claude("webapp"), tmux.claude("api")
    busy.work()
    busy.tasks(3, 7)
    reviewer = busy.launch("reviewer", "Read [bold]it[/]")
    busy.call("Grep", busy.launch("Explore", "Look \x1b[31m", reviewer), pattern="charge")
    asking.ask()
    return idle, busy, asking


def test_rows_moving_folding_and_choosing(tmux, fleet):
    top = open_top(tmux)
    top.shows("◆ permission", "main:2", "3/7", "  └ reviewer  Read [bold]it[/]", "    └ Explore  Look [31m")
    for key, name in zip(
        ("j", "\x1b[B", "k", "\x1b[A", "G", "g"),
        ("webapp", "docs", "webapp", "api", "docs", "api"),
        strict=True,
    ):
        top.press(key)
        top.shows(f" {name}: ")
    top.press("j ")
    until(lambda: top.lines[3], lambda line: "docs" in line)
    top.press("\r")
    assert top.wait() == 0 and tmux.format("#{pane_id}") == fleet[1].pane


def test_the_selection_stays_on_its_session_when_rows_move(tmux, fleet):
    top = open_top(tmux)
    top.shows(" api: ")
    fleet[2].status("busy")
    fleet[0].ask()
    until(lambda: order(top), ["docs", "webapp", "api"])
    top.shows(" api: conversation")
    fleet[2].kill()
    top.shows(" webapp: ")


def test_filtering_hiding_help_and_quitting(tmux, fleet):
    top = open_top(tmux)
    top.shows("SESSION")
    top.press("/explore\r")  # before Textual has started
    until(lambda: order(top), ["webapp"])
    top.press("/q")
    top.shows("Nothing matches")
    top.press("\x1b")
    until(lambda: len(order(top)), 3)
    top.press("gh")
    top.shows("(hidden)")
    assert [one["label"] for one in tmux.sessions() if one["hidden"]] == ["api"]
    top.press("?")
    top.shows("interrupt the turn")
    top.press("q")
    top.shows("SESSION")
    top.press("q")
    assert top.wait() == 0


def test_the_preview_in_colour_the_timeline_and_the_mouse(tmux, fleet):
    top = open_top(tmux, (160, 40))
    top.shows("SESSION")
    top.press("p")
    tmux.write_to(fleet[2].pane, "\x1b[31m[bold]Proceed?\x1b[0m")
    top.shows("api: pane", "[bold]Proceed?")
    assert top.colour_of("Proceed?") == "red"
    top.click("reviewer")
    top.shows("webapp: pane")
    top.press("t")
    top.shows("BY AGENT TYPE")
    x, y = top.find("docs")
    top.press(f"\x1b[<0;{x + 1};{y + 1}M\x1b[<0;{x + 1};{y + 1}m" * 2)
    assert top.wait() == 0 and tmux.format("#{pane_id}") == fleet[0].pane


def test_with_no_session_it_says_so_until_one_starts(world):
    top = open_top(world)
    top.shows("No agent is running")
    top.press("jhtt \rsiuy")
    top.shows("There is no request")
    top.press("R")
    top.shows("There is nothing to restore")
    claude = world.claude_outside(status="busy")
    top.shows("SESSION")
    top.press("\r")
    top.shows("not in a pane")
    os.kill(claude.pid, signal.SIGSTOP)
    top.shows("suspended")
    top.press("y")
    top.shows("webapp is suspended. Enter")


def test_a_reply_that_is_read_loses_its_mark_and_keeps_its_place_and_u_brings_the_mark_back(started):
    claudes = [started.claude(name) for name in ("api", "docs")]
    for claude in claudes:
        claude.work()
        until(lambda claude=claude: started.title(claude.pane)[0], "●")
        claude.say("Done")
        claude.status("idle")
        until(lambda claude=claude: started.title(claude.pane)[0], "✓")

    def marks():
        return top.text and [started.title(claude.pane)[0] for claude in claudes]

    top = open_top(started)
    until(marks, ["○", "✓"])
    top.shows("○ idle")
    assert order(top) == ["api", "docs"]
    top.press("uj")
    until(marks, ["✓", "○"])


def test_a_search_that_is_refused_says_why(tmux):
    top = open_top(tmux)
    top.shows("No agent is running")
    top.press("r")
    top.shows("0 conversations")
    top.press(f"\x1b[200~{'a' * 1001}\x1b[201~")
    top.shows("1000 characters at most")
