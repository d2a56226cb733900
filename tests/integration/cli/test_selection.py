"""Which session a word means."""

import pytest

from ccmux.actions.selecting import select
from ccmux.errors import CcmuxError
from ccmux.model.session import Session


def named(name, **more):
    return Session(name=name, is_named=True, **more)


SESSIONS = [
    named("docs", key="a", label="api", id="db12-a", panes=("%1",)),
    named("api", key="b", label="web"),
    named("%1", key="c", label="odd"),
    Session(key="d", label="shop", name="web"),
    named("docs", key="e", label="devbox:site", host="devbox"),
    named("twin", key="f", label="one"),
    Session(key="g", label="twin"),
]


@pytest.mark.parametrize(
    ("word", "key"),
    [("api", "b"), ("docs", "a"), ("%1", "a"), ("devbox:docs", "e"), ("db12", "a"), ("odd", "c")],
)
@pytest.mark.parametrize("acts", [True, False])
def test_the_name_that_lists_show_wins(word, key, acts):
    assert select(SESSIONS, word, acts=acts).key == key


@pytest.mark.parametrize(("word", "key", "cause"), [("web", "b", "several"), ("db", "a", "no session")])
def test_a_command_that_acts_does_not_guess(word, key, cause):
    assert select(SESSIONS, word).key == key
    with pytest.raises(CcmuxError, match=cause):
        select(SESSIONS, word, acts=True)


def test_two_that_are_shown_alike_are_ambiguous():
    with pytest.raises(CcmuxError, match="several sessions: twin, twin"):
        select(SESSIONS, "twin")


def test_the_name_of_a_session_that_has_ended_does_not_pass_to_anothers_label(tmux):
    docs, api = tmux.claude("api"), tmux.claude("web")
    for claude, name in ((docs, "docs"), (api, "api")):
        claude.prompt()
        claude.record("custom-title", customTitle=name)
    api.record("cost-state")
    api.kill()
    assert "has ended; did you mean docs" in tmux.ccmux("send", "api", "Go", check=False).stderr
