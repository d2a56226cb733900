import pytest

from ccmux.demo.codex_scribe import CodexScribe
from ccmux.sources.codex.archive import CodexArchive
from tests.support.codex import mark, name_thread, new_id, next_millisecond, rewound


@pytest.fixture
def thread(tmp_path):
    return CodexScribe(tmp_path, "/shop")


def rows(home, word=None):
    archive = CodexArchive([str(home)])
    refs = (ref for ref, _ in archive.conversations() if word is None or archive.search(ref, word, bool))
    return [(row.prompt, row.reply) for row in map(archive.summary, refs) if row]


def turn(thread, word):
    thread.prompt(word)
    thread.say(f"{word}!")


def test_rewinds_keep_the_earlier_turns_and_no_later_one(tmp_path, thread):
    for kept_word, cut_word in (("first", "oops"), ("second", "wrong")):
        turn(thread, kept_word)
        kept = mark(thread)
        turn(thread, cut_word)
        next_millisecond()
        cut_off = CodexScribe(tmp_path, "/shop", parent_thread_id=thread.session_id)
        turn(cut_off, "subtask")
        thread = rewound(thread, kept)
    found = {word: rows(tmp_path, word) for word in (None, "first", "second", "oops", "wrong", "subtask")}
    assert [word for word in found if found[word]] == [None, "first", "second"]
    assert found[None] == [("second", "second!")]
    turn(thread, "third")
    archive, path = CodexArchive(), str(thread.transcript)
    [lane] = archive.timeline(path).read().lanes
    assert (len(lane.stretches), archive.inspect(path).prompt) == (3, "third")


def test_an_older_version_rewinds_within_its_rollout(tmp_path, thread):
    def roll_back(prompts):
        thread.record("event_msg", type="thread_rolled_back", num_turns=prompts)

    for word in ("first", "oops", "wrong"):
        turn(thread, word)
    roll_back(2)
    turn(thread, "second")
    turn(thread, "again")
    roll_back(1)
    archive, path = CodexArchive(), str(thread.transcript)
    words = ("first", "oops", "wrong", "second", "again")
    assert [word for word in words if rows(tmp_path, word)] == ["first", "second"]
    assert rows(tmp_path) == [archive.last_exchange(path)] == [("second", "second!")]
    timeline = archive.timeline(path).read()
    assert (len(timeline.lanes[0].stretches), len(timeline.milestones)) == (2, 2)
    assert archive.inspect(path).event_at is None
    roll_back(2**60)
    assert rows(tmp_path) == []
    name_thread(tmp_path, thread, "The Quokka")
    assert rows(tmp_path, "quokka") == [(None, None)]


def test_a_fork_has_its_parents_turns_even_once_that_is_archived(tmp_path, thread):
    turn(thread, "first")
    fork = CodexScribe(tmp_path, "/shop", history_base=mark(thread))
    turn(thread, "later")
    (archive := tmp_path / "archived_sessions").mkdir()
    thread.transcript.rename(archive / thread.transcript.name)
    name_thread(tmp_path, thread, "The Quokka")
    assert sorted(rows(tmp_path, "first")) == [("first", "first!"), ("later", "later!")]
    assert rows(tmp_path, "quokka") == [("later", "later!")]
    assert CodexArchive().inspect(str(fork.transcript)).event_at is None


@pytest.mark.parametrize("base", ["itself", "missing", "*"])
def test_a_base_that_leads_nowhere_costs_only_the_earlier_turns(tmp_path, thread, base):
    turn(thread, "first")
    after = rewound(thread, mark(thread))
    own, old = after.transcript.stem[-36:], f'"thread_id": "{thread.session_id}'
    wrong = {"itself": own, "missing": new_id()}.get(base, base)
    after.transcript.write_text(after.transcript.read_text().replace(old, f'"thread_id": "{wrong}'))
    turn(after, "second")
    assert (rows(tmp_path, "second"), rows(tmp_path, "first")) == ([("second", "second!")], [])


@pytest.mark.parametrize("is_goal", [False, True])
def test_a_row_has_its_prompt_however_much_has_followed(tmp_path, thread, is_goal):
    if is_goal:
        thread.record("event_msg", type="thread_goal_updated", goal={"objective": "Ship", "status": "active"})
    else:
        thread.prompt("Ship")
    for _ in range(30):
        thread.record("future_kind", filler="x" * 50_000)
    thread.say()
    assert rows(tmp_path) == rows(tmp_path, "ship") == [("Ship", "Done.")]


def test_a_question_is_time_spent_waiting_and_no_work(thread):
    thread.prompt()
    thread.answer(thread.call("tools.exec_command({})"))
    thread.record("response_item", type="function_call", name="request_user_input", call_id="asked")
    next_millisecond()
    thread.answer("asked")
    [lane] = CodexArchive().timeline(str(thread.transcript)).read().lanes
    assert ([call.name for call in lane.calls], len(lane.waits)) == (["exec_command"], 1)
    assert lane.length < lane.stretches[0].length
