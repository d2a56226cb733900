import json
import os

import pytest

from tests.support import records as r

TRANSCRIPT = r.encode(r.user("Go"), r.response("m", r.agent("a", "réviewer"), r.use("b", "Read")))
KEYS = "id label name cwd kind state since unseen pid pane job agents tools model context"


def test_text_and_json_with_a_bad_line(world):
    (world.home / "t.jsonl").write_bytes(b"junk\n" + TRANSCRIPT)
    text = world.ccmux("inspect", "t.jsonl").stdout
    assert "● claude [0] 🤖 réviewer 🔧 Read" in text and "1 unreadable line" in text
    session = json.loads(world.ccmux("inspect", "--json", "t.jsonl", env={"LC_ALL": "C"}).stdout)
    assert set(KEYS.split()) <= set(session)
    assert (session["agents"][0]["type"], session["skipped_lines"]) == ("réviewer", 1)


@pytest.mark.parametrize("command", ["inspect", "timeline"])
@pytest.mark.parametrize(
    ("make", "complaint"),
    [
        (lambda path: None, "No such file"),
        (os.mkdir, "Is a directory"),
        (os.mkfifo, "Not a regular file"),
        (lambda path: path.write_bytes(b"\x89PNG\r\n\x1a\n\0\0"), "not a Claude Code transcript"),
        (lambda path: path.write_text(TRANSCRIPT.decode(), "utf-16"), "JSON in UTF-8"),
        (lambda path: path.write_text(TRANSCRIPT.decode(), "utf-16-le"), "JSON in UTF-8"),
        (lambda path: path.write_text('{"type": "click", "x": 1}\n'), "not a Claude Code transcript"),
    ],
)
def test_a_file_that_cannot_be_used_gets_one_line(world, command, make, complaint):
    make(world.home / "t.jsonl")
    result = world.ccmux(command, "t.jsonl", check=False)
    assert (result.returncode, result.stdout, result.stderr.count("\n")) == (1, "", 1)
    assert complaint in result.stderr and "t.jsonl" in result.stderr
