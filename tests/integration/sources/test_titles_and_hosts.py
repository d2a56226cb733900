"""Sessions known by title, in an inner tmux, and on hosts. tests/e2e/test_ssh.py has the real ssh."""

import json
import os
import shutil
import signal
import time

import pytest

from ccmux.tmux.inner import InnerTmux
from ccmux.tmux.server import Server
from ccmux.tmux.snapshot import take_snapshot
from tests.support.codex import Codex
from tests.support.hosts import add_hosts, put_ssh
from tests.support.talker import Talker
from tests.support.world import World, until


@pytest.fixture
def far(tmux):
    with World() as far:
        add_hosts(tmux, far.start_tmux(), "devbox")
        yield far


def relay(world):
    """A pane whose command is called ssh."""
    (program := world.root / "relay/ssh").parent.mkdir(exist_ok=True)
    if not program.exists():
        program.symlink_to("/bin/sleep")
    world.type(pane := world.new_pane(), f"{program} 600")
    until(lambda: world.format("#{pane_current_command}", pane), "ssh")
    return pane


def test_by_title_only_a_moving_spinner_is_work_and_nothing_is_announced(started):
    started.option("notify-command", "touch ~/told")
    started.ccmux("start")
    pane, frames = relay(started), iter("◐◑" * 1000)

    def spin():
        started.write_to(pane, f"\x1b]0;{next(frames)} Fix it\a")
        return started.title(pane)

    until(spin, "● claude [0] · Fix it")
    until(lambda: started.title(pane), "○ claude [0] · Fix it")
    assert [(one["kind"], one["state"], one["pid"]) for one in started.sessions()] == [
        ("title", "unknown", None)
    ]
    assert "only by its title" in started.ccmux("send", pane, "Go", check=False).stderr
    started.write_to(pane, "\x1b]0;dev@devbox: ~/claude\a")
    until(lambda: started.format("#T#{E:@ccmux_label}", pane), "dev@devbox: ~/claude")
    assert not (started.home / "told").exists()


@pytest.mark.parametrize("program", ["claude", "codex"])
def test_an_inner_tmux_shows_the_pane_in_view(started, program):
    with World() as inner:
        inner.env["HOME"], inner.home, inner.config = str(started.home), started.home, started.config
        agent = inner.start_tmux().claude() if program == "claude" else Codex(inner.start_tmux())
        inner.tmux("select-window", "-t", agent.pane)
        agent.work()
        started.type(pane := started.new_pane(), f"TMUX= tmux -2S {inner.socket} attach")
        until(lambda: inner.tmux("list-clients"))
        started.ccmux("start")
        until(lambda: started.title(pane), f"● {program} [0]")
        assert "in an inner tmux" in started.ccmux("send", pane, "Go", check=False).stderr
        inner.tmux("new-window")
        until(lambda: started.format("#{E:@ccmux_label}", pane), "")
        assert [(session["state"], session["pane"]) for session in started.sessions()] == [("working", None)]
        inner.tmux("last-window")
        agent.ask()
        until(lambda: started.title(pane), lambda title: title.startswith(f"◆ {program}"))


def test_an_inner_tmux_is_asked_once_a_look_and_its_agent_is_listed_once(tmux):
    with World() as inner:
        inner.env["HOME"], inner.home = str(tmux.home), tmux.home
        codex = Codex(inner.start_tmux())
        inner.tmux("select-window", "-t", codex.pane)
        for _ in range(2):
            tmux.type(tmux.new_pane(), f"TMUX= tmux -S {inner.socket} attach")
        until(lambda: len(inner.tmux("list-clients").splitlines()), 2)
        assert [session["pid"] for session in tmux.sessions()] == [codex.pid]
        seen_through, outer = InnerTmux(), take_snapshot(Server(tmux.socket))
        before = seen_through.panes(outer)
        inner.tmux("new-window")
        assert seen_through.panes(outer) == before
        os.kill(server := int(inner.format("#{pid}")), signal.SIGSTOP)
        try:
            seen_through.forget()
            assert seen_through.panes(outer) == before
        finally:
            os.kill(server, signal.SIGCONT)


def test_an_inner_tmux_that_did_not_answer_at_first_is_asked_again(tmux):
    with World() as inner:
        inner.env["HOME"], inner.home, inner.config = str(tmux.home), tmux.home, tmux.config
        inner.start_tmux().claude(pane="%0", status="busy")
        tmux.type(pane := tmux.new_pane(), f"TMUX= tmux -S {inner.socket} attach")
        until(lambda: inner.tmux("list-clients"))
        os.kill(server := int(inner.format("#{pid}")), signal.SIGSTOP)
        try:
            tmux.ccmux("start")
        finally:
            os.kill(server, signal.SIGCONT)
        until(lambda: tmux.title(pane), "● claude [0]")


def test_a_conversation_that_runs_on_a_host_is_not_opened_here_too(tmux, far):
    (claude := far.claude()).work()
    copy = shutil.copytree(far.config / "projects", tmux.config / "projects")
    os.utime(next(copy.glob("*/*.jsonl")), (1e9, 1e9))
    tmux.ccmux("start")
    until(lambda: tmux.format("#{CCMUX_LABELS}"), lambda labels: "devbox:webapp" in labels)
    for name in (claude.session_id, "webapp"):
        assert "devbox:webapp is open" in tmux.ccmux("resume", "--here", name, check=False).stderr


def test_a_client_of_the_same_server_is_no_second_pane_of_a_session(tmux):
    claude = tmux.claude(pane="%0")
    pane = tmux.new_pane("new-session", "-d")
    tmux.type(pane, f"TMUX= tmux -S {tmux.socket} attach -t main")
    until(lambda: tmux.tmux("list-clients"))
    assert [session["panes"] for session in tmux.sessions()] == [[claude.pane]]


def test_a_hosts_session_can_be_hidden(tmux, far):
    far.claude()
    tmux.ccmux("hide", "devbox:webapp")
    assert [session["hidden"] for session in tmux.sessions()] == [True]


def test_only_a_command_that_needs_a_host_starts_ssh_and_only_to_that_one(tmux):
    put_ssh(tmux, 'for word; do host=$last last=$word; done; echo "$host" >> ~/logins; exit 255')
    tmux.option("hosts", "one two")
    claude, past = tmux.claude(), tmux.claude("shop")
    for agent in (claude, past):
        agent.prompt()
        agent.rest()
    claude.record("custom-title", customTitle="docs")
    past.kill()
    os.utime(past.transcript, (1e9, 1e9))
    by_name = ("jump docs", "hide webapp", "wait webapp", "resume docs", "show shop", "timeline shop")
    for words in (*by_name, "history", "restore", f"show {claude.session_id[:8]}"):
        tmux.ccmux(*words.split())
    for words in ("timeline nosuch", "timeline one:webapp", "resume nosuch", "send %0 Go", "jump %99"):
        assert tmux.ccmux(*words.split(), check=False).returncode == 1
    assert tmux.ccmux("send", "two:webapp", "Go", check=False).stderr == (
        "ccmux: cannot look for 'two:webapp'; two: it cannot be reached; see what `ssh two true` says\n"
    )
    assert (tmux.home / "logins").read_text() == "two\n"
    assert tmux.ccmux("status").stderr.count("its sessions are left out") == 2


def test_an_unknown_value_from_a_newer_ccmux_costs_only_itself(tmux):
    sessions = [
        {"key": "a", "cwd": "/a", "state": "paused"},
        {"key": "b", "cwd": "/b", "kind": "task"},
        {"key": 3},
    ]
    update = json.dumps({"ccmux_link": 1, "now": 100, "sessions": [{"session": entry} for entry in sessions]})
    put_ssh(tmux, f"printf '%s\\n' '{update}'; exec cat")
    tmux.option("hosts", "new")
    listed = [(session["label"], session["state"], session["kind"]) for session in tmux.sessions()]
    assert listed == [("new:a", "unknown", "interactive"), ("new:b", "unknown", "interactive")]


def test_a_hosts_session_is_listed_and_acted_on_there(tmux, far):
    talker = Talker(far, commands=["make"])
    tmux.claude()
    listed = {one["label"]: (one["host"], one["pane"]) for one in tmux.sessions()}
    assert listed == {"webapp": (None, "%1"), "devbox:webapp": ("devbox", None)}
    request = json.loads(tmux.ccmux("show", "devbox:webapp", "--json").stdout)["request"]
    assert (
        "on devbox: that request is gone"
        in tmux.ccmux("answer", "devbox:webapp", "1", "--request=x", check=False).stderr
    )
    tmux.ccmux("answer", "devbox:webapp", "yes", "--request", request["id"])
    assert tmux.ccmux("send", "devbox:webapp", "it's $(odd)", "--wait").stdout == "You said: it's $(odd)\n"
    assert talker.notes == [["make", "Yes"], ["it's $(odd)"]]
    assert "is on devbox" in tmux.ccmux("timeline", "devbox:webapp", check=False).stderr


def test_a_link_that_dies_claims_no_work_announces_nothing_and_comes_back(tmux, far):
    (claude := far.claude()).work()
    tmux.option("notify-command", "echo $CCMUX_EVENT >> ~/told")
    tmux.ccmux("start")

    def working():
        return "●" in tmux.format("#{ccmux_status}")

    until(working)
    os.kill(int((tmux.root / "link.pid").read_text()), signal.SIGKILL)
    until(working, False)
    until(working)
    claude.ask()
    until(lambda: (told := tmux.home / "told").exists() and told.read_text(), "waiting\n")


def test_what_a_host_says_is_outside_text_in_its_own_time(tmux):
    session = {
        "key": "k",
        "program": "\x1b[2J",
        "cwd": "/a",
        "pane": "%0",
        "panes": ["%0"],
        "since": 40,
        "active": 1e300,
    }
    listing = json.dumps({"ccmux_link": 1, "now": 100, "sessions": [{"session": session}]})
    put_ssh(tmux, f"printf {{Welcome; printf '%s\\n' '{listing}'; exec cat")
    tmux.option("hosts", "odd")
    [listed] = tmux.sessions()
    assert (listed["pane"], listed["panes"], listed["active"]) == (None, [], None)
    assert listed["since"][:4] == time.strftime("%Y", time.gmtime(time.time() - 60))
    assert "\x1b" not in tmux.ccmux("status").stdout


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        ("echo Host key verification failed >&2; exit 255", "host key is unknown"),
        ("echo Permission denied >&2; exit 255", "ssh-add"),
        ("exit 127", "ccmux is missing there"),
        ("echo '{\"ccmux_link\": 2}'; exec cat", "another version of the link"),
        ("exec cat /dev/zero", "sends more than ccmux takes"),
    ],
)
def test_doctor_names_what_is_wrong_with_a_host(tmux, script, cause):
    put_ssh(tmux, script)
    tmux.option("hosts", "devbox")
    assert cause in tmux.ccmux("doctor", check=False).stdout


def test_doctor_tells_of_a_link_that_only_the_monitor_lacks(tmux):
    update = json.dumps({"ccmux_link": 1})
    put_ssh(tmux, f"[ -e ~/key ] && echo '{update}' && exec cat; echo Permission denied >&2; exit 255")
    tmux.option("hosts", "devbox")
    tmux.ccmux("start")
    until(lambda: tmux.format("#{CCMUX_UNLINKED}"))
    (tmux.home / "key").touch()
    assert (
        "devbox: the monitor has no link, since it takes no key" in tmux.ccmux("doctor", check=False).stdout
    )


def test_a_host_is_never_an_option(tmux):
    tmux.tmux("set-option", "-g", "--", "@ccmux-hosts", "-oProxyCommand=x")
    assert "should be ssh hosts" in tmux.ccmux("status").stderr
