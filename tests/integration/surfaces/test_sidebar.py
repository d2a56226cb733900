"""The sidebar, on a real client, as a guest in the user's windows."""

import json
import os
import signal

import pytest

from tests.support.talker import Talker
from tests.support.terminal import Terminal
from tests.support.world import until

BARS = "#{m:*sleep*,#{pane_start_command}}"


@pytest.fixture
def client(tmux):
    tmux.tmux("set-option", "-g", "mouse", "on")
    return Terminal(tmux)


def bars(tmux, window="main:"):
    """Each one's width, left edge and height."""
    facts = "#{pane_width} #{pane_left} #{pane_height}"
    return [
        tuple(map(int, line.split()))
        for line in tmux.tmux("list-panes", "-t", window, "-f", BARS, "-F", facts).splitlines()
    ]


def settles(tmux, client, width=36, columns=160):
    def is_in_place(found):
        return [bar[:2] for bar in found] == [(width, columns - width)] and found[0][
            2
        ] >= client.screen.lines - 2

    until(lambda: client.text and bars(tmux), is_in_place)


def layouts(tmux):
    return tmux.tmux("list-windows", "-a", "-F", "#{window_layout} #{window_zoomed_flag} #{pane_id}")


def test_it_shows_requests_and_subagents_and_a_click_jumps(tmux, client):
    Talker(tmux, "api", ["make migrate"])
    claude = tmux.claude()
    claude.work()
    tmux.ccmux("start")
    client.prefix("e")
    claude.call("Bash", claude.launch("reviewer", "Check \x1b]2;x\x07cart"), command="pytest -x")
    client.shows("◆ api", "make migrate", "└ reviewer  Check ]2;xcart", "pytest -x")
    client.click("pytest -x")
    until(lambda: client.text and tmux.format("#{pane_id}", "main:"), claude.pane)
    client.shows("▎● webapp")
    assert tmux.format("#{pane_id}", "main:0") == "%0"


def test_it_keeps_its_place_whatever_is_done_to_the_window(tmux, client):
    tmux.ccmux("sidebar", "on")
    changes = ["next-layout"] * 6 + ["split-window -h", "split-window -fv", "split-window -fh"]
    changes += ["select-layout tiled", "rotate-window", "select-layout even-horizontal", "kill-pane -t %0"]
    for change in changes:
        settles(tmux, client)
        tmux.tmux(*change.split())
    settles(tmux, client)
    until(lambda: tmux.tmux("list-panes", "-F", BARS).split(), ["0", "0", "0", "1"])
    client.shows("No agent is running")


@pytest.mark.parametrize("change", ["joined", "rotated", "narrow", "dragged terminal", "dead"])
def test_the_layout_outlasts(tmux, client, change):
    def cells():
        return sorted(
            tmux.tmux("list-panes", "-F", "#{pane_left} #{pane_top} #{pane_width} #{pane_height}").split("\n")
        )

    tmux.tmux("split-window", "-hl", "40", ";", "split-window", "-v")
    if change == "joined":
        tmux.tmux("join-pane", "-fvl", "8", "-s", tmux.new_pane(), "-t", "%0")
    before, shape = layouts(tmux), cells()
    tmux.tmux("set-option", "-g", "remain-on-exit", "on")
    tmux.ccmux("sidebar", "on")
    settles(tmux, client)
    client.shows("No agent")
    bar = tmux.tmux("list-panes", "-f", BARS, "-F", "#{pane_pid}")
    if change == "rotated":
        tmux.tmux("rotate-window")
    elif change == "dead":
        os.kill(int(bar), signal.SIGTERM)
    elif change == "narrow":
        client.resize(90, 40)
        until(lambda: client.text and bars(tmux), [])
        client.resize(160, 40)
    elif change == "dragged terminal":
        for columns in (*range(162, 220, 2), 160):
            client.resize(columns, 40)
            settles(tmux, client, columns=columns)
    if change in ("rotated", "dead"):
        tmux.ccmux("start")  # neither fires a hook on every tmux
        until(
            lambda: tmux.tmux("list-panes", "-f", BARS, "-F", "#{pane_pid}"), lambda pid: pid not in ("", bar)
        )
    settles(tmux, client)
    tmux.ccmux("sidebar", "off")
    assert cells() == shape and (change == "rotated" or layouts(tmux) == before)


def test_a_drag_sets_its_width_in_every_window(tmux, client):
    tmux.ccmux("sidebar", "on")
    settles(tmux, client)
    client.shows("No agent")
    tmux.tmux("resize-pane", "-t", ":.1", "-x", "37")
    until(lambda: client.text and tmux.format("#{CCMUX_SIDEBAR_WIDTH}"), "37")
    client.press("\x1b[<0;123;9M\x1b[<32;120;9M\x1b[<32;116;9M\x1b[<0;116;9m")
    until(lambda: client.text and tmux.format("#{CCMUX_SIDEBAR_WIDTH}"), "44")
    tmux.tmux("split-window", "-h")
    width = tmux.format("#{pane_width}")
    tmux.tmux("resize-pane", "-L", "9")
    settles(tmux, client, 44)
    assert int(tmux.format("#{pane_width}")) < int(width)
    tmux.tmux("new-window")
    settles(tmux, client, 44)
    tmux.option("sidebar-width", "30")
    tmux.ccmux("start")
    settles(tmux, client, 30)


@pytest.mark.parametrize("ending", [("sidebar", "off"), ("stop",)])
def test_all_comes_back_after_a_resize_a_crash_and_a_zoom(tmux, client, ending):
    tmux.tmux("set-option", "-g", hook := "@resurrect-hook-pre-restore-all", "echo mine")
    for split in ("-hl 61", "-vl 7", "-hl 23"):
        tmux.tmux("split-window", *split.split())
    before = layouts(tmux)
    tmux.ccmux("sidebar", "on")
    settles(tmux, client)
    client.resize(211, 50)
    settles(tmux, client, columns=211)
    client.resize(160, 40)
    settles(tmux, client)
    os.kill(crashed := tmux.monitor_pid, signal.SIGKILL)
    until(lambda: tmux.monitor_pid, lambda pid: pid not in (None, crashed))
    tmux.claude("fresh", pane="%0")
    client.shows("○ fresh   ")
    tmux.tmux("resize-pane", "-Z")
    tmux.ccmux(*ending)
    assert layouts(tmux) == before.replace(" 0 ", " 1 ")
    assert "7699" not in tmux.tmux("show-hooks", "-g") + tmux.tmux("show-hooks", "-gw")
    assert tmux.tmux("show-options", "-gv", hook) == "echo mine"


def test_it_never_has_the_focus_and_no_key_harms_it(tmux, client):
    tmux.tmux("split-window", "-h")
    tmux.ccmux("sidebar", "on")
    settles(tmux, client)
    for move, pane in (
        ("-t :.+", "%0"),
        ("-t :.-", "%1"),
        ("-l", "%0"),
        ("-L", "%0"),
        ("-R", "%1"),
        ("-R", "%1"),
    ):
        tmux.tmux("select-pane", *move.split())
        assert tmux.format("#{pane_id}") == pane
    client.shows("No agent")
    tmux.tmux("send-keys", "-t", ":.2", "C-c", "C-z", "C-s", "C-d", "junk", "Enter")
    tmux.claude()
    assert "junk" not in client.shows("○ webapp   ")
    tmux.tmux("kill-pane", "-t", "%0", ";", "kill-pane", "-t", "%1")
    until(lambda: client.text and tmux.tmux("list-windows", "-F", "#{window_index}"), "1")


def test_each_client_has_one_unless_it_is_narrow(tmux, client):
    tmux.tmux("new-session", "-d", "-s", "other")
    other = Terminal(tmux, "tmux", "-S", tmux.socket, "attach-session", "-t", "other", size=(120, 30))
    tmux.option("sidebar", "on")
    tmux.ccmux("start")
    for terminal in (client, other):
        terminal.shows("No agent")
    other.resize(80, 30)
    until(lambda: other.text and bars(tmux, "other:"), [])
    assert len(bars(tmux)) == 1


def test_it_is_in_no_record_and_the_shell_that_resurrect_makes_of_it_goes(tmux, client):
    claude = tmux.claude(pane="%0")
    claude.prompt()
    tmux.ccmux("sidebar", "on")
    settles(tmux, client)
    records = tmux.home / ".local/state/ccmux"
    [placed] = until(
        lambda: [one for path in records.glob("*.json") for one in json.loads(path.read_text())["open"]]
    )
    place = placed["place"]
    assert (place["panes"], place["layout"][5:]) == (1, "160x39,0,0,0")
    saved = tmux.format("#{pane_current_path}", ":.1")
    tmux.run("sh", "-c", tmux.tmux("show-options", "-gv", "@resurrect-hook-pre-restore-all"))
    assert bars(tmux) == []
    tmux.tmux("split-window", "-dh", "-c", saved)
    tmux.run("sh", "-c", tmux.tmux("show-options", "-gv", "@resurrect-hook-post-restore-all"))
    until(lambda: client.text and tmux.tmux("list-panes", "-F", BARS).split(), ["0", "1"])
