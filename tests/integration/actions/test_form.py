"""The keys of a form, when the guard stops one."""

from types import SimpleNamespace

import pytest
from msgspec.structs import replace

from ccmux.actions.form import Form
from ccmux.errors import CcmuxError
from ccmux.model.answer import Answer
from ccmux.model.screen import Dialog, DialogKind, Screen
from ccmux.model.session import Session

ASKED = Dialog(kind=DialogKind.QUESTION, text="Which one?")
WRITTEN_IN = replace(ASKED, obstacle="its text field holds something")


def answer(presses, before, after):
    """The first key is stopped, and `after` is the dialog from then on."""

    def press(keys, screen, _):
        assert screen.rows == (f"spinner {len(presses)}",)
        presses.append(keys)
        return len(presses) > 1

    reader = SimpleNamespace(
        steady_screen=lambda: Screen(rows=(f"spinner {len(presses)}",), width=80),
        read=lambda _: after if presses else before,
    )
    Form(Session(), reader, SimpleNamespace(press=press), (before, before)).hand_in(Answer(key="2"), None)


def test_a_key_is_tried_again_if_the_dialog_is_as_it_was():
    answer(presses := [], ASKED, ASKED)
    assert presses == ["2", "2"]


@pytest.mark.parametrize(
    ("before", "after"), [(ASKED, None), (ASKED, replace(ASKED, focus="3")), (WRITTEN_IN, WRITTEN_IN)]
)
def test_but_not_if_it_may_have_changed(before, after):
    with pytest.raises(CcmuxError, match="has changed"):
        answer(presses := [], before, after)
    assert presses == ["2"]
