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
