import pytest

from ccmux.model.session import Tool
from ccmux.render.fleet import RowPainter, ordered, rows
from tests.support.values import NOW, busy, page, session, theme, three_sessions

WIDE = """
STATE           FOR  SESSION  ABOUT                  PANE  MODEL     CONTEXT     TASKS
◆ permission     8s  api                             %2              ■■■■□ ~80%
✓ finished    2h05m  docs                            %3
● working        3m  webapp   Fix the checkout flow  %1    opus-4-5  ■■■□□  62%    2/5
  └ 🔧 Read  2s  src/cart.py
  └ reviewer  Review the diff  30s
    └ evaluator  Run the tests  20s  8%  🔧 Bash pytest
"""
NARROW_ASCII = """
STATE           FOR  SESSION  CONTEXT
! permission     8s  api      ####. ~80%
+ finished    2h05m  docs
* working        3m  webapp   ###..  62%
  ` > Read  2s  src/cart.py
  ` reviewer  Review the diff  30s
    ` evaluator  Run the...  20s  8%  > B...
"""
DELAYED = """
STATE        FOR  SESSION  ABOUT     PANE
● working         webapp             %1
  └ retry 2
  └ background 🔧 Bash  5m  /usr/bin/make serve
◆ waiting         api      (hidden)  -
"""


def drawn(sessions, width, **settings):
    painter = RowPainter(sessions, width, theme(**settings))
    return page([painter.heading(), *(painter.line(row, NOW) for row in rows(ordered(sessions, ""), ()))])


def test_each_session_has_the_tree_of_what_it_does():
    assert drawn(three_sessions(), 100) == WIDE


def test_narrow_and_in_ascii():
    assert drawn(three_sessions(), 44, theme="ascii") == NARROW_ASCII


def test_a_delay_and_a_background_command_get_rows_and_a_hidden_session_comes_last_with_none():
    server = Tool("Bash", summary="/usr/bin/make serve", started=NOW - 300)
    hidden = session("api", "waiting", None, hidden=True, tools=(server,))
    assert drawn([hidden, session(state="working", retries=2, background=(server,))], 80) == DELAYED


def test_a_folded_session_has_one_row():
    assert [row.depth for row in rows([busy(), busy(key="other")], {"webapp"})] == [0, 0, 1, 1, 2]


@pytest.mark.parametrize(
    ("query", "labels"),
    [
        ("CHECKOUT opus", ["webapp"]),
        ("evalu", ["webapp"]),
        ("finished", ["docs"]),
        ("%2", ["api"]),
        ("api docs", []),
    ],
)
def test_every_word_of_a_query_must_occur(query, labels):
    assert [one.label for one in ordered(three_sessions(), query)] == labels
