import pytest

from ccmux.sources.claude.formats.transcript.parser import TranscriptParser
from tests.support.records import encode, response, use, user

GOOD = encode(response("m1", use("c1")))


@pytest.mark.parametrize(
    "line",
    [
        b"junk",
        b"{",
        b"[]",
        b"7",
        b'{"type":1}',
        b"\xff\xfe",
        b'{"type":"user","x":' + b"[" * 10**6 + b"]" * 10**6 + b"}",
    ],
    ids=range(7),
)
def test_a_bad_line_is_counted_and_costs_only_itself(line):
    parser = TranscriptParser()
    assert parser.parse(line + b"\n" + GOOD) == TranscriptParser().parse(GOOD)
    assert parser.skipped == 1


@pytest.mark.parametrize("line", [b"", b" \r", b"\0\0", b'{"type":"new","message":7}', b'{"type":"new"}'])
def test_blank_lines_and_unknown_types_are_no_errors(line):
    parser = TranscriptParser()
    assert (parser.parse(line + b"\n"), parser.skipped) == ([], 0)


def test_a_known_type_in_an_unknown_shape_is_told_apart():
    parser = TranscriptParser()
    parser.parse(b'{"type":"assistant","message":7}\n')
    assert (parser.skipped, parser.malformed_records) == (0, 1)


def test_a_field_in_a_new_shape_costs_only_itself():
    record = response("m1", use("c1"), cwd=["/a"], version={"major": 3})
    record["message"]["usage"]["input_tokens"] = "many"
    [responded, call] = TranscriptParser().parse(encode(record))
    assert (responded.model, responded.tokens, call.name) == ("claude-opus-4-5", None, "Bash")


@pytest.mark.parametrize("spoilt", [rb"\ud83d", b"\xff", "\u2028".encode(), rb"\\ud83d"])
def test_spoilt_text_does_not_cost_the_record(spoilt):
    line = encode(response("m1", use("c1", command="HERE"))).replace(b"HERE", b"a" + spoilt + b"z")
    [_, call] = TranscriptParser().parse(b"\0\0" + line)
    assert (call.name, call.summary[0], call.summary[-1]) == ("Bash", "a", "z")


@pytest.mark.parametrize("moment", ["yesterday", "0001-01-01T00:00:00+10:00", 1e300, -5, None])
def test_a_bad_time_is_an_unknown_time(moment):
    events = TranscriptParser().parse(encode(user("Go", timestamp=moment)))
    assert {event.at for event in events} == {None}


def test_a_tools_input_may_have_any_shape():
    line = encode(response("m1", use("c1", "mcp__a__b", command=[1], todos=3, query="q")))
    assert TranscriptParser().parse(line)[1].summary == "q"
