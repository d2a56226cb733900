"""Acting on a host's session, through a stand-in for ssh. tests/e2e/test_ssh.py has the real one."""

import json
import os
import signal
import subprocess

import pytest

from ccmux.system import ssh
from ccmux.system.processes import ProcessTable, terminal_of
from tests.support.codex import Codex
from tests.support.hosts import add_hosts
from tests.support.talker import Talker
from tests.support.world import CCMUX, World, until


@pytest.fixture
def far(tmux):
    """As for a command over ssh, no variable leads to its tmux server."""
    with World() as far:
        add_hosts(tmux, far.start_tmux(), "devbox", variables=f"TMUX_TMPDIR={far.root}")
        yield far


def test_start_up_files_neither_eat_a_prompt_nor_get_into_its_reply(tmux, far):
    talker = Talker(far)
    (far.home / ".rc").write_text(
        "timeout 0.2 head -n 1; printf 'ccmux: Permission denied %9000s' >&2; exec 2>&1\n"
        "while printf 'ccmux: noise'; do sleep 0.02; done &\n"
    )
    assert tmux.ccmux("send", "devbox:webapp", "Go ön", "--wait").stdout == "You said: Go ön\n"
    far.tmux("send-keys", "-t", talker.pane, "draft")
    talker.shows("draft")
    assert tmux.ccmux("send", "devbox:webapp", "Go", check=False).stderr.endswith(
        "send or clear that first; go there: ccmux jump devbox:webapp\n"
    )


def test_a_send_that_fails_says_whether_the_prompt_may_have_arrived(tmux, far):
    talker = Talker(far, quirks=["busy"])
    sender = tmux.spawn_ccmux("send", "devbox:webapp", "Pay", "--wait")
    until(lambda: talker.notes, [["Pay"]])
    os.killpg(int((tmux.root / "link.pid").read_text()), signal.SIGKILL)
    assert "the prompt may have arrived" in sender.communicate()[1]
    (far.home / ".rc").write_text("[ -e ~/listed ] && exit 255; touch ~/listed")
    assert "the prompt was not sent" in tmux.ccmux("send", "devbox:webapp", "Pay", check=False).stderr


def test_half_a_prompt_is_not_passed_on(tmux, far):
    talker = Talker(far)
    command = ("sh", "-c", ssh.COMMAND, "sh", "15", "", "-S", far.socket, "send", talker.pane, "-")
    for part in ("Delete all", "all logs"):
        assert far.run(*command, stdin=None, input=part, check=False).returncode == ssh.NO_INPUT
    far.run(*command, stdin=None, input="Delete all logs")
    assert talker.notes == [["Delete all logs"]]


def test_a_jump_ends_attached_or_else_fails_and_leaves_no_window(tmux, far):
    codex = Codex(far)
    (far.home / ".rc").write_text("[ -t 0 ] && echo No terminals here && exit 1")
    failed = tmux.ccmux("jump", "devbox:webapp", check=False)
    assert failed.returncode == 1
    assert "cannot attach to devbox:webapp: No terminals here" in failed.stderr
    assert tmux.format("#{session_windows}") == "1"
    (far.home / ".rc").write_text(f"[ -t 0 ] && exec tmux -S {far.socket} new-session")
    assert "a program of its own" in tmux.ccmux("jump", "devbox:webapp", check=False).stderr
    until(lambda: far.tmux("list-clients"), "")
    # Each of two jumps gets its list only when the other has asked too.
    (far.home / ".rc").write_text("echo >> ~/asked; until [ $(wc -l < ~/asked) -gt 1 ]; do sleep 0.02; done")
    jumps = [tmux.spawn_ccmux("jump", "devbox:webapp") for _ in range(2)]
    assert [(jump.communicate()[1], jump.returncode) for jump in jumps] == [("", 0)] * 2
    assert far.tmux("list-clients", "-F", "#{pane_id}") == codex.pane


def next_entries(link):
    return json.loads(link.stdout.readline())["sessions"]


def test_a_terminal_keeps_its_name_when_its_times_change(tmux):
    claude = tmux.claude()
    link = tmux.spawn(CCMUX, "-S", str(tmux.root / "none"), "watch", "--link", stdout=subprocess.PIPE)
    tmux.type(
        pane := tmux.new_pane("new-session", "-d"), f"TMUX= tmux -S {tmux.socket} attach -t {claude.pane}"
    )
    [entry] = until(lambda: next_entries(link), lambda entries: entries[0]["terminals"])
    os.utime(tmux.format("#{pane_tty}", pane))  # as each write does on macOS
    claude.work()
    [later] = until(lambda: next_entries(link), lambda entries: entries[0]["session"]["state"] == "working")
    assert later["terminals"] == entry["terminals"]


def test_the_usual_server_comes_before_another(tmux):
    with World() as other:
        other.env["HOME"], other.home, other.config = str(tmux.home), tmux.home, tmux.config
        other.start_tmux().claude("api")
        link = tmux.spawn(CCMUX, "-S", tmux.socket, "watch", "--link", stdout=subprocess.PIPE)

        def sockets():
            return [entry["tmux"]["socket"] for entry in next_entries(link) if entry["tmux"]]

        assert sockets() == [other.socket]
        tmux.claude()
        until(sockets, [tmux.socket])


def test_without_proc_a_later_terminal_is_found_and_is_another_login(tmux, monkeypatch):
    monkeypatch.setenv("CCMUX_PORTABLE", "1")
    table, logins = ProcessTable(), set()
    for _ in range(2):
        claude = tmux.claude()
        assert terminal_of(table.read(claude.pid)) == tmux.format("#{pane_tty}", claude.pane)
        logins.add(table.login_of(claude.pid))
        tmux.tmux("kill-pane", "-t", claude.pane)
    assert len(logins) == 2
