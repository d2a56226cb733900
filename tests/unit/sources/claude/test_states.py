"""A session's state, where its files are not the whole story."""

import pytest

from ccmux.sources.claude.follow.conversation import Conversation
from ccmux.sources.claude.follow.reader import SessionReader
from tests.support.looks import look


def broken(*_):
    raise KeyError("a bug")


@pytest.mark.parametrize(
    ("owner", "status", "state"),
    [(Conversation, "busy", "working"), (Conversation, None, "unknown"), (SessionReader, "busy", "unknown")],
)
def test_an_exception_never_reads_as_idle(world, monkeypatch, owner, status, state):
    world.claude_outside(status=status).say()
    monkeypatch.setattr(owner, "_last_activity" if owner is SessionReader else "update", broken)
    assert [session.state for session in look()] == [state]
