"""Reading who ran when from transcripts."""

import pytest

from ccmux.config import Settings
from ccmux.render.chart import Chart
from ccmux.render.theme import Theme
from ccmux.sources.claude.timeline import TimelineReader
from ccmux.text import width_of
from tests.support import records as r
from tests.support.records import FIXTURES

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


def test_time_that_runs_backwards_makes_no_negative_bar(tmp_path):
    records = [r.at(900, r.user("Go")), r.at(901, r.response("m", r.use("c"))), r.at(5, r.result("c"))]
    (path := tmp_path / "t.jsonl").write_bytes(r.encode(*records))
    [lane] = TimelineReader(str(path)).read().lanes
    assert ([call.length for call in lane.calls], lane.length) == ([0], 1)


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


def spans(stretches):
    return [(one.start - r.EPOCH, one.end - r.EPOCH) for one in stretches]


def started(seconds, call, name="Bash"):
    return r.at(seconds, {"type": "call-started", "toolUseId": call, "name": name})


def ended(seconds, call, source=None, **fields):
    return r.at(seconds, r.result(call) | {"permissionDecision": {"source": source}} | fields)


STOPPED = "The user doesn't want to proceed with this tool use. It was rejected."
STOP = r.at(9, r.user([{"type": "tool_result", "tool_use_id": "a", "is_error": True, "content": STOPPED}]))
YES = "user_temporary"


@pytest.mark.parametrize(
    ("tools", "later", "waits", "calls"),
    [
        (["AskUserQuestion"], [ended(9, "a")], [(1, 9)], [(9, 9)]),
        (["ExitPlanMode"], [started(8, "a", "ExitPlanMode"), ended(9, "a")], [(1, 8)], [(8, 9)]),
        (["Bash"], [started(5, "a"), ended(9, "a", YES)], [(1, 5)], [(5, 9)]),
        (["Bash"], [started(5, "a"), ended(9, "a", "config")], [], [(5, 9)]),  # a slow hook
        (["Bash"], [ended(9, "a", YES)], [], [(1, 9)]),  # a subagent's has no record of its start
        (["Edit"], [ended(9, "a", YES)], [(1, 9)], [(9, 9)]),
        (["Bash"], [ended(9, "a", "user_reject")], [(1, 9)], [(9, 9)]),
        (["Bash"], [ended(9, "a", toolDenialByPerson=True, toolDenialBeforeRun=True)], [(1, 9)], [(9, 9)]),
        (["Edit"], [STOP], [(1, 9)], [(9, 9)]),
        (["Bash"], [STOP], [], [(1, 9)]),
        (["AskUserQuestion", "Grep"], [ended(8, "a"), ended(9, "b")], [(1, 8)], [(8, 8), (8, 9)]),
        (["Agent", "AskUserQuestion"], [ended(6, "a"), ended(9, "b")], [(6, 9)], [(9, 9)]),
        (
            ["Bash", "Bash"],
            [started(3, "a"), ended(5, "a", YES), started(8, "b"), ended(9, "b", YES)],
            [(1, 3), (5, 8)],
            [(3, 5), (8, 9)],
        ),
    ],
)
def test_a_wait_for_the_user_is_neither_work_nor_a_call(tmp_path, tools, later, waits, calls):
    response = r.response("m", *map(r.use, "ab", tools))
    (path := tmp_path / "t.jsonl").write_bytes(r.encode(r.user("Go"), response, *later))
    lane = TimelineReader(str(path)).read().lanes[0]
    assert (spans(lane.waits), spans(lane.calls)) == (waits, calls)
    assert lane.length == 9 - sum(end - start for start, end in waits)


@pytest.mark.parametrize(
    ("scenario", "count"), [("ask_user_question", 1), ("plan_approval", 1), ("permission_main", 2)]
)
def test_each_wait_ends_as_the_lab_saw_its_key_pressed(world, scenario, count):
    events = r.unpack(f"2.1.358/{scenario}", world.config)
    [path] = transcripts(world.config)
    asked = [one["t"] for one in events if one["event"] == "api_tool_use" and one["name"] != "ToolSearch"]
    keys = [one["t"] for one in events if one["event"] == "keys"]
    seen = [(min(key for key in keys if key > at) - at) / 1000 for at in asked]
    waits = TimelineReader(str(path)).read().lanes[0].waits
    assert len(waits) == count and [wait.length for wait in waits] == pytest.approx(seen, abs=0.2)
