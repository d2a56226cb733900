"""ccmux costs the server no memory, and the user's own scripts, hooks and themes nothing."""

import os
import re
import signal
import sys
from pathlib import Path

import pytest

from ccmux.config import Settings
from ccmux.surfaces import formats, panes
from ccmux.surfaces.notify import MOST_COMMANDS
from ccmux.tmux.server import Server
from ccmux.tmux.snapshot import SNAPSHOT_COMMANDS, take_snapshot
from tests.support.everything import everything
from tests.support.terminal import Terminal
from tests.support.world import ROOT, World, is_alive, until


def heard(world):
    """Logs every notification; returns what lists them."""
    (log := world.home / "heard").touch()
    world.option("notify-command", 'echo "$CCMUX_EVENT" >> ~/heard')
    return lambda: log.read_text().split()


@pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")
def test_the_server_does_not_grow_with_titles_or_batches(started):
    if started.version < (3, 3):
        pytest.skip("3.2a leaks a little with any hook")
    claude, server = started.claude(status="busy"), Server(started.socket)
    claude.shows("● claude [0]")
    status = Path(f"/proc/{started.format('#{pid}')}/status")

    def size_after(round_number):
        for number in range(40):
            for frame in "⠂⠐" * 10:
                claude.set_title(f"{frame} Topic {number}")
            server.send([*panes.write_title("%0", "new 🫨", "new ?"), *panes.redraw("%0")] * 20)
        claude.set_title(f"✳ Round {round_number}")
        claude.shows(f"● claude [0] · Round {round_number}")
        return int(re.search(r"RssAnon:\s+(\d+)", status.read_text())[1])

    started.tmux("set", "-s", "message-limit", "10")
    before = size_after(0)
    assert size_after(1) - before < 400  # KB; nested commands would take over 2,000


def test_a_slow_status_script_runs_to_its_end_while_titles_change(tmux):
    os.mkfifo(gate := tmux.home / "gate")
    tmux.tmux("set", "-g", "status-right", "#{ccmux_status} #(echo >> ~/runs; cat ~/gate)")
    client, claude = Terminal(tmux), tmux.claude(status="busy")
    tmux.ccmux("start")
    until((runs := tmux.home / "runs").exists)
    for count in range(1, 5):
        claude.launch("reviewer")
        client.shows(f"🤖{count}")
    assert runs.read_text() == "\n"
    gate.write_text("sunny\n")
    client.shows("sunny")


def test_a_client_of_another_session_is_redrawn_and_a_locked_pane_stays_locked(started, client):
    started.tmux("set", "-g", "status-interval", "0", ";", "select-pane", "-d", "-t", "%0")
    claude = started.claude(pane=started.new_pane("new-session", "-d", "-s", "other"), status="busy")
    client.shows("●1")
    claude.ask()
    client.shows("◆1")
    assert started.format("#{pane_input_off}", "%0") == "1"


def test_the_label_goes_into_a_later_tmuxs_default_border(tmux):
    usual = tmux.tmux("show", "-gv", "pane-border-format") + "#{?#{mouse},#[align=right][x],}"
    tmux.tmux("set", "-g", "pane-border-format", usual, ";", "set", "-g", "mouse", "on")
    tmux.ccmux("start")
    tmux.claude(pane="%0")
    Terminal(tmux).shows("0 ○ webapp", "[x]")
    tmux.ccmux("stop")
    assert tmux.tmux("show", "-gv", "pane-border-format") == usual


def test_any_default_that_tmux_names_is_edited(tmux):
    server, border = Server(tmux.socket), '<#P> "#{pane_title}"'
    defaults = server.defaults(formats.EDITED)
    assert defaults == server.options(formats.EDITED)
    tmux.tmux("set", "-g", "pane-border-format", border)
    server.run(*formats.install(server, Settings(), defaults | {"pane-border-format": border}))
    assert tmux.tmux("show", "-gv", "pane-border-format") == "<#P> #{E:@ccmux_added_label}"


def test_a_theme_that_loads_between_reading_and_writing_is_kept(tmux):
    server = Server(tmux.socket)
    edits = formats.install(server, Settings(), server.defaults(formats.EDITED))
    tmux.tmux("set", "-g", "status-right", "mine")
    server.run(*edits)
    assert tmux.tmux("show", "-gv", "status-right") == "mine"
    assert "ccmux" in tmux.tmux("show", "-gv", "window-status-format")


@pytest.mark.parametrize("kept", [3, 20, -4])
def test_a_listing_that_tmux_cut_short_loses_no_pane(tmux, monkeypatch, kept):
    server, pane = Server(tmux.socket), tmux.new_pane()
    before, lines = take_snapshot(server), server.run(*SNAPSHOT_COMMANDS)
    cut = [
        line[: len("pane\t") + kept if kept > 0 else kept] if f"\t{pane}\t" in line else line
        for line in lines
    ]
    monkeypatch.setattr(server, "run", lambda *_, **__: cut)
    after = take_snapshot(server, before)
    assert (after.is_whole, after.views[pane]) == (False, before.views[pane])


def test_a_terminal_without_the_focus_sees_nothing(world):
    events = heard(world.start_tmux("set -g focus-events on\n"))
    client, claude = Terminal(world), world.claude(pane="%0", status="busy")
    world.ccmux("start")
    client.press("\x1b[O")
    until(lambda: world.tmux("list-clients", "-F", "#{client_flags}"), lambda flags: "focused" not in flags)
    claude.rest()
    claude.shows("✓ claude [0]")
    until(events, ["finished"])
    client.press("\x1b[I")
    claude.shows("○ claude [0]")


def test_the_users_hooks_cost_no_notification(tmux):
    events, claude = heard(tmux), tmux.claude(status="busy")
    tmux.tmux("select-window", "-t", claude.pane)
    Terminal(tmux)
    for name in ("session-window-changed", "after-select-window"):
        tmux.tmux("set-hook", "-t", "main", name, "set -g @mine 1")
    tmux.ccmux("start")
    assert "hooks are in place" in tmux.ccmux("doctor").stdout
    tmux.tmux("select-window", "-t", "%0")
    claude.ask()
    until(events, ["waiting"])


def test_notify_commands_that_hang_silence_nothing_and_the_oldest_is_ended(tmux):
    os.mkfifo(gate := tmux.home / "gate")
    pids, claude = heard(tmux), tmux.claude(status="busy")
    tmux.option("notify-command", "echo $$ >> ~/heard; exec cat ~/gate")
    tmux.ccmux("start")
    with gate.open("rb+", buffering=0):  # every command ends when this closes
        for count in range(1, MOST_COMMANDS + 2):
            claude.ask()
            until(lambda: len(pids()), count)
        until(lambda: [pid for pid in pids() if not is_alive(int(pid))], pids()[:1])


def test_an_inner_ccmuxs_title_survives(started):
    with World() as inner:
        inner.start_tmux("set -g set-titles on\nset -g set-titles-string '#T'\n").ccmux("start")
        claude = inner.claude(pane="%0", status="busy")
        (script := started.home / "attach").write_text(
            f"TMUX= TERM=xterm tmux -u -S {inner.socket} attach; true\n"
        )
        started.type("%0", f"bash {script}")
        claude.call("Read")
        until(lambda: started.title("%0"), "● claude [0] 🔧 Read")
        started.ccmux("start")
        assert started.title("%0") == "● claude [0] 🔧 Read"


def test_titles_catch_up_after_the_socket_was_away(started):
    claude, server, monitor = (
        started.claude(status="busy"),
        int(started.format("#{pid}")),
        started.monitor_pid,
    )
    claude.shows("● claude [0]")
    os.unlink(started.socket)
    claude.ask()
    until(lambda: started.log, lambda log: "cannot be reached" in log)
    os.kill(server, signal.SIGUSR1)
    until(Path(started.socket).exists)
    claude.shows("◆ claude [0] · permission")
    assert started.monitor_pid == monitor and is_alive(monitor)


def test_doctor_sees_a_stopped_monitor(started):
    os.kill(monitor := started.monitor_pid, signal.SIGSTOP)
    try:
        until(lambda: started.ccmux("doctor", check=False).stdout, lambda report: "is stopped" in report)
    finally:
        os.kill(monitor, signal.SIGCONT)


def test_stop_unsets_every_global_name_with_ccmuxs_prefix(tmux):
    tmux.tmux("rename-window", "steady")
    tmux.option("theme", "ascii")
    before = everything(tmux)
    tmux.ccmux("start")
    tmux.tmux("set", "-g", "@ccmux_unknown", "a b", ";", "setenv", "-gh", "CCMUX_UNKNOWN", "1")
    tmux.ccmux("stop")
    assert everything(tmux) == before


def test_tmux_is_found_through_its_server_where_it_is_not_on_the_path(tmux):
    where = {"PATH": "/nowhere", "TMUX": tmux.format("#{socket_path},#{pid},0")}
    tmux.ccmux("start", env=where)
    tmux.claude().shows("○ claude [0]")
    (plugin := tmux.home / "plugin").mkdir()
    (plugin / "start.sh").write_text((ROOT / "tmux/start.sh").read_text())
    (plugin / "ccmux").write_text("tmux set -g @found yes\n")
    (tools := tmux.home / "tools").mkdir()
    for name in ("readlink", "dirname"):
        (tools / name).symlink_to(f"/usr/bin/{name}")
    tmux.run("/bin/sh", plugin / "start.sh", env=where | {"PATH": str(tools)})
    assert tmux.format("#{@found}") == "yes"
