"""These tests run where there is no tmux, and `make quick` runs nothing else."""

import pytest


@pytest.fixture(autouse=True)
def _without_tmux(world, monkeypatch):
    """A test that runs tmux fails, even where there is one, and even if the error is swallowed."""
    program, trace = world.bin / "tmux", world.root / "tmux-was-run"
    program.unlink(missing_ok=True)
    program.write_text(f"#!/bin/sh\n: > {trace}\nexit 1\n")
    program.chmod(0o755)
    monkeypatch.setenv("PATH", world.env["PATH"])
    yield
    assert not trace.exists(), "a test that runs tmux belongs in tests/integration"
