"""No input makes the parser raise, and no text gets past the cleaner. `make fuzz` runs these at length."""

import json
import re
import unicodedata

from hypothesis import example, given
from hypothesis import strategies as st

from ccmux.config import OPTIONS, Settings, parse
from ccmux.render.chart import Chart
from ccmux.render.theme import Theme
from ccmux.render.title import title_pattern
from ccmux.render.trace import trace
from ccmux.sources.claude.formats.activity import Family
from ccmux.sources.claude.formats.lanes import LaneRecorder, assemble
from ccmux.sources.claude.formats.transcript.parser import TranscriptParser
from ccmux.text import cells, clean, fit, inert, width_of
from tests.support import records as r

ANY_TEXT = st.text(st.characters(exclude_categories=()) | st.sampled_from("#[]{}()\\;%\x1b\ufe0f🤖 1"))
VALUES = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats()
    | ANY_TEXT
    | st.sampled_from(["c1", "a1", r.stamp(-500)]),
    lambda inner: (
        st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(["type", "id", "status"]), inner)
    ),
    max_leaves=3,
)
SAMPLES = [
    r.user("Go", sessionId="s", cwd="/a", version="2.1.1"),
    r.response("m1", r.agent("c1", "reviewer"), r.use("c2", "TodoWrite", todos=[{"status": "pending"}])),
    r.response("m2", r.use("c3", command="ls"), r.text()),
    r.receipt("c1", "a1"),
    r.result("c1", agentId="a1", task={"task_id": "a1", "status": "failed"}),
    r.result("c3", resumedAgentId="a1"),
    r.result("c3", backgroundTaskId="b1"),
    r.notice("a1", call="c1"),
    r.turn_end(1),
    r.user([r.text("[Request interrupted by user]")]),
    {"type": "call-started", "toolUseId": "c3", "name": "Bash", "input": {}},
    {"type": "api-request", "querySource": "sdk"},
    {"type": "system", "subtype": "compact_boundary", "compactMetadata": {"postTokens": 5}},
]


@st.composite
def mutated(draw, value):
    if isinstance(value, dict | list | tuple) and value and draw(st.integers(0, 9)):
        copy = dict(value) if isinstance(value, dict) else list(value)
        key = draw(st.sampled_from(list(copy) if isinstance(copy, dict) else range(len(copy))))
        copy[key] = draw(mutated(copy[key]))
        return copy
    return draw(VALUES)


TIMED = st.builds(r.at, st.integers(-100, 100), st.sampled_from(SAMPLES))
RECORDS = (TIMED | TIMED.flatmap(mutated)).map(lambda record: json.dumps(record).encode())
SPLICED = st.builds(
    lambda line, at, junk: line[:at] + junk + line[at:], RECORDS, st.integers(0, 200), st.binary(max_size=4)
)


@given(st.lists(RECORDS | SPLICED | st.binary(), max_size=12), st.integers(20, 120))
@example([], 20)
def test_any_lines_can_be_tracked_and_drawn(lines, width):
    recorder = LaneRecorder()
    recorder.apply(TranscriptParser().parse(b"\n".join(lines)))
    assert all(agent.type for agent in Family(recorder.tracker, {}, None, None).running({}))
    timeline = assemble(recorder, {}, {}, None)
    assert all(one.length >= 0 for lane in timeline.lanes for one in (*lane.stretches, *lane.calls))
    assert all(width_of(line) <= width for line in Chart(timeline, width, Theme(Settings())).lines())
    assert all(event["ts"] >= 0 for event in trace(timeline, "x")["traceEvents"])


@given(ANY_TEXT, st.integers(0, 30))
@example("#1", 1)
@example("a\u2028b\x85c", 9)
def test_clean_text_is_one_harmless_line_that_fits(text, width):
    cleaned = inert(fit(text, width))
    assert cells(cleaned) <= width
    assert not any(unicodedata.category(c) in ("Cc", "Cf", "Cs", "Cn", "Zl", "Zp") for c in cleaned)
    assert not re.search(r"#(?![0-9])|\\|\ufe0f", cleaned)
    assert clean(clean(text)) == clean(text)


@given(st.sampled_from([*OPTIONS, "@ccmux-window-m"]), ANY_TEXT)
def test_any_option_value_is_used_or_named(option, text):
    settings, problems = parse({option: text})
    assert not problems or (settings == Settings() and option in problems[0])
    assert not title_pattern(Theme(settings), ["claude"]).fullmatch("")
