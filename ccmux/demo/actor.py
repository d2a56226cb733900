"""A stand-in for Claude Code that plays one scene, over and over, in a pane and in the files."""

import os
import sys
import time
from collections.abc import Callable
from pathlib import Path

from ccmux.demo.scribe import Scribe


class Stage:
    """Each act is written down, and shown in the pane."""

    def __init__(self, scribe: Scribe, name: str, tokens: int) -> None:
        self.scribe = scribe
        scribe.tokens = tokens
        scribe.status("idle", name=name, nameSource="user")
        print(f"\x1b[?25l\x1b]0;✳ {name}\a", end="", flush=True)

    def prompt(self, text: str) -> None:
        print(f"\x1b[2J\x1b[H\x1b[1m> {text}\x1b[0m\n")
        self.scribe.status("busy")
        self.scribe.prompt(text)

    def launch(self, agent_type: str, description: str, parent: str | None = None) -> str:
        _show(agent_type, description, parent)
        return self.scribe.launch(agent_type, description, parent)

    def begin(self, tool: str, argument: str, agent: str | None = None) -> str:
        _show(tool, argument, agent)
        return self.scribe.call(tool, agent, **{"command" if tool == "Bash" else "file_path": argument})

    def use(self, tool: str, argument: str, seconds: float, agent: str | None = None) -> None:
        call = self.begin(tool, argument, agent)
        time.sleep(seconds)
        self.scribe.answer(call, agent)

    def conclude(self, text: str, rest: float, *, failed: bool = False) -> None:
        print(f"\n\x1b[31m{text}\x1b[0m" if failed else f"\n{text}")
        if failed:
            self.scribe.fail()
        else:
            self.scribe.say(text)
        self.scribe.status("idle")
        time.sleep(rest)


def _show(name: str, detail: str, agent: str | None) -> None:
    print(f"{'  └ ' if agent else ''}\x1b[38;5;35m●\x1b[0m {name}({detail})")


def checkout(scribe: Scribe) -> None:
    stage = Stage(scribe, "checkout", 144_000)
    stage.prompt("Review the checkout change")
    scribe.tasks(3, 7)
    stage.use("Read", "src/cart.py", 1)
    evaluator = stage.launch("evaluator", "Run the payment tests")
    reviewer = stage.launch("reviewer", "Review the diff")
    tests = stage.begin("Bash", "pytest tests/payments", evaluator)
    stage.use("Read", "src/payments.py", 2, reviewer)
    explorer = stage.launch("Explore", "Find callers of charge", reviewer)
    stage.use("Grep", "charge", 9, explorer)
    scribe.finish(explorer)
    time.sleep(4)
    scribe.finish(reviewer)
    scribe.tasks(5, 7)
    time.sleep(4)
    scribe.answer(tests, evaluator)
    scribe.finish(evaluator)
    scribe.tasks(7, 7)
    stage.conclude("The tests pass, and the review found nothing to change.", 6)


def migration(scribe: Scribe) -> None:
    stage = Stage(scribe, "migration", 104_000)
    stage.prompt("Add an index on orders.customer_id")
    stage.use("Edit", "migrations/0042_index.sql", 2)
    call = stage.begin("Bash", "make migrate")
    print("\nDo you want to proceed?\n\x1b[38;5;33m❯ 1. Yes\x1b[0m\n  2. No")
    scribe.status("waiting", "permission prompt")
    time.sleep(20)
    scribe.status("busy")
    time.sleep(3)
    scribe.answer(call)
    stage.conclude("The index is in place.", 4)


def guide(scribe: Scribe) -> None:
    stage = Stage(scribe, "install guide", 36_000)
    stage.prompt("Bring the install guide up to date")
    stage.use("Read", "docs/install.md", 1)
    stage.use("Edit", "docs/install.md", 2)
    stage.conclude("The guide now covers version 3.", 26)


def release(scribe: Scribe) -> None:
    stage = Stage(scribe, "release", 162_000)
    stage.prompt("Build and check the release")
    stage.use("Bash", "make dist", 15)
    stage.conclude("API Error: 529 Overloaded", 12, failed=True)


SCENES: dict[str, Callable[[Scribe], None]] = {
    "webapp": checkout,
    "api": migration,
    "docs": guide,
    "infra": release,
}

if __name__ == "__main__":
    own = Scribe(Path.home() / ".claude", os.getcwd(), os.getpid())
    while True:
        SCENES[sys.argv[1]](own)
