"""The real Claude Code behind the real ssh. The far machine needs root."""

import json
import os
import signal
import subprocess

import psutil
import pytest

from lab.claude_lab import Lab
from lab.far_lab import HOST, Far, find_program
from tests.support.asking import hears, request_of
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
        ccmux("send", f"{HOST}:api", 'Go [[ bash "touch two"; hold instead ]]')
        until(lambda: in_tmux.title[0], "◆")
        request_of(in_tmux, "touch two", lab=lab)
        ccmux("answer", in_tmux.id, "no", "--text", "Use make,\nplease")
        hears(lab, "Use make,\nplease")
        ccmux("send", f"{HOST}:api", "Queued one")
        assert ccmux("interrupt", in_tmux.id) == "Queued one" and not (far.home / "api/two").exists()
        far.tmux("detach-client", "-s", "work")
        until(lambda: in_tmux.format("#{E:@ccmux_label}"), "")
        ccmux("jump", f"{HOST}:api")
        until(lambda: lab.tmux("display-message", "-p", "#T"), lambda title: title[1:9] == " claude ")
        far.kill_sshd()
        until(lambda: "●" not in direct.title)


def hosts_section(lab):
    done = subprocess.run([CCMUX, "-S", lab.socket, "doctor"], env=lab.env, capture_output=True, text=True)
    return done.stdout.partition("Hosts\n")[2].partition("\n")[0]


def by_path(far):
    return f"{find_program('ssh')} -F {far.root}/ssh_config"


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
            [f"ProxyCommand env LC_ALL=C {by_path(far)} -J outer -W %h:%p gateway"],
            [f'ProxyCommand sh -c "{by_path(far)} -W %h:%p gateway"'],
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


@pytest.mark.parametrize("more", [(), ("ControlPersist 5", "Host gateway", "ProxyJump outer")])
def test_a_login_outlives_a_link_whose_proxy_script_runs_ssh_by_its_path(more):
    with Lab() as lab, Far(lab, ccmux=CCMUX) as far:
        lab.write(script := lab.root / "proxy", f'{by_path(far)} -W "$1" gateway\n')
        sharing = ("Host gateway", "ControlMaster auto", f"ControlPath {lab.root}/master")
        far.configure(f"ProxyCommand sh {script} %h:%p", *sharing, *more)
        lab.tmux("set-option", "-g", "@ccmux-hosts", HOST)
        lab.run(CCMUX, "-S", str(lab.socket), "start")
        until(lambda: any("--link" in process.argv for process in far.processes()))
        panes = [far.new_pane(), far.new_pane(relay="ssh gateway")]
        link = next(process.pid for process in far.processes() if "--link" in process.argv)
        os.kill(link, signal.SIGKILL)  # one link drops, and the next is stopped
        until(lambda: any("--link" in one.argv and one.pid != link for one in far.processes()))
        lab.run(CCMUX, "-S", str(lab.socket), "stop")
        until(lambda: any("--link" in process.argv for process in far.processes()), False)
        for pane in panes:
            pane.shell("echo still $HOSTNAME")
            pane.wait_screen(f"still {HOST}")


def test_a_proxy_that_hangs_ends_with_its_link():
    with Lab() as lab, Far(lab, ccmux=CCMUX) as far:
        lab.write(script := lab.root / "proxy", f'timeout 600 {by_path(far)} -W "$1" gateway\n')
        far.configure(f"ProxyCommand sh {script} %h:%p")
        lab.tmux("set-option", "-g", "@ccmux-hosts", HOST)

        def proxies():
            commands = (process.info["cmdline"] or () for process in psutil.process_iter(["cmdline"]))
            return [words for words in commands if f"{far.root}/ssh_config" in words and "gateway" in words]

        far.freeze_sshd()
        lab.run(CCMUX, "-S", str(lab.socket), "start")
        until(lambda: len(proxies()), 2)
        lab.run(CCMUX, "-S", str(lab.socket), "stop")
        until(proxies, [])


def test_start_up_files_get_into_no_reply_and_a_prompt_that_they_take_is_not_sent():
    with Lab() as lab, Far(lab, ccmux=CCMUX) as far:

        def send():
            words = [CCMUX, "-S", lab.socket, "send", f"{HOST}:webapp", "Go [[ say quokka ]]", "--wait"]
            return subprocess.run(words, env=lab.env, capture_output=True, text=True)

        pane = far.new_pane()
        pane.tmux("new-session")
        pane.wait_shell()
        pane.claude()
        lab.tmux("set-option", "-g", "@ccmux-hosts", HOST)
        start_up = far.home / ".bashrc"
        start_up.write_text("exec > >(tee ~/log) 2>&1; while printf .; do sleep 0.01; done &")
        assert send().stdout == "quokka\n"
        start_up.write_text("[[ $BASH_EXECUTION_STRING = *--link* ]] || exec < <(tail -c +4)")
        assert "takes ccmux's input away; the prompt was not sent" in send().stderr
        for taking in ("exec </dev/null", "exec <&-"):
            start_up.write_text(taking)
            assert "takes ccmux's input away" in hosts_section(lab)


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
            (["ForkAfterAuthentication yes"], "0 sessions"),
            (["ProxyJump gw", "Host gw", "HostKeyAlias gw"], "host key of its jump host gw is unknown"),
            (["ProxyJump gw", "Host gw", "User nobody"], "its jump host 127.0.0.1 takes no key"),
            (["ProxyJump gw", "User nobody"], "devbox: it takes no key"),
            (["ProxyJump gw", "Host gw", *trusting], "is unknown"),
            ([f"ProxyCommand sh {script} %h:%p", "Host gateway", *trusting], "is unknown"),
            ([f"ProxyCommand timeout 600 {by_path(far)} -W %h:%p gw", "Host gw", *trusting], "is unknown"),
        ):
            far.configure(*lines)
            assert said in hosts_section(lab), lines
        assert not (lab.root / "keys").exists()
        far.configure()
        (far.home / ".bashrc").write_text("echo 'git@forge: Permission denied (publickey).' >&2; exit 255")
        assert "has dropped" in hosts_section(lab)
