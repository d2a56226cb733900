import pytest

from ccmux.model.session import Tool
from ccmux.render.fleet import Row, RowPainter, matches, tree
from tests.support.values import NOW, page, session, theme, three_sessions

ADDRESSES = {"%1": "shop:1", "%2": "shop:2.1", "%3": "blog:0"}
WIDE = """
STATE           FOR  SESSION  ABOUT                  PANE      CONTEXT     TASKS  BRANCH  MODEL
✓ finished    2h05m  docs                            blog:0
● working        3m  webapp   Fix the checkout flow  shop:1    ■■■□□  62%    2/5  main    opus-4-5
  └ 🔧 Read  2s  src/cart.py
  └ reviewer  Review the diff  30s
    └ evaluator  Run the tests  20s  8%  🔧 Bash pytest
◆ permission     8s  api                             shop:2.1  ■■■■□ ~80%
"""
NARROW_ASCII = """
STATE         SESSION  ABOUT
+ finished    docs
* working     webapp   Fix the checkout flow
  ` > Read  2s  src/cart.py
  ` reviewer  Review the diff  30s
    ` evaluator  Run the...  20s  8%  > B...
! permission  api
"""
DELAYED = """
STATE        FOR  SESSION  ABOUT     PANE    AGENT
◆ plan            api      (hidden)  -       codex
● working         webapp             shop:1  claude
  └ retry 2
  └ background 🔧 Bash  5m  /usr/bin/make serve
"""


def drawn(sessions, width, **settings):
    painter = RowPainter(sessions, width, theme(**settings), ADDRESSES)
    rows = [row for one in sessions for row in (Row(one), *tree(one))]
    return page([painter.heading(), *(painter.line(row, NOW) for row in rows)])


def test_each_session_has_the_tree_of_what_it_does():
    assert drawn(three_sessions(), 100) == WIDE


def test_the_state_the_name_and_the_topic_are_the_last_to_go():
    assert drawn(three_sessions(), 44, theme="ascii") == NARROW_ASCII


def test_a_delay_and_a_background_command_get_rows_and_a_plan_is_called_a_plan():
    server = Tool("Bash", summary="/usr/bin/make serve", started=NOW - 300)
    hidden = session("api", "waiting", None, hidden=True, reason="permission", is_plan=True, program="codex")
    assert drawn([hidden, session(state="working", retries=2, background=(server,))], 80) == DELAYED


@pytest.mark.parametrize(
    ("query", "labels"),
    [
        ("CHECKOUT opus", ["webapp"]),
        ("evalu", ["webapp"]),
        ("finished", ["docs"]),
        ("%2", ["api"]),
        ("api docs", []),
        ("claude shop:2 permission 80%", ["api"]),
        ("main 2/5 cart.py the diff", ["webapp"]),
    ],
)
def test_every_word_of_a_query_must_occur(query, labels):
    assert [one.label for one in three_sessions() if matches(one, query, ADDRESSES)] == labels
