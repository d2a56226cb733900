"""The real Codex, and the real Claude Code beside it."""

import json
import shlex

import pytest
from codex_lab import CodexLab
from codex_scenarios import SCENARIOS

from lab import Lab, Pane
from tests.support.world import CCMUX, until

pytestmark = pytest.mark.e2e
GLYPHS = {"working": "●", "waiting": "◆", "idle": "○✓✗"}


def agrees(title, truth):
    if truth.state not in GLYPHS:
        return " codex [" not in title
    agents = title.partition("🤖 ")[2].partition(" 🔧")[0].partition(" · ")[0]
    has_glyph = title[1:8] == " codex " and title[0] in GLYPHS[truth.state]
    return (
        has_glyph and agents == ", ".join(sorted(truth.agents)) and all(one in title for one in truth.tools)
    )


@pytest.mark.parametrize("name", ["parallel_agents_classic", "new_resume_fork", "two_panes"])
def test_every_mark(name):
    with CodexLab(**SCENARIOS[name].options) as lab:
        lab.run(CCMUX, "-S", str(lab.socket), "start")
        marks = [
            until(lambda t=truth: t.pane.title, lambda title, t=truth: agrees(title, t))
            for truth in SCENARIOS[name].play(lab)
        ]
    assert marks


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
