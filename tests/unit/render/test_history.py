import pytest

from ccmux.render.history import history_table
from tests.support.values import NOW, busy, page, plain, session, theme

PAST = session(
    "api", "ended", id="1f0c2a77-aaaa", name="Refunds", branch="pay", active=NOW - 90_000, prompt="Add it"
)
FOUND = [(PAST, None), (busy(id="9b3e55d0-bbbb", prompt="Go"), "Where is the quokka?")]
WHOLE = """
ID           AGE  PROJECT  NAME                   BRANCH  WORDS
1f0c2a77      1d  api      Refunds                pay     Add it
9b3e55d0  ● open  webapp   Fix the checkout flow  main    Where is the quokka?
"""
NARROW = """
ID           AGE  PROJECT  WORDS
1f0c2a77      1d  api      Add it
9b3e55d0  ● open  webapp   Where is the quokka?
"""


@pytest.mark.parametrize(("width", "expected"), [(None, WHOLE), (50, NARROW)], ids=["whole", "narrow"])
def test_each_has_the_sentence_found_or_else_its_prompt(width, expected):
    assert page(history_table(FOUND, width, NOW, theme())) == expected


def test_an_id_that_begins_with_its_time_is_longer_even_when_it_is_alone():
    found = [(session(id="01a2c3a0-ed9e-7873-a652-d3cb939ee08f"), None)]
    assert plain(history_table(found, None, NOW, theme())[1]).split()[0] == "01a2c3a0-ed9e-7873"


def test_nothing_found_has_no_heading():
    assert history_table([], 80, NOW, theme()) == []
