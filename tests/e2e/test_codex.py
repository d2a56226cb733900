"""The real Codex, and the real Claude Code beside it."""

import json
import os
import shlex
import signal
import subprocess
from contextlib import suppress

import psutil
import pytest

from lab.claude_lab import Lab, Pane
from lab.codex_lab import READY, START_TIMEOUT, CodexLab
from lab.codex_scenarios import SCENARIOS
from tests.support.truth import Titles
from tests.support.world import CCMUX, is_alive, until

pytestmark = pytest.mark.e2e


@pytest.mark.parametrize("name", ["parallel_agents_classic", "new_resume_fork", "two_panes"])
def test_every_mark(name):
    with CodexLab(**SCENARIOS[name].options) as lab:
        lab.run(CCMUX, "-S", str(lab.socket), "start")
        titles = Titles(lab.tmux, lab.log)
        for truth in SCENARIOS[name].play(lab):
            titles.reach(truth.pane.id, vars(truth))
    assert titles.marks


def test_beside_claude_code_it_is_prompted_answered_found_and_resumed():
    with CodexLab() as lab, Lab() as other:

        def ccmux(*arguments):
            return lab.run(CCMUX, "-S", str(lab.socket), *arguments)

        def show():
            return json.loads(ccmux("show", codex.id, "--json"))

        ccmux("start")
        codex = lab.start_codex()
        claude = Pane(lab, lab.new_pane(split=codex).id)
        variables = shlex.join(f"{name}={value}" for name, value in other.env.items())
        claude.shell(f"cd {other.project()}; env {variables} claude")
        until(lambda: (codex.title[:11], claude.title[:12]), ("○ codex [0]", "○ claude [1]"))
        ccmux(
            "send", codex.id, 'Quokka [[ bash "touch one" ask=true; bash "touch two" ask=true; say built ]]'
        )
        for name, choice in (("one", "yes"), ("two", "no")):
            request = until(
                lambda: show()["request"], lambda one, n=name: one and f"touch {n}" in one["text"]
            )
            ccmux("answer", codex.id, choice, "--request", request["id"])
        until(lambda: show()["reason"], "interrupted")
        assert [(lab.project() / name).exists() for name in ("one", "two")] == [True, False]
        assert ccmux("send", codex.id, "--wait", "Two\nlines [[ say again ]]").strip() == "again"
        with pytest.raises(RuntimeError, match="has not accepted the command"):
            ccmux("send", codex.id, "--command", "/nosuch")
        codex.exit()
        until(
            lambda: [one["state"] for one in json.loads(ccmux("history", "quokka", "--json"))["sessions"]],
            ["ended"],
        )
        thread = lab.thread_id("say again")
        ccmux("resume", thread)
        assert json.loads(ccmux("show", lab.tmux("display-message", "-p", "#D"), "--json"))["id"] == thread


def test_after_a_reboot_it_comes_back_as_it_was_unless_its_key_is_missing():
    with CodexLab() as lab:

        def ccmux(*arguments):
            return subprocess.run(
                [CCMUX, "-S", lab.socket, *arguments], env=lab.env, capture_output=True, text=True
            )

        ccmux("start")
        careful = lab.start_codex(args=["-s", "read-only", "-c", "web_search=disabled"])
        careful.prompt("Careful [[ hold think ]]")
        lab.wait_hold("think")
        other = lab.new_pane("api")
        other.shell("LAB_API_KEY=another codex --no-daemon 'Other [[ say done ]]'")
        other.wait_reply("done")
        threads = [lab.thread_id(script) for script in ("hold think", "say done")]
        [record] = lab.home.glob(".local/state/ccmux/*.json")
        until(lambda: all(thread in record.read_text() for thread in threads))
        processes = [one.pid for one in lab.processes() if one.comm.startswith(("codex", "tmux", "python"))]
        for number in (signal.SIGSTOP, signal.SIGKILL):
            for pid in processes:
                with suppress(ProcessLookupError):
                    os.kill(pid, number)
        until(lambda: not any(map(is_alive, processes)))
        lab.tmux("-f", str(lab.root / "tmux.conf"), "new-session", "-d", "-s", "lab")
        ccmux("start")
        restored = ccmux("restore")
        assert restored.returncode == 1 and "LAB_API_KEY had another value" in restored.stderr
        [session] = [one for one in json.loads(ccmux("status", "--json").stdout)["sessions"] if one["pane"]]
        assert (session["id"], session["reason"]) == (threads[0], "cut off")
        assert psutil.Process(session["pid"]).cmdline()[-4:] == [
            "-s",
            "read-only",
            "-c",
            "web_search=disabled",
        ]


def test_it_is_not_resumed_in_a_daemon_that_has_another_key():
    with CodexLab() as lab:
        lab.run(CCMUX, "-S", str(lab.socket), "start")
        lab.start_codex("api")
        pane = lab.new_pane()
        pane.shell("LAB_API_KEY=work codex -c web_search=disabled 'Work [[ say done ]]'")
        pane.wait_reply("done")
        thread = lab.thread_id("say done")
        until(lambda: any(thread in one.read_text() for one in lab.home.glob(".local/state/ccmux/*.json")))
        pane.exit()
        pane.shell(f"LAB_API_KEY=work {CCMUX} resume --here {thread}")
        until(lambda: [one.argv[-1] for one in lab.processes() if thread in one.argv][-1:], ["--no-daemon"])


def test_with_a_title_of_the_users_own_from_the_question_of_trust_to_a_goals_end():
    with CodexLab(settings={"tui.terminal_title": ["project-name", "activity", "model"]}) as lab:

        def ccmux(*arguments):
            return lab.run(CCMUX, "-S", str(lab.socket), *arguments)

        def listed():
            return [(one["state"], one["id"]) for one in json.loads(ccmux("status", "--json"))["sessions"]]

        (heard := lab.root / "heard").touch()
        lab.tmux("set", "-g", "@ccmux-notify-command", f'echo "$CCMUX_EVENT" >> {heard}')
        ccmux("start")
        lab.run("git", "init", "-q", "cloned")
        pane = lab.new_pane(lab.home / "cloned")
        pane.shell("codex")
        pane.wait_screen("Trust this folder", START_TIMEOUT)
        until(heard.read_text, "waiting\n")
        pane.keys("Enter")
        pane.wait_screen(READY, START_TIMEOUT)
        until(listed, [("idle", None)])
        pane.prompt("/goal Ship it [[ say step ]]")
        until(lambda: pane.screen().count("Worked for") > 2)
        pane.prompt("/goal clear")
        until(listed, [("idle", lab.thread_id("say step"))])
        until(lambda: pane.title[0], "✓")
        until(heard.read_text, "waiting\nfinished\n")
