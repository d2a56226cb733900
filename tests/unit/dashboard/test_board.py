"""The dashboard's screen, from values."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ccmux.actions.keyboard import require_pane
from ccmux.dashboard.board import Board, Notice
from ccmux.dashboard.desk import in_words
from ccmux.dashboard.pages import READING_TIME, RequestView
from ccmux.errors import CcmuxError
from ccmux.model.screen import Choice, Dialog, DialogKind, Request
from ccmux.model.session import Session, State
from ccmux.render.request_page import text_rows
from ccmux.text import width_of
from tests.support.values import NOW, busy, page, plain, session, theme

CHOICES = (
    Choice("1", "Yes"),
    Choice("2", "Yes, and always allow " + "word " * 14),
    Choice("3", "Auto"),
    Choice("4", "No"),
)
TEXT = "Bash command\nRun a command\nmake migrate\nDo you want to proceed?"
DIALOG = Dialog(kind=DialogKind.PERMISSION, text=TEXT, choices=CHOICES, yes="1", no="4", no_field="4")


def board_of(sessions, width, dialog=None):
    board = Board(theme())
    board.listing.update(sessions, {"%1": "shop:1"})
    if dialog:
        width = board.page_width(width)
        board.page = RequestView(Request("r", dialog), text_rows(dialog, width, theme()), width)
    return board


def eight():
    others = [busy(key=f"k{number}", label=f"project{number}") for number in range(7)]
    return [session("api", "waiting", reason="permission"), *others]


def test_eight_busy_sessions_and_a_short_request_fit_a_popup_at_80_by_24():
    board = board_of(eight(), 78, DIALOG)
    drawn = page(board.lines(78, 22, NOW))
    assert all(f"project{number}" in drawn for number in range(7)) and "J scrolls" not in drawn
    assert all(part in drawn for part in ("shop:1", "Fix the checkout flow", "make migrate", "4 No"))
    assert board.page.objection(NOW + READING_TIME + 0.1, 0, approves=True) is None


def test_a_tree_that_the_list_has_no_room_for_stands_above_the_conversation():
    board = board_of(eight(), 78)
    board.listing.move(1)
    listed, _, below = page(board.lines(78, 22, NOW)).partition("project0: conversation")
    assert "reviewer" not in listed and "└ reviewer  Review the diff" in below


def test_the_selection_is_in_sight_and_the_list_says_what_is_not():
    board = board_of([session(f"project{number}") for number in range(30)], 80)
    board.listing.move(20)
    drawn = page(board.lines(80, 24, NOW))
    assert drawn.count("project20") == 2 and "12 sessions above, 9 sessions below" in drawn


@pytest.mark.parametrize(
    ("selected", "dialog", "keys"),
    [
        (session(state="waiting"), DIALOG, "y yes  1-4 choose  n no  s no, do this  enter go there"),
        (
            session(state="waiting"),
            Dialog(kind=DialogKind.OTHER, text="?", obstacle="unknown"),
            "enter go there",
        ),
        (busy(), None, "s prompt  i interrupt  enter go there"),
        (session(), None, "s prompt  enter go there  u unread"),
        (session(pane=None), None, "c new"),
    ],
)
def test_the_footer_has_the_keys_that_apply(selected, dialog, keys):
    footer = plain(board_of([selected], 80, dialog).lines(80, 24, NOW)[-1])
    assert footer.startswith(keys) and footer.endswith("? help  q quit")


@given(st.integers(1, 220), st.integers(1, 60), st.booleans(), st.booleans())
def test_it_fits_any_terminal(width, height, has_notice, shows_help):
    board = board_of(eight(), width, DIALOG)
    board.notice, board.shows_help = Notice("word " * 50, NOW, True) if has_notice else None, shows_help
    lines = board.lines(width, height, NOW)
    assert len(lines) <= height and (shows_help or all(width_of(line) <= width for line in lines))


def test_an_approval_needs_time_and_every_row_and_a_refusal_only_time():
    long = Dialog(kind=DialogKind.PERMISSION, text="step\n" * 20, choices=CHOICES)
    board, later = board_of(eight(), 80, long), NOW + READING_TIME + 0.1
    board.lines(80, 24, NOW)
    assert "too soon" in board.page.objection(NOW + 0.1, 0, approves=False)
    assert "too soon" in board.page.objection(later, later - 0.1, approves=False)
    assert board.page.objection(later, 0, approves=False) is None
    refusals = 0
    while board.page.objection(later, 0, approves=True):
        board.lines(80, 24, later)
        refusals += 1
    assert refusals == 2


def test_advice_for_a_shell_is_left_out():
    assert (
        in_words(CcmuxError("it has a draft", "go there: ccmux jump %1"))
        == "it has a draft. Enter goes to its pane"
    )
    assert in_words(CcmuxError("it waits", "read it with: ccmux show %1")) == "it waits"


def test_a_suspended_session_is_gone_to_with_enter():
    with pytest.raises(CcmuxError, match="run `fg`") as refusal:
        require_pane(Session(state=State.SUSPENDED, label="shop", panes=("%1",)))
    assert in_words(refusal.value) == "shop is suspended. Enter goes to its pane"
