"""A stand-in for Claude Code that plays one scene, over and over, in a pane and in the files."""

import os
import sys
import time
from pathlib import Path

from ccmux.demo.codex_scribe import CodexScribe
from ccmux.demo.console import Console
from ccmux.demo.scribe import Scribe
from ccmux.text import clean


class Actor:
    """Each action is written to the files and shown in the pane."""

    def __init__(self, scribe: Scribe, name: str, tokens: int) -> None:
        self.scribe = scribe
        self.console = Console()
        scribe.tokens, scribe.branch = tokens, name.replace(" ", "-")
        scribe.status("idle", name=name, nameSource="user")
        print(f"\x1b]0;✳ {name}\a", end="", flush=True)

    def prompt(self, text: str) -> None:
        self.console.log.clear()
        self.console.say(f"\x1b[1m> {clean(text)}\x1b[0m\n")
        self.scribe.status("busy")
        self.scribe.prompt(text)

    def pause(self, seconds: float) -> None:
        """Seem to work. A prompt that comes meanwhile joins the turn."""
        deadline = time.monotonic() + seconds
        while prompt := self.console.listen(deadline - time.monotonic()):
            self.console.say(f"\x1b[1m> {clean(prompt)}\x1b[0m")
            self.scribe.record("attachment", attachment={"type": "queued_command", "prompt": prompt})

    def may_run(self, command: str, seconds: float) -> bool:
        """Unanswered, it goes on as if allowed, so that the scene never stalls."""
        self.scribe.status("waiting", "permission prompt")
        choice = self.console.ask("Bash command", command, ("Yes", "Yes, and don't ask again", "No"), seconds)
        self.scribe.status("busy")
        return choice != "No"

    def launch(self, agent_type: str, description: str, parent: str | None = None) -> str:
        self._show(agent_type, description, parent)
        return self.scribe.launch(agent_type, description, parent)

    def begin(self, tool: str, argument: str, agent: str | None = None) -> str:
        self._show(tool, argument, agent)
        return self.scribe.call(tool, agent, **{"command" if tool == "Bash" else "file_path": argument})

    def use(self, tool: str, argument: str, seconds: float, agent: str | None = None) -> None:
        call = self.begin(tool, argument, agent)
        self.pause(seconds)
        self.scribe.answer(call, agent)

    def conclude(self, text: str, rest: float, *, failed: bool = False) -> None:
        self.console.say(f"\n\x1b[31m{text}\x1b[0m" if failed else f"\n{text}")
        if failed:
            self.scribe.fail()
        else:
            self.scribe.say(text)
        self.scribe.status("idle")
        if prompt := self.console.listen(rest):
            self.prompt(prompt)
            self.pause(1)
            self.conclude("This is only a demo, but a real agent would have set to work.", rest)

    def _show(self, name: str, detail: str, agent: str | None) -> None:
        self.console.say(f"{'  └ ' if agent else ''}\x1b[38;5;35m●\x1b[0m {name}({detail})")


def checkout(scribe: Scribe) -> None:
    actor = Actor(scribe, "checkout", 144_000)
    actor.prompt("Review the checkout change")
    scribe.tasks(3, 7)
    actor.use("Read", "src/cart.py", 1)
    evaluator = actor.launch("evaluator", "Run the payment tests")
    reviewer = actor.launch("reviewer", "Review the diff")
    tests = actor.begin("Bash", "pytest tests/payments", evaluator)
    actor.use("Read", "src/payments.py", 2, reviewer)
    explorer = actor.launch("Explore", "Find callers of charge", reviewer)
    actor.use("Grep", "charge", 9, explorer)
    scribe.finish(explorer)
    actor.pause(4)
    scribe.finish(reviewer)
    scribe.tasks(5, 7)
    actor.pause(4)
    scribe.answer(tests, evaluator)
    scribe.finish(evaluator)
    scribe.tasks(7, 7)
    actor.conclude("The tests pass, and the review found nothing to change.", 6)


def migration(scribe: Scribe) -> None:
    actor = Actor(scribe, "migration", 104_000)
    actor.prompt("Add an index on orders.customer_id")
    actor.use("Edit", "migrations/0042_index.sql", 2)
    call = actor.begin("Bash", "make migrate")
    if not actor.may_run("make migrate", 40):
        scribe.answer(call)
        actor.conclude("Then I will leave the database as it is.", 6)
        return
    actor.pause(3)
    scribe.answer(call)
    actor.conclude("The index is in place.", 4)


def guide(scribe: Scribe) -> None:
    actor = Actor(scribe, "install guide", 36_000)
    actor.prompt("Bring the install guide up to date")
    actor.use("Read", "docs/install.md", 1)
    actor.use("Edit", "docs/install.md", 2)
    actor.conclude("The guide now covers version 3.", 26)


def release(scribe: Scribe) -> None:
    actor = Actor(scribe, "release", 162_000)
    actor.prompt("Build and check the release")
    actor.use("Bash", "make dist", 15)
    actor.conclude("API Error: 529 Overloaded", 12, failed=True)


def billing() -> None:
    """Codex's scene. It has no dialog, and takes no keys."""
    scribe = CodexScribe(Path.home() / ".codex", os.getcwd(), git={"branch": "refunds"})
    with scribe.transcript.open():  # Codex keeps the rollouts of its threads open
        while True:
            print("\x1b]0;⠋ billing\a\x1b[?25l\x1b[2J\x1b[H", end="")
            print("› Fix the refund test\n\n• Running pytest", flush=True)
            scribe.prompt("Fix the refund test")
            call = scribe.call('text(await tools.exec_command({"cmd": "pytest tests/refunds"}));')
            time.sleep(25)
            scribe.answer(call)
            scribe.say("The refund test passes.")
            print("\x1b]0;billing\a\n• The refund test passes.", flush=True)
            time.sleep(8)


CODEX_PROJECT = "billing"
SCENES = {"webapp": checkout, "api": migration, "docs": guide, "infra": release}

if __name__ == "__main__" and sys.argv[1] == CODEX_PROJECT:
    billing()
elif __name__ == "__main__":
    scene_scribe = Scribe(Path.home() / ".claude", os.getcwd(), os.getpid())
    while True:
        SCENES[sys.argv[1]](scene_scribe)
