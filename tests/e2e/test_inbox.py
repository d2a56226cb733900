"""`show`, `answer` and `send` on the real Claude Code. ANSWERS sets the length of the race."""

import json
import os
import random
import re
import subprocess

import pytest

from ccmux.model.session import Session
from ccmux.sources.claude.formats.screen import read_box
from ccmux.tmux.capture import capture
from ccmux.tmux.server import Server
from lab.claude_lab import Lab
from tests.support.world import CCMUX, until

pytestmark = pytest.mark.e2e
ANSWERS = int(os.environ.get("ANSWERS", "24"))
SEED = int(os.environ.get("SEED", "1"))


def spawn(lab, *arguments):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    return subprocess.Popen([CCMUX, "-S", str(lab.socket), *arguments], env=lab.env, **pipes)


def ccmux(lab, *arguments):
    output, errors = (process := spawn(lab, *arguments)).communicate()
    assert process.returncode == 0, errors
    return output


def show(pane):
    return json.loads(ccmux(pane.lab, "show", pane.id, "--json"))


def request_of(pane):
    return until(lambda: show(pane)["request"], lambda request: request and request["choices"])


def test_racing_answers_reach_their_own_request_or_nothing():
    """Racers say yes to even files and no to odd ones, so a key that slips to the next dialog shows."""
    chance, answers, batch = random.Random(SEED), 0, 0
    with Lab() as lab:
        pane = lab.start_claude()
        while answers < ANSWERS:
            batch += 1
            names = [f"file-{batch}-{number}" for number in range(4)]
            script = " & ".join(f'agent evaluator {{ bash "touch {name}" }}' for name in names)
            if is_in_turn := chance.random() < 0.5:  # one after another, rather than in a queue
                script = "agent evaluator { " + "; ".join(f'bash "touch {name}"' for name in names) + " }"
            ccmux(lab, "send", pane.id, f"Go [[ {script} ]]")
            allowed = set()
            for turn in range(len(names)):
                request = request_of(pane)
                [name] = re.findall(r"touch (file-[\d-]+)$", request["text"], re.M)
                assert not is_in_turn or name == names[turn]
                choice, racers = ("yes", "no")[turn % 2], chance.randint(2, 4)
                words = ("answer", pane.id, choice, "--request", request["id"])
                running = [spawn(lab, *words) for _ in range(racers)]
                results = [(one.communicate()[1], one.returncode) for one in running]
                assert sum(status == 0 for _, status in results) == 1, (results, pane.screen())
                answers += racers
                allowed |= {name} if choice == "yes" else set()
            until(lambda: show(pane)["state"], "idle")
            assert {path.name for path in lab.project().glob(f"file-{batch}-*")} == allowed
            assert read_box(capture(Server(str(lab.socket)), pane.id), Session()).is_empty, pane.screen()


def test_a_command_is_shown_exactly_at_any_width():
    chance = random.Random(SEED)
    words = ["touch", *("x" * chance.choice((1, 3, 8, 20, 70)) + str(number) for number in range(25))]
    with Lab() as lab:
        pane = lab.start_claude()
        ccmux(lab, "send", pane.id, f'Go [[ bash "{" ".join(words)}\ntouch last" ]]')
        for width in (200, 120, 81, 80, 61):
            lab.tmux("resize-window", "-t", pane.id, "-x", str(width), "-y", "70")
            pane.wait_screen(rf"(?m)^╌{{{width}}}\n(.*\n)+╌{{{width}}}$")
            assert " ".join(words) + "\ntouch last\n" in request_of(pane)["text"], pane.screen()


def test_several_questions_in_a_row_and_a_queued_prompt():
    options = [{"label": name, "description": f"Use {name}"} for name in ("Postgres", "SQLite")]
    questions = [
        {"question": f"Which {one}?", "header": one, "options": options} for one in ("store", "cache")
    ]
    with Lab() as lab:
        pane = lab.start_claude()
        ask = f"tool AskUserQuestion questions='{json.dumps(questions)}'"
        ccmux(lab, "send", pane.id, f"Go [[ {ask}; hold think & say noted ]]")
        for sign, key in (("Which store?", "2"), ("Which cache?", "1")):
            request = request_of(pane)
            assert sign in request["text"] and request["kind"] == "question"
            ccmux(lab, "answer", pane.id, key, "--request", request["id"])
        lab.wait_hold("think")
        sender = spawn(lab, "send", pane.id, "--wait", "Next [[ agent reviewer { wait 2 }; say second ]] \\")
        pane.wait_screen("Queued|queued")
        lab.release("think")
        assert sender.communicate(timeout=60) == ("Done.\n", "") and not show(pane)["agents"]


@pytest.mark.parametrize("version", ["2.1.100", "2.1.358"])
def test_prompts_whose_first_enter_is_dropped(version):
    with Lab(version) as lab:
        pane = lab.start_claude()
        for number, text in enumerate(("Hello", "Again", "Call \u202a+1 555\u202c")):
            assert ccmux(lab, "send", pane.id, "--wait", f"{text} [[ say r{number} ]]") == f"r{number}\n"
