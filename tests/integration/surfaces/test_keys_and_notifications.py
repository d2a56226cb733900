"""The keys, the mouse and notifications."""

import os

import pytest

from tests.support.terminal import Terminal
from tests.support.world import until


def looks_at(world, pane):
    until(lambda: world.tmux("list-clients", "-F", "#{pane_id}"), pane)


def finish(claude):
    claude.work()
    claude.shows("● claude [0]")
    claude.rest()


def test_next_goes_down_the_queue_across_sessions_and_back_returns(started, client):
    finished, failed, longest = started.claude("a"), started.claude("b"), started.claude("c")
    latest = started.claude("d", pane=started.new_pane("new-session", "-d", "-s", "other"))
    finish(finished)
    finished.shows("✓ claude [0]")
    failed.fail()
    failed.shows("✗ claude [0]")
    for claude in (longest, latest):
        claude.ask()
        claude.shows("◆ claude [0] · permission")
    for claude in (longest, latest, failed, finished):
        client.prefix("A")
        looks_at(started, claude.pane)
    started.ccmux("back")
    looks_at(started, failed.pane)


def test_keys_can_be_chosen_and_say_when_there_is_nowhere_to_go(started, client):
    started.option("key-back", "B")
    started.option("key-next", "C-g")
    started.ccmux("start")
    client.prefix("B")
    client.shows("There is no jump to return from")
    assert started.ccmux("next").stdout == "Nothing needs you\n"
    (claude := started.claude()).ask()
    client.prefix("\a")
    looks_at(started, claude.pane)
    client.prefix("B")
    looks_at(started, "%0")


def test_a_click_on_a_session_jumps_where_tmux_can_tell(started, client):
    started.tmux("set", "-g", "mouse", "on")
    claude = started.claude(status="busy")
    claude.say()
    client.shows("webapp 10%")
    assert ("ccmux" in started.tmux("list-keys", "-T", "root")) == (started.version >= (3, 4))
    client.click("webapp 10%" if started.version >= (3, 4) else "1:webapp")
    looks_at(started, claude.pane)
    started.tmux("rename-window", "-t", "%0", "first")
    # On another cell, or tmux takes it for the second click of a double one.
    until(lambda: client.click("0:first") or started.tmux("list-clients", "-F", "#{pane_id}"), "%0")


def test_a_command_hears_once_of_each_occasion_out_of_view(tmux):
    Terminal(tmux)
    heard = tmux.home / "heard"
    heard.touch()
    old, watched, other = tmux.claude("old"), tmux.claude("watched", pane="%0"), tmux.claude("other")
    old.ask()
    tmux.option("notify-command", 'echo "$CCMUX_EVENT $CCMUX_PANE $CCMUX_MESSAGE" >> ~/heard')
    tmux.ccmux("start")
    watched.ask()
    watched.shows("◆ claude [0] · permission")
    other.status("waiting", "input needed", name="$(touch ran)", nameSource="auto")
    expected = [f"waiting {other.pane} other ($(touch ran)) needs you: question"]
    until(lambda: heard.read_text().splitlines(), expected)
    tmux.ccmux("start")
    for end, event in ((other.say, "finished"), (other.fail, "failed")):
        other.work()
        until(lambda: other.title[0], "●")
        end()
        other.status("idle")
        expected.append(f"{event} {other.pane} other ($(touch ran)) {event}")
        until(lambda: heard.read_text().splitlines(), expected)


def test_a_job_that_ends_with_no_process_is_heard_of(tmux):
    (heard := tmux.home / "heard").touch()
    host = tmux.spawn("sleep", "999").pid
    tmux.roster(host, stopped=host, done=host, failed=host)
    for job in ("stopped", "done", "failed"):
        tmux.job(job, state="working")
    tmux.job("old", state="failed")
    tmux.option("notify-command", 'echo "$CCMUX_JOB $CCMUX_EVENT" >> ~/heard')
    tmux.ccmux("start")
    for job in ("stopped", "done", "failed"):
        tmux.job(job, state=job)
    until(lambda: sorted(heard.read_text().splitlines()), ["done finished", "failed failed"])


def test_a_command_that_hangs_holds_up_no_title(started):
    os.mkfifo(gate := started.home / "gate")
    started.option("notify-command", "touch ~/began; cat ~/gate")
    started.ccmux("start")
    (claude := started.claude()).ask()
    until((started.home / "began").exists)
    claude.work()
    claude.shows("● claude [0]")
    gate.write_text("")


@pytest.mark.parametrize("choice", ["auto", "on", "off"])
def test_by_default_a_message_is_shown_only_where_it_freezes_nothing(started, client, choice):
    started.option("notify-message", choice)
    started.option("notify-bell", "on")
    started.ccmux("start")
    (claude := started.claude()).ask()
    client.has_received(b"\a")
    claude.shows("◆ claude [0] · permission")
    if choice == "on" or (choice == "auto" and started.version >= (3, 6)):
        client.has_received(b"webapp needs you: permission")
    else:
        client.shows("◆1")
        assert b"needs you" not in client.received


def test_a_desktop_notification_goes_through_the_terminal(started, client):
    started.option("notify-desktop", "on")
    started.option("notify-on", "finished")
    started.ccmux("start")
    (claude := started.claude()).ask()
    claude.shows("◆ claude [0] · permission")
    finish(claude)
    client.has_received(b"\x1b]9;ccmux: webapp finished - Done.\x1b\\")
    assert b"needs you" not in client.received


def test_the_key_needs_no_process_and_moves_only_its_own_client(started, client):
    (claude := started.claude()).ask()
    started.tmux("new-session", "-d", "-t", "main", "-s", "pair")
    Terminal(started, "tmux", "-S", started.socket, "attach-session", "-t", "pair").shows("[pair]", "◆1")
    started.tmux("set-environment", "-gh", "CCMUX_COMMAND", "false")

    def places():
        return sorted(started.tmux("list-clients", "-F", "#{session_name} #{pane_id}").split("\n"))

    client.prefix("A")
    until(places, [f"main {claude.pane}", "pair %0"])
    started.ccmux("back", "--client", client.name)
    assert places() == ["main %0", "pair %0"]
    started.ccmux("jump", "webapp", "--client", client.name)
    assert places() == [f"main {claude.pane}", "pair %0"]


def test_back_finds_the_zoom_as_it_was(started, client):
    claude = started.claude(pane=started.new_pane("split-window", "-d"))
    claude.ask()
    client.shows("◆1")
    started.tmux("resize-pane", "-Z", "-t", "%0")
    client.prefix("A")
    looks_at(started, claude.pane)
    started.ccmux("back")
    assert started.format("#{pane_id} #{window_zoomed_flag}") == "%0 1"


def test_jump_names_a_session_that_is_in_no_pane(tmux):
    tmux.claude_outside()
    assert "webapp is not in a pane" in tmux.ccmux("jump", "webapp", check=False).stderr


def test_a_control_client_is_notified_through_a_pane(started):
    client = Terminal(started, "tmux", "-S", started.socket, "-CC", "attach-session")
    until(lambda: started.tmux("list-clients", "-F", "#{client_control_mode}"), "1")
    assert "a control client" in started.ccmux("doctor").stdout
    started.option("notify-desktop", "on")
    started.ccmux("start")
    started.claude().ask()
    client.has_received(rb"\033]9;ccmux: webapp needs you")


@pytest.mark.parametrize(
    ("says", "sign"), [("Konsole 24.08", "777"), ("VTE(7600)", "777"), ("xterm.js(6.0)", "99")]
)
def test_a_terminal_is_known_by_what_it_says_it_is(started, client, says, sign):
    client.press(f"\x1bP>|{says}\x1b\\")
    until(lambda: started.tmux("list-clients", "-F", "#{client_termtype}"), says)
    started.option("notify-desktop", "on")
    started.ccmux("start")
    started.claude().ask()
    client.has_received(f"\x1b]{sign};".encode())
