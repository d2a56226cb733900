"""The real Claude Code behind the real ssh. The far machine needs root."""

import json
import os
import subprocess

import pytest

from lab.claude_lab import Lab
from lab.far_lab import HOST, Far
from tests.support.world import CCMUX, until

pytestmark = [pytest.mark.e2e, pytest.mark.skipif(os.geteuid() != 0, reason="the far machine needs root")]


def test_two_panes_of_one_master_get_their_own_titles_and_one_is_answered_there():
    with Lab() as lab, Far(lab, ccmux=CCMUX) as far:

        def ccmux(*arguments):
            return lab.run(CCMUX, "-S", str(lab.socket), *arguments)

        far.configure("ControlMaster auto", f"ControlPath {lab.root}/master")
        direct, in_tmux = far.start_claude(), far.new_pane("api")
        in_tmux.tmux("new-session", "-s", "work")
        in_tmux.wait_shell()
        in_tmux.claude()
        lab.tmux("set-option", "-g", "@ccmux-hosts", HOST)
        ccmux("start")
        direct.prompt('Go [[ agent reviewer { bash "hold review" } ]]')
        until(lambda: direct.title, "● claude [0] 🤖 reviewer 🔧 Bash")
        ccmux("send", f"{HOST}:api", 'Go [[ bash "touch one" ]]')
        until(lambda: in_tmux.title[0], "◆")
        request = until(
            lambda: json.loads(ccmux("show", in_tmux.id, "--json"))["request"],
            lambda one: one and one["choices"],
        )
        ccmux("answer", in_tmux.id, "yes", "--request", request["id"])
        until((far.home / "api/one").exists)
        far.tmux("detach-client", "-s", "work")
        until(lambda: in_tmux.format("#{E:@ccmux_label}"), "")
        ccmux("jump", f"{HOST}:api")
        until(lambda: lab.tmux("display-message", "-p", "#T"), lambda title: title[1:9] == " claude ")
        far.kill_sshd()
        until(lambda: "●" not in direct.title)


def hosts_section(lab):
    done = subprocess.run([CCMUX, "-S", lab.socket, "doctor"], env=lab.env, capture_output=True, text=True)
    return done.stdout.partition("Hosts\n")[2].partition("\n")[0]


def test_no_link_becomes_the_master_of_a_jump_host():
    """One would take the user's logins with it, however the link ended."""
    with Lab() as lab, Far(lab, ccmux=CCMUX) as far:
        lab.write(script := lab.root / "proxy", 'ssh -W "$1" gateway\n')
        lab.tmux("set-option", "-g", "@ccmux-hosts", HOST)
        sharing = ("Host gateway outer", "ControlMaster auto", f"ControlPath {lab.root}/master-%n")
        for route in (
            ["ProxyJump gateway", "Host gateway", "ProxyJump outer"],
            [f"ProxyJump outer,dev@gateway:{far.port}"],
            ["ProxyCommand ssh -q -J outer -W %h:%p gateway"],
            [f"ProxyCommand sh {script} %h:%p", "Host gateway", "ProxyJump outer"],
        ):
            far.configure(*route, *sharing, "ControlPersist 5")  # so that a master would still be there
            assert "devbox: 0 sessions" in hosts_section(lab)
            assert not list(lab.root.glob("master-*"))
        far.configure("ProxyJump gateway", *sharing)
        lab.run(CCMUX, "-S", str(lab.socket), "start")
        until(lambda: any("--link" in process.argv for process in far.processes()))
        pane = far.new_pane()
        lab.run(CCMUX, "-S", str(lab.socket), "stop")
        pane.shell("echo still $HOSTNAME")
        pane.wait_screen(f"still {HOST}")


def test_a_host_links_or_doctor_names_the_cause_and_no_key_is_stored():
    with Lab() as lab, Far(lab, ccmux=CCMUX) as far:
        lab.tmux("set-option", "-g", "@ccmux-hosts", HOST)
        trusting = ("StrictHostKeyChecking accept-new", f"UserKnownHostsFile {lab.root}/keys")
        sharing = ("ControlMaster auto", f"ControlPath {lab.root}/master")
        lab.write(script := lab.root / "proxy", 'ssh -W "$1" gateway\n')
        far.configure(*sharing)
        far.new_pane()
        for lines, said in (
            (["IgnoreUnknown Tomorrow", "Tomorrow no"], "0 sessions"),
            (["StrictHostKeyChecking no", "UserKnownHostsFile /dev/null"], "0 sessions"),
            (["SessionType none", "StdinNull yes", "RemoteCommand false", "RequestTTY force"], "0 sessions"),
            (["ProxyJump gateway", "Host gateway", *sharing, "PubkeyAuthentication no"], "0 sessions"),
            ([*sharing, "PubkeyAuthentication no"], "does not share your open ControlMaster"),
            (["LogLevel QUIET", "User nobody"], "takes no key"),
            (trusting, "host key is unknown"),
            (["ProxyJump gateway", "Host gateway", *trusting], "host key is unknown"),
            ([f"ProxyCommand sh {script} %h:%p", "Host gateway", *trusting], "host key is unknown"),
        ):
            far.configure(*lines)
            assert said in hosts_section(lab), lines
        assert not (lab.root / "keys").exists()
        far.configure()
        (far.home / ".bashrc").write_text("echo 'git@forge: Permission denied (publickey).' >&2; exit 255")
        assert "has dropped" in hosts_section(lab)
