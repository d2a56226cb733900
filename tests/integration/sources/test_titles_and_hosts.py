"""Sessions known by title, in an inner tmux, and on hosts. tests/e2e/test_ssh.py has the real ssh."""

import json
import os
import signal
import time

import pytest

from tests.support.hosts import add_hosts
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


def test_an_inner_tmux_shows_the_pane_in_view(started):
    with World() as inner:
        inner.env["HOME"], inner.config = str(started.home), started.config
        claude = inner.start_tmux().claude(pane="%0", status="busy")
        started.type(pane := started.new_pane(), f"TMUX= tmux -S {inner.socket} attach")
        until(lambda: inner.tmux("list-clients"))
        started.ccmux("start")
        claude.call("Grep")
        until(lambda: started.title(pane), "● claude [0] 🔧 Grep")
        inner.tmux("new-window")
        until(lambda: started.format("#{E:@ccmux_label}", pane), "")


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
    far.claude().work()
    watch = tmux.spawn_ccmux("watch")
    assert json.loads(watch.stdout.readline())["state"] == "working"
    os.kill(int((tmux.root / "link.pid").read_text()), signal.SIGKILL)
    assert [json.loads(watch.stdout.readline())["state"] for _ in range(2)] == ["unknown", "working"]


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
    (tmux.bin / "ssh").write_text(f"#!/bin/sh\necho Welcome; printf '%s\\n' '{listing}'; exec cat")
    (tmux.bin / "ssh").chmod(0o755)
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
        ("exit 2", "too old"),
        ("exec cat", "has not answered yet"),
        ("exec cat /dev/zero", "sends more than ccmux takes"),
    ],
)
def test_doctor_names_what_is_wrong_with_a_host(tmux, script, cause):
    (tmux.bin / "ssh").write_text(f"#!/bin/sh\n{script}")
    (tmux.bin / "ssh").chmod(0o755)
    tmux.option("hosts", "devbox")
    assert cause in tmux.ccmux("doctor", check=False).stdout


def test_a_host_is_never_an_option(tmux):
    tmux.tmux("set-option", "-g", "--", "@ccmux-hosts", "-oProxyCommand=x")
    assert "should be ssh hosts" in tmux.ccmux("status").stderr
