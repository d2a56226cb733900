"""The lab's scenarios on the real Claude Code."""

import pytest

from lab.claude_lab import PINNED_VERSION, Lab
from lab.scenarios import SCENARIOS
from tests.support.truth import Titles
from tests.support.world import CCMUX

pytestmark = pytest.mark.e2e

# The recordings cover the rest; these are the ones in which real processes and timing matter most.
CURRENT = (
    *("parallel_agents", "nested_agents", "permission_subagent", "interrupt", "clear_with_agents"),
    *("kill_and_continue", "suspend", "two_panes", "claude_inside_claude", "attach", "worktree"),
    "api_errors",
)
CASES = [(PINNED_VERSION, name) for name in CURRENT]
CASES += [("2.1.100", "clear_and_resume"), ("2.0.77", "parallel_agents")]


@pytest.mark.parametrize(("version", "name"), CASES)
def test_every_mark(version, name):
    scenario = SCENARIOS[name]
    with Lab(version, **scenario.options) as lab:
        lab.run(CCMUX, "-S", str(lab.socket), "start")
        titles = Titles(lab.tmux, lab.log, version)
        for truth in scenario.play(lab):
            titles.reach(truth.pane.id, vars(truth))
    assert titles.marks
