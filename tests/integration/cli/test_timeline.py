import json

import pytest

from ccmux.config import Settings
from ccmux.demo.scribe import Scribe
from ccmux.render.chart import Chart
from ccmux.render.theme import Theme
from ccmux.sources.claude.timeline import TimelineReader
from ccmux.text import width_of
from tests.support import records as r
from tests.support.records import FIXTURES
from tests.support.terminal import Terminal
from tests.support.world import CCMUX

RECORDINGS = sorted(f"{path.parent.name}/{path.name}" for path in FIXTURES.glob("recordings/*/*"))


def transcripts(config):
    return [path for path in config.glob("projects/*/*.jsonl") if not path.name.startswith("agent-")]


@pytest.mark.parametrize("recording", ["2.1.358/parallel_agents", "2.1.358/parallel_agents_foreground"])
def test_durations_agree_with_what_the_lab_saw(world, recording):
    """The model's clock and the process table are the witnesses; neither is in a transcript."""
    events = r.unpack(recording, world.config)
    [path] = transcripts(world.config)
    lanes = {lane.name: lane for lane in TimelineReader(str(path)).read().lanes}

    def when(kind, **facts):
        return [one["t"] / 1000 for one in events if one["event"] == kind and facts.items() <= one.items()]

    [hold] = [event["pid"] for event in events if event.get("comm") == "hold"]
    [bash] = lanes["evaluator"].calls
    [called], [began], [ended] = (
        when("api_tool_use", name="Bash"),
        when("process_start", pid=hold),
        when("process_exit", pid=hold),
    )
    assert ended - began - 0.1 < bash.length < ended - called + 0.2
    launches, ends = when("api_tool_use", name="Agent"), when("api_response_end")
    reviewed = min(at for at in ends if at > when("api_release", name="review")[0])
    assert lanes["evaluator"].length == pytest.approx(
        min(t for t in ends if t > ended) - launches[0], abs=0.3
    )
    assert lanes["reviewer"].length == pytest.approx(reviewed - launches[1], abs=0.3)


@pytest.mark.parametrize("recording", RECORDINGS)
def test_every_recording_is_drawn_within_the_width(world, recording):
    r.unpack(recording, world.config)
    for path in transcripts(world.config):
        timeline = TimelineReader(str(path)).read()
        assert all(0 <= one.length < 60 for lane in timeline.lanes for one in (*lane.stretches, *lane.calls))
        assert max(map(width_of, Chart(timeline, 60, Theme(Settings())).lines())) <= 60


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


def test_a_trace_never_replaces_a_transcript(world, finished):
    before = finished.transcript.read_bytes()
    (world.home / "link").symlink_to(finished.transcript)
    for target in (finished.transcript, "link", "missing/out.json"):
        result = world.ccmux("timeline", finished.transcript, "--trace", target, check=False)
        assert (result.returncode, result.stderr.count("\n")) == (1, 1)
    assert finished.transcript.read_bytes() == before


def test_time_that_runs_backwards_makes_no_negative_bar(tmp_path):
    records = [r.at(900, r.user("Go")), r.at(901, r.response("m", r.use("c"))), r.at(5, r.result("c"))]
    (path := tmp_path / "t.jsonl").write_bytes(r.encode(*records))
    [lane] = TimelineReader(str(path)).read().lanes
    assert ([call.length for call in lane.calls], lane.length) == ([0], 1)


def test_a_long_read_shows_its_progress(world, finished):
    for _ in range(32):
        finished.answer(finished.call("Read"), text="x" * 2**20)
    terminal = Terminal(world, CCMUX, "timeline", str(finished.transcript))
    assert terminal.wait() == 0
    terminal.has_received(b"Reading")


def test_every_prompt_is_marked_and_nothing_else(tmp_path):
    steered = {"type": "attachment", "attachment": {"type": "queued_command", "prompt": "And the docs"}}
    records = (
        *(
            r.user("<command-name>/tidy</command-name>"),
            r.user("Tidy up", isMeta=True),
            r.response("m1", r.use("c")),
        ),
        *(steered, r.response("m2", r.text()), r.user("<command-name>/model</command-name>")),
        *(
            r.at(50, r.user(r.notice_text("a1"))),
            r.at(51, r.response("m3", r.text())),
            r.at(60, r.user("Go")),
        ),
    )
    (path := tmp_path / "t.jsonl").write_bytes(r.encode(*records))
    assert TimelineReader(str(path)).read().milestones == [(r.EPOCH + at, "prompt") for at in (0, 3, 60)]
