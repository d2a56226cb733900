"""No command writes under Claude Code's directory, or prints a secret from it."""

import argparse
import shutil

from ccmux.cli.arguments import make_parser
from tests.support.records import FIXTURES
from tests.support.terminal import Terminal
from tests.support.world import CCMUX

SECRET = "SECRET-MUST-NOT-PRINT"
# Each with the status that it must end with, so that none passes by failing early.
LINES = {
    "start": 0,
    "status --all": 0,
    "status --all --json": 0,
    "show shop": 0,
    "show shop --json": 0,
    "timeline shop": 0,
    "inspect TRANSCRIPT": 0,
    "history": 0,
    "history --json Go": 0,
    "wait shop --until working": 0,
    "hide shop": 0,
    "unhide": 0,
    "answer shop yes": 1,  # it asks nothing
    "send shop Go": 1,  # the stand-in has no input box
    "interrupt shop": 1,
    "new --fork shop -C absent": 1,
    "diff shop": 1,  # it is in no checkout
    "close shop": 1,  # it is at work
    "sidebar on": 0,
    "statusline": 0,
    "next": 0,
    "jump shop": 0,
    "back": 0,
    "resume shop": 0,
    "restore": 0,
    "doctor": 0,
    "completion bash": 0,
    "stop": 0,
}
ENDLESS = {
    "watch --all": b"reviewer",
    "top": b"reviewer",
    "run": b"started",
}  # with a sign that it is at work
APART = {"demo"}  # it has a server and a home of its own; test_demo.py shows that it leaves nothing


def test_every_command_is_tried():
    [commands] = (one for one in make_parser()._actions if isinstance(one, argparse._SubParsersAction))
    assert {line.split()[0] for line in (*LINES, *ENDLESS, *APART)} == set(commands.choices)


def test_no_command_writes_there_or_prints_a_secret(tmux):
    def stamps():
        return {path: path.stat().st_ctime_ns for path in (tmux.config, *tmux.config.rglob("*"))}

    shutil.copytree(FIXTURES / "fleet/2.1.358/24-supervisor-under-pane/config", tmux.config)
    assert any(SECRET in path.read_text() for path in tmux.config.rglob("*.json"))
    claude = tmux.claude("shop", arguments=["--lead-verify-key", SECRET], env={"ANTHROPIC_BASE_URL": SECRET})
    claude.work()
    claude.launch("reviewer")
    before, printed, statuses = stamps(), {}, {}
    for line in LINES:
        words = [claude.transcript if word == "TRANSCRIPT" else word for word in line.split()]
        result = tmux.ccmux(*words, check=False)
        statuses[line] = result.returncode
        printed[line] = result.stdout + result.stderr + tmux.tmux("show-environment", "-gh")
        assert stamps() == before, line
    for line, sign in ENDLESS.items():
        terminal = Terminal(tmux, CCMUX, "-S", tmux.socket, *line.split())
        terminal.has_received(sign)
        terminal.process.terminate()
        terminal.wait()
        printed[line] = terminal.received.decode(errors="replace")
        assert stamps() == before, line
    printed["state"] = "".join(
        path.read_text() for path in tmux.home.glob(".local/state/ccmux/**/*") if path.is_file()
    )
    assert [line for line, text in printed.items() if SECRET in text] == []
    assert statuses == LINES
