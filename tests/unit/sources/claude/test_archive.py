"""The state at the end of a transcript, with no process to go by."""

import json

import pytest

from ccmux.sources.claude.archive import ClaudeArchive
from tests.support import records as r
from tests.support.records import FIXTURES

inspect = ClaudeArchive().inspect
TRANSCRIPT = r.encode(r.user("Go"), r.response("m", r.agent("a", "réviewer"), r.use("b", "Read")))


@pytest.mark.parametrize("case", sorted(path.name for path in FIXTURES.glob("reported/*")))
def test_the_reported_faults(tmp_path, case):
    expected = json.loads((FIXTURES / "reported" / case / "expected.json").read_text())
    lines = (FIXTURES / "reported" / case / expected["main"]).read_bytes().split(b"\n")
    assert expected["checkpoints"]
    for point in expected["checkpoints"]:
        (path := tmp_path / "cut.jsonl").write_bytes(b"\n".join(lines[: point["line"]]))
        session = inspect(str(path))
        assert sorted(agent.type for agent in session.agents) == sorted(point["agents"])
        assert sorted(tool.name for tool in session.tools) == sorted(point["tools"])
        assert (session.context and session.context.tokens) == point["context_tokens"]
        assert session.model == point["model"]


@pytest.mark.parametrize(
    "content",
    [
        b"\xef\xbb\xbf" + TRANSCRIPT,
        TRANSCRIPT.replace(b"\n", b"\r\n"),
        b"\n \n" + TRANSCRIPT.replace(b"\n", b"\n\r\n"),
        TRANSCRIPT.rstrip(),
    ],
    ids=["BOM", "CRLF", "blank lines", "no last newline"],
)
def test_an_unusual_form_changes_nothing(tmp_path, content):
    (path := tmp_path / "t.jsonl").write_bytes(TRANSCRIPT)
    usual = inspect(str(path))
    path.write_bytes(content)
    assert inspect(str(path)) == usual
