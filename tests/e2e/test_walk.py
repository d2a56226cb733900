"""A seeded random session on the real Claude Code: titles, JSON and notifications after every move."""

import itertools
import json
import random
from collections import Counter

import pytest

from lab.claude_lab import PINNED_VERSION, Lab
from lab.walk_model import SETTINGS, Session
from tests.support.truth import agrees
from tests.support.world import CCMUX, until

pytestmark = pytest.mark.e2e
STEPS = 10


def owed(session, dialog_before, was, hooks_before):
    """The notifications that must come after a move, and those that may."""
    dialog, is_idle = [one.stages[0] for one in session.dialogs[:1]], session.truth().state == "idle"
    due = ["waiting"] * bool(dialog and not dialog_before) + [session.outcome] * bool(
        is_idle and session.outcome
    )
    free = ["waiting"] * bool(dialog and dialog_before and dialog != dialog_before)
    if session.outcome == "failed" or (was == "working" and "✗" in session.glyphs):
        free.append("failed")  # a turn that fails while agents work is told when they have stopped
    if is_idle and any(hook["hook_event_name"] == "Stop" for hook in session.hooks()[hooks_before:]):
        free.append("finished")  # a turn of Claude Code's own, as for a queued prompt
    return Counter(due), Counter(free)


@pytest.mark.parametrize("seed", [1, 2])
def test_every_step(seed):
    dice, serial = random.Random(seed), (f"h{number}" for number in itertools.count(1))
    with Lab(settings=SETTINGS) as lab:
        ccmux, pane = (CCMUX, "-S", str(lab.socket)), lab.start_claude()
        lab.tmux("set", "-g", "@ccmux-notify-command", 'echo "$CCMUX_EVENT" >> "$HOME/told$CCMUX_PANE"')
        lab.run(*ccmux, "start")
        session, must, may = Session(pane, dice, serial, shared=False), Counter(), Counter()

        def listed_states():
            listed = json.loads(lab.run(*ccmux, "status", "--json"))["sessions"]
            return [one["state"].replace("failed", "idle") for one in listed if one["pane"]]

        for _ in range(STEPS):
            lab.api.attempts.update(dict.fromkeys(lab.api.attempts, 99))  # a failed step is played again
            before = (
                [one.stages[0] for one in session.dialogs[:1]],
                session.truth().state,
                len(session.hooks()),
            )
            session.outcome = ""
            weights, moves = zip(*session.moves(), strict=True)
            print(dice.choices(moves, weights)[0]())
            until(lambda hooks=before[2]: session.doubts(hooks), [], patience=60)
            lab.settle()
            truth = vars(session.truth())
            # After some moves, the model cannot say whether a failure is still shown.
            truths = [truth | {"failed": truth["state"] == "idle" and one == "✗"} for one in session.glyphs]
            until(
                lambda: pane.title,
                lambda title, truths=truths: any(agrees(title, one, PINNED_VERSION) for one in truths),
            )
            until(listed_states, [] if truth["state"] == "gone" else [truth["state"]])
            due, free = owed(session, *before)
            must, may = must + due, may + due + free
            told = until(lambda: Counter(session.lines("told")), lambda told, must=must: told >= must)
            assert told <= may
            must = may = told
