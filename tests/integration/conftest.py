"""Only the tests in this folder can ask for a tmux server."""

import pytest

from tests.support.terminal import Terminal


@pytest.fixture
def tmux(world):
    return world.start_tmux()


@pytest.fixture
def started(tmux):
    tmux.ccmux("start")
    return tmux


@pytest.fixture
def client(started):
    """An attached terminal, looking at pane %0."""
    return Terminal(started)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item):
    """A failure comes with what each side knew, since a rare one may not come again."""
    try:
        return (yield)
    except AssertionError:
        if world := item.funcargs.get("tmux"):
            panes = "#{pane_id} #{pane_current_command} #{pane_title} | #{E:@ccmux_label} #{CCMUX_MONITOR}"
            item.add_report_section("call", "panes", world.tmux("list-panes", "-a", "-F", panes, check=False))
            item.add_report_section("call", "status", world.ccmux("status", check=False).stdout + world.log)
        raise
