from ccmux.engine.attention import Attention, with_unseen
from ccmux.model.session import Session, State
from ccmux.sources.base import Report

STARTED = 100


def step(state, event_at=None, *, recurring=False, in_view=False):
    return Session(
        key="k", pane="%1", panes=("%1",), state=State(state), event_at=event_at, is_recurring=recurring
    ), in_view


def play(*steps):
    """The events of all steps, and whether the session is unseen at the end."""
    attention, events = Attention(STARTED, ()), []
    for session, in_view in steps:
        notifications = attention.observe(Report(sessions=(session,)), frozenset(["%1"] * in_view))
        events += [notification.event for notification in notifications]
    return events, with_unseen([session], attention.unseen_panes)[0].unseen


WORKING = step("working")


def test_each_event_is_told_once_and_an_end_stays_unseen():
    asking, answered = step("waiting", 101), step("idle", 102)
    assert play(WORKING, asking, step("suspended"), asking, answered, answered) == (
        ["waiting", "finished"],
        True,
    )


def test_a_change_of_state_alone_is_nothing_but_its_record_may_come_late():
    assert play(WORKING, step("idle"), WORKING, step("unknown")) == ([], False)
    assert play(WORKING, step("idle"), step("idle", 101)) == (["finished"], True)


def test_new_work_clears_the_mark():
    assert play(WORKING, step("failed", 101), WORKING) == (["failed"], False)


def test_nothing_is_told_of_the_pane_in_view_or_of_what_was_already_so():
    assert play(WORKING, step("idle", 101, in_view=True), step("idle", 101)) == ([], False)
    assert play(step("waiting", STARTED - 1)) == ([], False)


def test_recurring_turns_give_one_finish_until_the_pane_is_seen():
    def tick(moment, **how):
        return WORKING, step("idle", moment, recurring=True, **how)

    assert play(*tick(101), *tick(102), *tick(103)) == (["finished"], True)
    assert play(*tick(101), *tick(102, in_view=True), *tick(103))[0] == ["finished"] * 2
    assert play(*tick(101), WORKING, step("idle", 102))[0] == ["finished"] * 2
    others = (step("waiting", 102, recurring=True), step("waiting", 103), step("failed", 104, recurring=True))
    assert play(*tick(101), *others)[0] == ["finished", "waiting", "waiting", "failed"]


def test_a_pane_that_is_marked_unread_while_in_view_stays_so_until_it_comes_into_view_again():
    attention, report = Attention(STARTED, ()), Report(sessions=(step("idle")[0],))
    attention.mark("%1", True)
    seen = []
    for in_view in (["%1"], [], ["%1"]):
        attention.observe(report, frozenset(in_view))
        seen.append(bool(attention.unseen_panes))
    assert seen == [True, True, False]
