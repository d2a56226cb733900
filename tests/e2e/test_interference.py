"""What gets in the way of a paste, on the real agents: the user's own keys, and a question that opens."""

import json
import subprocess
from contextlib import ExitStack

import pytest

from ccmux.model.session import Session
from ccmux.sources.registry import PROGRAMS
from ccmux.tmux.capture import capture
from ccmux.tmux.keyboard import pasted
from ccmux.tmux.server import Server
from lab.claude_lab import Lab
from lab.codex_lab import CodexLab
from tests.support.terminal import Terminal
from tests.support.world import CCMUX, until

pytestmark = pytest.mark.e2e
LABS = {"claude": Lab, "codex": CodexLab}
OPTIONS = [{"label": name, "description": f"Use {name}"} for name in ("Postgres", "SQLite")]
QUESTIONS = json.dumps([{"id": "store", "question": "Which store?", "header": "store", "options": OPTIONS}])


def start(lab, program):
    return lab.start_claude() if program == "claude" else lab.start_codex(args=["--model", "gpt-5.5"])


def screen_of(pane):
    return capture(Server(str(pane.lab.socket)), pane.id)


@pytest.mark.parametrize("program", LABS)
def test_keys_typed_before_its_enter_stay_and_the_paste_goes(program):
    with LABS[program]() as lab, ExitStack() as stack:
        pane = start(lab, program)
        lab.callback = stack.callback
        client = Terminal(lab, size=(60, 21))
        lab.tmux("select-window", "-t", pane.id)
        pane.prompt("Go [[ hold think ]]")
        lab.wait_hold("think")

        def box():
            return PROGRAMS[program].read_box(screen_of(pane), Session())

        for text in ("Quokka", "Quokka\nin two lines", "Quokka " * 90, "Quokka\n" * 300):
            pause = "set-hook -gu after-paste-buffer ; wait-for -S pasted ; wait-for typed"
            lab.tmux("set-hook", "-g", "after-paste-buffer", pause)
            words = [CCMUX, "-S", lab.socket, "send", pane.id, text]
            sender = subprocess.Popen(words, env=lab.env, stderr=subprocess.PIPE, text=True)
            lab.tmux("wait-for", "pasted")
            client.press("my own ")
            lab.tmux("wait-for", "-S", "typed")
            assert "nothing was sent; go there" in sender.communicate()[1] and sender.returncode == 1, (
                pane.screen()
            )
            pane.keys("x")
            until(lambda: box().text, "my own x")
            pane.keys("C-u")
            until(lambda: box().is_empty)


@pytest.mark.parametrize("program", LABS)
def test_a_paste_that_a_question_took_can_be_erased_and_the_question_stays(program):
    with LABS[program]() as lab:
        pane = start(lab, program)
        if program == "codex":
            pane.keys("BTab")  # this model asks only in Plan mode, and has a field for notes
            pane.wait_screen("Plan mode")
        tool = "AskUserQuestion" if program == "claude" else "request_user_input"
        pane.prompt(f"Go [[ tool {tool} questions='{QUESTIONS}' ]]")

        def dialog():
            return PROGRAMS[program].read_dialog(screen_of(pane), ())

        before = until(dialog, lambda seen: seen.kind == "question" and not seen.obstacle)
        lab.settle()
        lab.tmux("send-keys", "-t", pane.id, "-l", pasted("Quokka one\nQuokka two"))
        pane.wait_screen("Quokka")
        while keys := (seen := dialog()).erase_keys:
            lab.tmux("send-keys", "-t", pane.id, "-l", keys)
            until(dialog, lambda now, seen=seen: now != seen)
        assert dialog().choices == before.choices and not dialog().obstacle and "Quokka" not in pane.screen()
