"""The real Claude Code, across a power cut."""

import json
import os
import signal
import subprocess
from contextlib import suppress

import pytest

from lab.claude_lab import Lab, Pane
from tests.support.world import CCMUX, is_alive, until

pytestmark = pytest.mark.e2e


def cut_power(lab):
    processes = [one.pid for one in lab.processes() if one.comm.startswith(("claude", "tmux", "python"))]
    for number in (signal.SIGSTOP, signal.SIGKILL):
        for pid in processes:
            with suppress(ProcessLookupError):
                os.kill(pid, number)
    until(lambda: not any(map(is_alive, processes)))
    lab.tmux("-f", str(lab.root / "tmux.conf"), "new-session", "-d", "-s", "lab")


def test_a_mode_that_was_chosen_after_the_last_prompt_comes_back():
    with Lab() as lab:
        ccmux = [CCMUX, "-S", str(lab.socket)]
        lab.run(*ccmux, "start")
        pane = lab.start_claude(args=["--permission-mode", "acceptEdits"])
        pane.prompt("Go [[ say done ]]")
        pane.wait_reply("done")
        pane.keys("BTab")
        until(
            lambda: any('"plan"' in path.read_text() for path in lab.home.glob(".local/state/ccmux/*.json"))
        )
        cut_power(lab)
        lab.run(*ccmux, "restore")
        Pane(lab, lab.tmux("list-panes", "-a", "-F", "#D").split()[-1]).wait_screen("plan mode on")


def test_one_that_asks_for_trust_is_not_started_twice():
    with Lab() as lab:
        ccmux = [CCMUX, "-S", str(lab.socket)]
        lab.run(*ccmux, "start")
        pane = lab.start_claude()
        pane.prompt("Go [[ say done ]]")
        pane.wait_reply("done")
        until(
            lambda: any(
                "end_turn" in path.read_text() for path in lab.home.glob(".claude/projects/*/*.jsonl")
            )
        )
        until(
            lambda: any("webapp" in path.read_text() for path in lab.home.glob(".local/state/ccmux/*.json"))
        )
        cut_power(lab)
        settings = lab.home / ".claude.json"
        settings.write_text(json.dumps(json.loads(settings.read_text()) | {"projects": {}}))
        lab.run(*ccmux, "start")
        with pytest.raises(RuntimeError, match="may be asking something"):
            lab.run(*ccmux, "restore")
        until(lambda: Pane(lab, "%1").title, lambda title: title.startswith("◆"))
        subprocess.run([*ccmux, "restore"], env=lab.env)
        assert len(lab.tmux("list-panes", "-a").splitlines()) == 2
