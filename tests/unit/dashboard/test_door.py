"""What the dashboard says while the user leaves it with a text unsent."""

from types import SimpleNamespace

import pytest

from ccmux.dashboard.desk import Desk
from ccmux.dashboard.door import Door
from ccmux.dashboard.writing import Draft
from ccmux.model.session import Session


@pytest.fixture
def desk():
    return Desk(None, SimpleNamespace(notice=None), None)


@pytest.fixture
def warned(desk):
    writer = SimpleNamespace(drafts={"a": Draft(Session(label="shop"), "Go on")})
    door = Door(desk, writer, lambda _: pytest.fail("it has closed"))
    door.quit()
    assert "Press that key again" in desk.board.notice.text
    return door


def test_another_key_takes_the_warning_back(desk, warned):
    warned.stay()
    assert desk.board.notice is None
    warned.quit()
    assert "Press that key again" in desk.board.notice.text


def test_but_not_a_failure_that_has_come_since(desk, warned):
    desk.warn("The request has changed")
    warned.stay()
    assert desk.board.notice.text == "The request has changed"


def test_a_failure_of_what_it_waited_for_stays_in_sight(desk, warned):
    desk.pending = 1
    warned.quit()
    desk.pending = 0
    desk.warn("The request has changed")
    warned.go_on()
    assert desk.board.notice.text == "The request has changed"
