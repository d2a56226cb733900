import os

import pytest
from hypothesis import HealthCheck, settings

from lab.system import cache
from tests.support.world import World

_ALWAYS = {"deadline": None, "database": None, "suppress_health_check": list(HealthCheck)}
settings.register_profile("quick", derandomize=True, max_examples=60, **_ALWAYS)
settings.register_profile("long", max_examples=5000, **_ALWAYS)
settings.load_profile("quick")
os.environ["CCMUX_LAB_CACHE"] = str(cache())  # before any test moves HOME


@pytest.fixture(autouse=True)
def world(monkeypatch):
    """Every test runs in a scratch home, with none of the caller's environment."""
    with World() as world:
        for name in list(os.environ):
            if name.startswith(("CLAUDE", "ANTHROPIC", "XDG_", "TMUX")):
                monkeypatch.delenv(name)
        for name in ("HOME", "TMUX_TMPDIR"):
            monkeypatch.setenv(name, world.env[name])
        yield world
        assert "Traceback" not in world.log
