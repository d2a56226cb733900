"""Scripts that have the real agents ask, and ccmux as a test in the lab runs it."""

import json
import re
import shlex
import subprocess

from lab.codex_lab import READY, START_TIMEOUT, CodexPane
from tests.support.world import CCMUX, until


def question(header, *labels, **more):
    options = [{"label": label, "description": f"Use {label}"} for label in labels]
    return {"header": header, "question": f"{header}?", "options": options} | more


def asking(*questions, tool="AskUserQuestion", then="say noted"):
    return f"Go [[ tool {tool} questions='{json.dumps(questions)}'; {then} ]]"


def act(pane, command, *arguments, status=0, lab=None):
    lab = lab or pane.lab
    words = [CCMUX, "-S", str(lab.socket), command, pane.id, *arguments]
    done = subprocess.run(words, env=lab.env, capture_output=True, text=True)
    assert done.returncode == status, (done.stderr, pane.screen())
    return done


def request_of(pane, sign="", lab=None):
    def is_wanted(request):
        return request and request["choices"] and sign in request["text"]

    return until(lambda: json.loads(act(pane, "show", "--json", lab=lab).stdout)["request"], is_wanted)


def hears(lab, text):
    """Waits until the model has been sent this text, as a prompt or in a result."""
    until(lambda: json.dumps(text)[1:-1] in json.dumps(lab.api.requests))


def propose_plan(pane, text):
    """For a Claude Code in plan mode."""
    pane.prompt("Go [[ tool ToolSearch query=select:ExitPlanMode; say warm ]]")
    pane.wait_reply("warm")
    path = re.search(r'/[^\s"`]*/plans/[\w-]+\.md', json.dumps(pane.lab.api.requests))[0]
    pane.prompt(f"Go [[ tool Write file_path={path} content='{json.dumps(text)}'; tool ExitPlanMode ]]")


def codex_beside(lab, codex_lab, project):
    """A Codex of one lab in the tmux of another."""
    pane = CodexPane(lab, lab.new_pane().id)
    variables = shlex.join(f"{name}={value}" for name, value in codex_lab.env.items())
    pane.shell(f"cd {codex_lab.project(project)}; env {variables} codex")
    pane.wait_screen(READY, START_TIMEOUT)
    return pane
