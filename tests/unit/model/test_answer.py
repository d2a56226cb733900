"""What an answer comes to, at the real agents' dialogs."""

import pytest
from msgspec.structs import replace

from ccmux.errors import CcmuxError
from ccmux.model.answer import Answer, answer_for
from ccmux.model.screen import ESCAPE, Choice, OpenCall
from ccmux.sources.claude.formats import dialogs as claude
from ccmux.sources.codex.formats import dialogs as codex
from tests.support.records import screen

WAITING = [{"title": "Gone?"}, {"title": "Which one?", "options": ["Redis", "SQLite"]}]
CALLS = [OpenCall(id="1", name="request_user_input_async", input={"questions": WAITING})]


def dialog(name):
    if name.startswith("codex"):
        return codex.read_dialog(screen(name, is_faint_after_cursor=True), CALLS * ("waiting" in name))
    return claude.read_dialog(screen(name))


@pytest.mark.parametrize(
    ("name", "choice", "has_text", "expected"),
    [
        ("queued-subagent", "no", True, Answer(field="4")),
        ("queued-subagent", "4", True, Answer(field="4")),
        ("plan", "no", True, Answer(field="3")),
        ("plan", "NO", False, Answer(key=ESCAPE)),
        ("second-question", "3", True, Answer(field="3")),
        ("second-question", "no", True, Answer(key=ESCAPE, has_prompt=True)),
        ("older-question", "3", True, Answer(field="3")),
        ("ticks", "2, 1,2", False, Answer(ticks=("2", "1"))),
        ("ticks", "1,3", True, Answer(ticks=("1", "3"), field="3")),
        ("codex-approval", "no", True, Answer(key="3", has_prompt=True)),
        ("codex-question", "1", True, Answer(field="1")),
        ("codex-question", "3", False, Answer(key="3")),
        ("codex-waiting-question", "3", True, Answer(field="3")),
        ("codex-waiting-question", "2", False, Answer(key="2")),
        ("codex-waiting-question", "no", True, Answer(field="3", lead="No. ")),
    ],
)
def test_the_way_that_an_answer_takes(name, choice, has_text, expected):
    whole = replace(dialog(name), shortfall=None)
    assert answer_for(choice, whole, has_text=has_text) == expected


@pytest.mark.parametrize(
    ("name", "choice", "has_text", "cause"),
    [
        ("queued-subagent", "yes", True, "only these answers take a text: no, 4"),
        ("queued-subagent", "1,2", False, "no check boxes"),
        ("second-question", "yes", False, "'yes' is none of its choices"),
        ("second-question", "3", False, "needs a text"),
        ("ticks", "1,9", False, "'9' is none of its choices"),
        ("ticks", "", False, "'' is none of its choices"),
        ("amending", "no", True, "no choice has the focus"),
        ("tall-command", "yes", False, "cannot be approved from here"),
    ],
)
def test_what_is_no_answer(name, choice, has_text, cause):
    with pytest.raises(CcmuxError, match=cause):
        answer_for(choice, dialog(name), has_text=has_text)


def test_no_text_for_a_subagent_of_codexs_even_while_its_own_thread_is_in_view():
    call = OpenCall(id="1", name="exec_command", input={"cmd": "x"}, asker="/root/task")
    with pytest.raises(CcmuxError, match="would not reach the subagent"):
        answer_for("no", codex.read_dialog(screen("codex-approval"), [call]), has_text=True)


def test_no_text_while_it_may_be_a_subagent_of_codexs_that_asks():
    calls = [
        OpenCall(id=str(asker), name="exec_command", input={"cmd": "x"}, asker=asker) for asker in ("a", None)
    ]
    assert not codex.read_dialog(screen("codex-approval"), calls).takes_prompt


def test_a_choice_with_no_box_is_taken_and_not_ticked():
    ticks = dialog("ticks")
    ticks = replace(ticks, shortfall=None, choices=(*ticks.choices, Choice("8", "Chat about this")))
    assert answer_for("8", ticks, has_text=False) == Answer(key="8")
    with pytest.raises(CcmuxError, match="choice 8 has no check box"):
        answer_for("1,8", ticks, has_text=False)


def test_choices_with_no_numbers_are_given_some():
    asked = dialog("unnumbered")
    assert (asked.kind, asked.no, asked.yes, asked.has_keys, asked.obstacle) == (
        "permission",
        "1",
        "2",
        False,
        None,
    )
    assert "touch x" in asked.text


def test_codexs_question_is_known_with_a_footer_of_two_rows():
    assert answer_for("2", dialog("codex-two-questions"), has_text=False) == Answer(key="2")


def test_the_way_to_no_passes_no_choice_that_grants_more():
    assert dialog("queued-subagent").ways_in == {"4": "\x1b[A"}


def test_only_a_review_with_every_answer_is_handed_in():
    assert dialog("submit").is_review and not dialog("submit-unanswered").is_review


def test_a_waiting_question_reads_alike_folded_and_open():
    folded, opened = dialog("codex-waiting-question"), dialog("codex-open-question")
    assert folded.opening_keys and replace(folded, opening_keys=None) == opened


def test_an_open_question_that_has_lost_its_heading_asks_for_a_larger_window():
    whole = screen("codex-open-question")
    cut = codex.read_dialog(replace(whole, rows=whole.rows[-9:]))
    assert cut.shortfall and cut.drawn_width == whole.width and not cut.choices
    assert not codex.read_dialog(replace(whole, rows=whole.rows[:9])).shortfall
