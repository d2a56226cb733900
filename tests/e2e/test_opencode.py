"""The real OpenCode."""

import json

import pytest

from lab.opencode_lab import OpenCodeLab
from tests.e2e.test_tasks import ccmux, shown
from tests.support.asking import act, hears
from tests.support.repository import Repository
from tests.support.world import until

pytestmark = pytest.mark.e2e


def titled(pane, title):
    until(lambda: pane.title, lambda now: now.partition(" · ")[0] == title, patience=60)


def test_titles_requests_prompts_and_an_interrupt():
    with OpenCodeLab() as lab:
        ccmux(lab, "start")
        pane = lab.start_opencode()
        todos = json.dumps(
            [{"content": "Test", "status": status, "priority": "low"} for status in ("completed", "pending")]
        )
        agents = 'agent evaluator { bash "hold tests" } & agent reviewer { hold review }'
        act(
            pane,
            "send",
            f"Review\nthis\nnow [[ tool todowrite todos='{todos}'; {agents}; bash \"touch a\"; hold end ]]",
        )
        titled(pane, "● opencode [0] 🤖 evaluator, reviewer 🔧 bash")
        assert "not at rest" in act(pane, "send", "More", status=1).stderr
        lab.release("tests", "review")
        titled(pane, "◆ opencode [0] 🔧 bash")
        session = shown(lab, pane.id)
        assert (session["tasks"]["done"], session["context"]["percent"]) == (1, 13) and "touch a" in session[
            "request"
        ]["text"]
        assert "a dialog of OpenCode's" in act(pane, "interrupt", status=1).stderr
        pane.wait_dialog()
        pane.keys("Enter")
        lab.wait_hold("end")
        pane._type("my draft")
        act(pane, "interrupt")
        assert (
            shown(lab, pane.id)["reason"] == "interrupted"
            and "has a draft" in act(pane, "send", "x", status=1).stderr
        )
        assert "evaluator" in act(pane, "timeline").stdout


def test_a_task_is_started_forked_closed_and_resumed_in_the_agent_that_it_had():
    with OpenCodeLab() as lab:
        Repository.made_at(lab.project())
        assert (
            ccmux(
                lab, "new", "--program", "opencode", "--worktree", "task", "--wait", "/help [[ say quokka ]]"
            )
            == "quokka"
        )
        hears(lab, "Task: /help")
        task = shown(lab, "task")
        lab.tmux("send-keys", "-t", task["pane"], "Tab")
        until(lambda: "Plan · " in lab.tmux("capture-pane", "-p", "-t", task["pane"]))
        assert (
            ccmux(lab, "new", "--fork", "task", "--worktree", "other", "--wait", "On [[ say forked ]]")
            == "forked"
        )
        fork = shown(lab, "other")
        assert fork["id"] != task["id"] and "Plan · " in lab.tmux("capture-pane", "-p", "-t", fork["pane"])
        ccmux(lab, "close", "other", "--worktree")
        assert fork["id"] in ccmux(lab, "history", "--json", "forked")
        ccmux(lab, "resume", fork["id"])
        until(lambda: shown(lab, fork["id"])["pane"])
        until(
            lambda: "Plan · " in lab.tmux("capture-pane", "-p", "-t", shown(lab, fork["id"])["pane"]),
            patience=60,
        )


def test_it_asks_once_auto_is_turned_off_and_undo_takes_a_turn_back():
    with OpenCodeLab() as lab:
        ccmux(lab, "start")
        pane = lab.start_opencode(args=["--auto"])
        act(pane, "send", 'One [[ bash "touch a"; say first ]]', "--wait")
        act(pane, "send", "Two [[ say second ]]", "--wait")
        assert "type it in its pane" in act(pane, "send", "/undo", "--command", status=1).stderr
        pane.keys("C-x", "u")
        until(lambda: shown(lab, pane.id)["reply"], "first")
        pane.wait_screen("┃  Two")
        pane.keys("C-c")
        until(pane.screen, lambda screen: "Two [[" not in screen)
        pane.keys("C-p")
        pane.wait_screen("Commands")
        pane._type("auto-approve")
        pane.wait_screen("Disable auto-approve")
        pane.keys("Enter")
        pane.wait_screen("Build · ")
        act(pane, "send", 'Three [[ bash "touch b" ]]')
        titled(pane, "◆ opencode [0] 🔧 bash")
