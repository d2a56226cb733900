import json
import sys

import pytest

from ccmux.demo.scribe import Scribe
from tests.support import records as r
from tests.support.terminal import Terminal


@pytest.fixture
def finished(world):
    scribe = Scribe(world.config, "/work/webapp")

    def at(seconds):
        scribe.clock = r.EPOCH + seconds
        return scribe

    at(0).prompt()
    agent = at(1).launch("[bold]reviewer")
    call = at(2).call("Bash", agent, command="make \x1b[31mtest")
    at(14).answer(call, agent)
    at(15).finish(agent)
    at(16).say()
    at(7216).prompt()
    at(7217).record("system", subtype="compact_boundary")
    at(7220).fail()
    return scribe


def test_the_chart_of_a_finished_session(world, finished):
    text = world.ccmux("timeline", finished.transcript).stdout
    assert "20.0s of work, and 1 pause of 2h00m" in text and "\x1b" not in text
    rows = [line.split() for line in text.splitlines()]
    assert ["[bold]reviewer", "14.0s", "1"] in rows and ["█", "Bash", "12.0s", "1"] in rows
    assert all(part in text for part in ("▼ prompt", "◇ compaction", "✗ failure", "CONTEXT OVER TIME"))
    assert world.ccmux("timeline", finished.session_id[:8]).stdout == text


def test_the_trace(world, finished):
    world.ccmux("timeline", finished.transcript, "--trace", "out.json")
    events = json.loads((world.home / "out.json").read_text())["traceEvents"]
    slices = {(one["name"], one["ts"] / 1e6, one["dur"] / 1e6) for one in events if one["ph"] == "X"}
    assert slices == {("main", 0, 16), ("main", 7216, 4), ("[bold]reviewer", 1, 14), ("Bash", 2, 12)}


def test_a_dialog_that_is_open_is_drawn_as_a_wait(world):
    claude = world.claude_outside()
    claude.prompt()
    claude.status("waiting", "permission prompt")
    assert "waiting for you" in world.ccmux("timeline", "webapp").stdout


def test_a_trace_never_replaces_a_transcript(world, finished):
    before = finished.transcript.read_bytes()
    (world.home / "link").symlink_to(finished.transcript)
    for target in (finished.transcript, "link", "missing/out.json"):
        result = world.ccmux("timeline", finished.transcript, "--trace", target, check=False)
        assert (result.returncode, result.stderr.count("\n")) == (1, 1)
    assert finished.transcript.read_bytes() == before


def test_a_slow_read_shows_its_progress(world, finished):
    script = "import sys; from ccmux.cli import main, output; output._QUICK = -1; sys.exit(main())"
    terminal = Terminal(world, sys.executable, "-c", script, "timeline", str(finished.transcript))
    assert terminal.wait() == 0
    terminal.has_received(b"Reading")
