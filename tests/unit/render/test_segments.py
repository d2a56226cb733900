import pytest

from ccmux.config import Settings
from ccmux.model.session import Kind
from ccmux.render.segments import counts, in_segment, leaves_at, segment_entry
from ccmux.text import Span
from tests.support.values import NOW, busy, context, plain, session, theme


def listed(sessions, **settings):
    return [one.label for one in in_segment(sessions, NOW, Settings(**settings))]


def test_counts_put_the_most_urgent_first_and_leave_out_the_idle():
    sessions = [
        busy(),
        busy(),
        session(),
        session(unseen=True),
        session(state="failed"),
        session(state="waiting"),
    ]
    assert plain(counts(sessions, theme())) == "◆1 ✗1 ✓1 ●2 🤖4"
    assert counts([session()], theme()) == []


def test_jobs_and_hosts_count_but_not_another_terminals_session():
    where = ({}, {"kind": Kind.BACKGROUND}, {"host": "devbox"})
    sessions = [session(state="working", pane=None, **fields) for fields in where]
    assert counts(sessions, theme()) == [Span("●2", "colour33")]


def test_whoever_has_waited_longest_is_first_and_then_the_latest():
    sessions = [
        session("earlier", active=NOW - 20),
        session("failed", "failed", unseen=True, since=NOW - 900),
        session("latest", active=NOW - 1),
        session("asks", "waiting", since=NOW - 5),
        session("asked", "waiting", since=NOW - 50),
    ]
    assert listed(sessions) == ["asked", "asks", "failed", "latest", "earlier"]
    assert listed(sessions, max_sessions=2) == ["asked", "asks"]


def test_the_hidden_the_ended_and_the_long_idle_are_left_out():
    sessions = [
        session("hidden", "waiting", hidden=True),
        session("ended", "ended"),
        session("old", active=NOW - 180),
        session("slow", "working", active=NOW - 900),
    ]
    assert listed(sessions) == ["slow"]
    assert listed(sessions, idle_timeout=0) == ["old", "slow"]
    assert [leaves_at(one, Settings()) for one in sessions[2:]] == [NOW, None]


@pytest.mark.parametrize(
    ("shown", "expected"),
    [
        (session(), [("webapp", None)]),
        (session("x" * 30), [("x" * 23 + "…", None)]),
        (session(context=context(80)), [("webapp 80%", "colour197")]),
        (
            session(state="waiting", context=context(60)),
            [("◆ webapp", "colour208"), (" ", None), ("60%", "colour172")],
        ),
    ],
)
def test_an_entry(shown, expected):
    assert segment_entry(shown, theme()) == expected
