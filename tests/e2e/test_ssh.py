"""The real Claude Code behind the real ssh. The far machine needs root."""

import json
import os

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
