"""The commands by which the Publisher brings tmux in line with a Picture."""

import pytest

from ccmux.surfaces import panes
from ccmux.surfaces.picture import Picture
from ccmux.surfaces.publisher import Publisher
from ccmux.tmux.commands import script
from tests.support.values import client, snapshot, theme, view

OURS = view(is_adopted=True, shows_ours=True, has_badge=True)
RETITLE = ["set-environment -gh CCMUX_T1 working", "select-pane -t '%1' -T '#{CCMUX_T1}'"]


def picture(**changes):
    usual = {"titles": {"%1": "idle"}, "labels": {"%1": "web"}, "status_line": {"ccmux_status": "0"}}
    return Picture(windows={"@1"}, **usual | changes)


def publisher(seen, variables=(), *, borders=True):
    return Publisher(seen, theme(), ["claude"], variables, borders=borders)


def after_the_first(then, seen=None, agent_panes=("%1",)):
    """The commands for a second picture."""
    seen = seen or snapshot(OURS)
    same = publisher(seen)
    same.commands(picture(), seen, ["%1"])
    return same.commands(then, seen, agent_panes)


def lines(commands):
    return [script(command) for command in commands]


@pytest.mark.parametrize("borders", [True, False])
def test_a_new_pane_is_adopted_and_its_own_title_kept_before_ours_is_written(borders):
    seen = snapshot(view())
    assert publisher(seen, borders=borders).commands(picture(), seen, ["%1"]) == [
        ("set-environment", "-gh", "CCMUX_L1", "web"),
        ("set-environment", "-gh", "ccmux_status", "0"),
        *panes.adopt_pane("%1"),
        *panes.keep_own_title("%1"),
        ("set-environment", "-gh", "CCMUX_T1", "idle"),
        ("select-pane", "-t", "%1", "-T", "#{CCMUX_T1}"),
        *panes.adopt_window("@1"),
        *([panes.show_border("@1")] if borders else []),
    ]


def test_the_same_picture_costs_nothing():
    assert after_the_first(picture(), snapshot(OURS, clients=[client()])) == []


def test_a_new_title_sets_no_option_and_needs_no_redraw():
    changed = picture(titles={"%1": "working"}, labels={"%1": "api"}, status_line={"ccmux_status": "1"})
    assert lines(after_the_first(changed, snapshot(OURS, clients=[client()]))) == [
        "set-environment -gh CCMUX_L1 api",
        "set-environment -gh ccmux_status 1",
        *RETITLE,
    ]


@pytest.mark.parametrize(
    ("change", "clients", "redrawn"),
    [
        ({"labels": {"%1": "api"}}, [client(), client()], "%1"),
        ({"labels": {"%1": "api"}}, [client("%2", "@2")], None),
        ({"status_line": {"ccmux_status": "1"}}, [client("%2", "@2")], "%2"),
        ({"status_line": {"ccmux_status": "1"}}, [client(is_control=True)], None),
    ],
)
def test_only_a_client_that_shows_the_change_is_redrawn_and_only_once(change, clients, redrawn):
    _variable, *rest = after_the_first(picture(**change), snapshot(OURS, view("%2", "@2"), clients=clients))
    assert rest == (panes.redraw(redrawn) if redrawn else [])


def test_when_the_agent_has_gone_its_pane_and_window_are_given_back():
    assert after_the_first(Picture(status_line={"ccmux_status": "0"}), agent_panes=()) == [
        ("set-environment", "-ghu", "CCMUX_L1"),
        *panes.release_pane("%1"),
        *panes.release_window("@1"),
    ]


def test_an_agent_with_nothing_to_show_gives_back_only_its_title():
    assert after_the_first(picture(titles={})) == panes.release_title("%1")


def test_the_unseen_mark_is_set_and_cleared():
    seen = snapshot(OURS)
    same = publisher(seen)
    same.commands(picture(), seen, ["%1"])
    assert lines(same.commands(picture(unseen={"%1"}), seen, ["%1"])) == [
        "set-option -pqt '%1' @ccmux_unseen 1"
    ]
    assert lines(same.commands(picture(), seen, ["%1"])) == ["set-option -pqut '%1' @ccmux_unseen"]


def test_a_title_that_tmux_has_lost_is_written_again():
    same = publisher(snapshot(OURS))
    same.commands(picture(titles={"%1": "working"}), snapshot(OURS), ["%1"])
    again = same.commands(picture(titles={"%1": "working"}), snapshot(view(is_adopted=True)), ["%1"])
    assert lines(again) == [*lines(panes.keep_own_title("%1")), *RETITLE]


def test_what_a_killed_monitor_left_is_cleared_away():
    seen = snapshot(OURS)
    commands = publisher(seen, ["CCMUX_L7"]).commands(Picture(), seen, [])
    left = [("set-environment", "-ghu", name) for name in ("CCMUX_L7", "CCMUX_W1")]
    left += [*panes.release_pane("%1"), *panes.release_window("@1")]
    assert [command for command in left if command not in commands] == []


def test_a_kept_request_is_dropped_once_when_its_pane_stops_asking():
    seen = snapshot(view(has_kept_request=True))
    same = publisher(seen)
    steps = [lines(same.commands(Picture(asking=asking), seen, [])) for asking in ({"%1"}, set(), set())]
    assert steps == [[], ["set-option -pqu -t '%1' @ccmux_request"], []]
