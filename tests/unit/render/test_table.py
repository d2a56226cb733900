import pytest

from ccmux.model.session import Job, Kind
from ccmux.render.table import about, place, table
from tests.support.values import NOW, page, plain, session, theme, three_sessions

WHOLE = """
SESSION  STATE         FOR  WHERE  CONTEXT  TASKS  MODEL     ABOUT                  BRANCH  DOING
api      ◆ waiting      8s  %2        ~80%                                                  permission
docs     ✓ finished  2h05m  %3                                                              Shall I push?
webapp   ● working      3m  %1         62%    2/5  opus-4-5  Fix the checkout flow  main    🔧 Bash, Read
"""
AT_80 = """
SESSION  STATE         FOR  WHERE  CONTEXT  TASKS  DOING
api      ◆ waiting      8s  %2        ~80%         permission
docs     ✓ finished  2h05m  %3                     Shall I push?
webapp   ● working      3m  %1         62%    2/5  🤖 evaluator, reviewer 🔧 Ba…
"""
AT_40 = """
SESSION  STATE         FOR  CONTEXT
api      ◆ waiting      8s     ~80%
docs     ✓ finished  2h05m
webapp   ● working      3m      62%
"""


def test_with_no_width_it_has_every_column():
    assert page(table(three_sessions(agents=()), 0, None, NOW, theme())) == WHOLE


@pytest.mark.parametrize(("width", "expected"), [(80, AT_80), (40, AT_40)], ids=["80", "40"])
def test_columns_go_as_it_narrows(width, expected):
    assert page(table(three_sessions(), 0, width, NOW, theme())) == expected


@pytest.mark.parametrize(
    ("shown", "expected"),
    [
        (session(hidden=True), "webapp (hidden)  ○ idle  %1"),
        (session(state="working", prompt="Fix\nit"), "webapp   ● working  %1     Fix it"),
        (session(prompt="Fix it", reply="x" * 60 + "?"), "webapp   ○ idle  %1     …" + "x" * 46 + "?"),
        (session(state="failed", error="Overloaded"), "webapp   ✗ failed  %1     Overloaded"),
    ],
)
def test_a_row(shown, expected):
    assert plain(table([shown], 0, None, NOW, theme())[1]) == expected


def test_zombies_get_a_footer_even_with_no_rows():
    assert (
        page(table([], 2, None, NOW, theme()))
        == "\n2 zombies not listed: background jobs with no process and no state\n"
    )
    assert page(table([], 1, 12, NOW, theme())) == "\n1 zombie no…\n"
    assert table([], 0, None, NOW, theme()) == []


@pytest.mark.parametrize(
    ("shown", "expected"),
    [
        (session(job=Job("24ce", "working")), "%1 job 24ce"),
        (session(pane=None, job=Job("24ce", "done")), "job 24ce"),
        (session(pane=None, pid=41), "pid 41"),
        (session(pane=None, kind=Kind.RECENT), "recent"),
    ],
)
def test_place(shown, expected):
    assert place(shown) == expected


def test_a_given_name_moves_the_label_to_about():
    assert [about(session(name="checkout", is_named=named)) for named in (False, True)] == [
        "checkout",
        "webapp",
    ]
