"""`history`"""

import json

import pytest

from ccmux.demo.scribe import Scribe


def found(world, *words):
    sessions = json.loads(world.ccmux("history", "--json", *words).stdout)["sessions"]
    return [(one["label"], one["match"]) for one in sessions]


def conversation(world, project, prompt, reply="Done.", at=1e9):
    scribe = Scribe(world.config, f"/code/{project}")
    scribe.clock, scribe.branch = at, "main"
    scribe.prompt(prompt)
    scribe.say(reply)
    return scribe


def test_all_are_listed_the_latest_first_and_a_live_one_as_it_is(world):
    conversation(world, "new", "Second", at=1.5e9)
    conversation(world, "old", "First")
    Scribe(world.config, "/code/empty").clear()
    world.claude_outside("live").work()
    assert found(world) == [("live", None), ("new", None), ("old", None)]
    _, live, new, _ = world.ccmux("history").stdout.splitlines()
    assert "open" in live and new.split()[2:] == ["new", "main", "Second"]


def test_only_what_was_said_and_names_are_searched(world):
    scribe = conversation(
        world, "api", "<system-reminder>hint</system-reminder>Hi. Find the Quokka! Now.", "A wombat."
    )
    scribe.answer(scribe.call("Bash", command="echo argument"), text="output")
    scribe.record("user", isMeta=True, message={"content": "injected"})
    scribe.record("custom-title", customTitle="zoo")
    assert found(world, "quokka") == found(world, "zoo", "QUOKKA") == [("api", "Find the Quokka!")]
    assert (found(world, "wombat"), found(world, "zoo")) == ([("api", "A wombat.")], [("api", "zoo")])
    for words in (["hint"], ["argument"], ["output"], ["injected"], ["sessionId"], ["quokka", "absent"]):
        assert found(world, *words) == []


@pytest.mark.parametrize("escaped", [True, False])
@pytest.mark.parametrize(
    ("said", "word"),
    [("ПРИВЕТ", "привет"), ("STRASSE", "straße"), ("Maß", "MASS"), ("東京へ", "東京"), ('"a\\b"', '"A\\')],
)
def test_any_case_in_any_script(world, said, word, escaped):
    path = conversation(world, "api", said).transcript
    lines = (json.dumps(json.loads(line), ensure_ascii=escaped) for line in path.read_text().splitlines())
    path.write_text("\n".join(lines) + "\n")
    assert found(world, word) == [("api", said)]


def test_an_unreadable_file_is_counted_and_passed_over(world):
    (conversation(world, "api", "quokka").transcript.parent / "odd.jsonl").mkdir()
    result = world.ccmux("history", "quokka")
    assert "api" in result.stdout and result.stderr == "ccmux: 1 transcript could not be read\n"
