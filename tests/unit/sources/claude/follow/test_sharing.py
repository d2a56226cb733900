from ccmux.model.session import Agent, Tool
from ccmux.sources.claude.follow.sharing import Sharing

AGENTS = [Agent("old", "x", started=5), Agent("new", "x", started=15)]
TOOLS = [Tool("Read", "old", started=16), Tool("Grep", "new", started=16), Tool("Bash", started=25)]


def own_after(*looks):
    sharing = Sharing()
    for sharers in looks:
        sharing.update(sharers, 20)
    agents, tools = sharing.own_work(AGENTS, TOOLS)
    return " ".join([*(agent.id for agent in agents), *(tool.name for tool in tools)])


def test_only_work_that_no_other_can_have_begun_is_own():
    assert own_after({"other": 10}) == "old Read"


def test_another_that_is_idle_has_no_work_but_one_that_was_killed_leaves_some():
    assert own_after({"other": 10}, {"other": None}, {}) == "old new Read Grep Bash"
    assert own_after({"other": 10}, {}) == "old Read Bash"
