from ccmux.engine.attention import Attention, with_unseen
from ccmux.model import Session, State
from ccmux.sources.base import Report

STARTED = 100


def play(*steps, in_view=()):
    """The events of each step, and whether the session is unseen at the end."""
    attention, events = Attention(STARTED, ()), []
    for step in steps:
        fields = {"key": "k", "pane": "%1", "panes": ("%1",), "since": STARTED + 1}
        session = Session(**fields | (step if isinstance(step, dict) else {"state": State(step)}))
        occasions = attention.observe(Report(sessions=(session,)), frozenset(in_view))
        events += [occasion.event for occasion in occasions]
    return events, with_unseen([session], attention.unseen_panes)[0].unseen


def test_each_change_is_told_once_and_an_end_stays_unseen():
    assert play("working", "waiting", "waiting", "working", "idle", "idle") == (["waiting", "finished"], True)


def test_new_work_clears_the_mark():
    assert play("working", "failed", "working") == (["failed"], False)


def test_nothing_is_told_of_the_pane_in_view_or_of_what_was_already_so():
    assert play("working", "waiting", "idle", in_view=["%1"]) == ([], False)
    assert play({"state": State.WAITING, "since": STARTED - 1}) == ([], False)
