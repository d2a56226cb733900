"""What the demo's stand-ins play. Each pane runs this module."""

import os
import shutil
import subprocess
import sys
import time
from collections.abc import Sequence
from pathlib import Path

from ccmux.demo.actor import Actor
from ccmux.demo.codex_scribe import CodexScribe
from ccmux.demo.scribe import Scribe

_TAXED = "def total(items, tax=0):\n    net = sum(item.price for item in items)\n    return net * (1 + tax)\n"


def commit(directory: Path, subject: str) -> None:
    """Without git, the demo has no diffs and no worktrees."""
    for words in (["init"], ["add", "."], ["commit", "-m", subject]) if shutil.which("git") else ():
        subprocess.run(["git", *words], cwd=directory, capture_output=True, check=False)


def checkout(actor: Actor) -> None:
    scribe = actor.scribe
    actor.become("checkout", 144_000)
    Path("src/cart.py").write_text(_TAXED)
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


def migration(actor: Actor) -> None:
    scribe = actor.scribe
    actor.become("migration", 104_000)
    actor.prompt("Add an index on orders.customer_id")
    actor.write("0042_index.sql", "CREATE INDEX by_customer ON orders (customer_id);\n", 2)
    call = actor.begin("Bash", "make migrate")
    if not actor.may_run("make migrate", 40):
        scribe.answer(call)
        actor.conclude("Then I will leave the database as it is.", 6)
        return
    actor.pause(3)
    scribe.answer(call)
    actor.conclude("The index is in place.", 4)


def guide(actor: Actor) -> None:
    actor.become("install guide", 36_000)
    actor.prompt("Bring the install guide up to date")
    actor.use("Read", "docs/install.md", 1)
    actor.write("docs/install.md", "# Installing\n\nThis needs version 3.\n", 2)
    actor.conclude("The guide now covers version 3.", 26)


def release(actor: Actor) -> None:
    actor.become("release", 162_000)
    actor.prompt("Build and check the release")
    actor.use("Bash", "make dist", 15)
    actor.conclude("API Error: 529 Overloaded", 12, failed=True)


def task(actor: Actor, arguments: Sequence[str]) -> None:
    """A session that the user has started or restored."""
    if "--resume" in arguments and "--fork-session" not in arguments:
        actor.scribe.session_id = arguments[arguments.index("--resume") + 1]
    actor.scribe.status("idle")
    if "--" in arguments:
        actor.prompt(arguments[-1])
        actor.write("PLAN.md", f"# Plan\n\n{arguments[-1]}\n", 4)
        commit(Path.cwd(), "Add a plan")
        actor.conclude("I have committed a plan. In the dashboard, `d` shows it and `x` closes this task.", 0)


def billing() -> None:
    """Codex's scene. It has no dialog, and takes no keys."""
    scribe = CodexScribe(Path.home() / ".codex", os.getcwd())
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


def _play(scene: str, *arguments: str) -> None:
    if scene == CODEX_PROJECT:
        billing()
    actor = Actor(Scribe(Path.home() / ".claude", os.getcwd(), os.getpid()))
    while scene in SCENES:
        with actor.interruptible():
            SCENES[scene](actor)
    with actor.interruptible():
        task(actor, arguments)
    while True:
        actor.rest(None)


if __name__ == "__main__":
    _play(*sys.argv[1:])
