"""What the Painter wants tmux to show."""

import re

import pytest

from ccmux.model.session import Limit, Tool
from ccmux.surfaces.picture import Painter
from ccmux.surfaces.room import Layout
from tests.support.values import NOW, client, session, snapshot, theme, view

THREE_PANES = snapshot(view("%1", is_active=False), view("%2", index=1), view("%3", "@2"), clients=[client()])
SESSIONS = (
    session("api", "waiting", "%1", reason="permission"),
    session("web", "working", "%2", active=NOW - 1),
    session("docs", "idle", "%3", unseen=True, active=NOW - 2),
)


def painter(layout=None, *, clicks=False, **settings):
    return Painter(theme(**settings), layout or Layout(), clicks=clicks)


def paint(by, sessions=SESSIONS, seen=THREE_PANES, now=NOW):
    return by.paint(sessions, {}, {}, seen, now)


def unstyled(texts):
    return {key: re.sub(r"#\[.*?]", "", text) for key, text in texts.items()}


def test_each_pane_has_a_title_and_a_label():
    picture = paint(painter())
    assert picture.titles == {"%1": "◆ claude [0] · permission", "%2": "● claude [1]", "%3": "✓ claude [0]"}
    assert unstyled(picture.labels) == {"%1": "◆ api · permission", "%2": "● web", "%3": "✓ docs"}
    assert (picture.asking, picture.unseen, picture.windows) == ({"%1"}, {"%3"}, {"@1", "@2"})


def test_a_window_has_its_most_urgent_badge_after_the_name_of_the_session_that_it_is_of():
    picture = paint(painter())
    assert picture.tabs == {"@1": "web+api", "@2": "docs"}
    assert paint(painter(badge=False)).tabs["@1"] == "web"
    assert unstyled(picture.status_line) == {
        "ccmux_limits": "",
        "CCMUX_B1": "◆",
        "CCMUX_B2": "✓",
        "ccmux_status": "◆1 ✓1 ●1",
        "ccmux_sessions": "◆ api  web  docs",
        "CCMUX_FITTED": "◆1 ✓1 ●1  ◆ api  web  docs",
        "CCMUX_CROWDED": "",
    }


def test_surfaces_that_are_off_stay_empty():
    picture = paint(painter(title=False, badge=False, tabs=False, status=False, sessions=False))
    assert (picture.titles, picture.tabs, set(picture.status_line.values())) == ({}, {}, {""})


@pytest.mark.parametrize("shown", [session(state="suspended"), session(state="ended"), session(pane="%9")])
def test_no_pane_is_drawn_for_one_that_is_away_or_elsewhere(shown):
    picture = paint(painter(), [shown])
    assert (picture.titles, picture.labels, picture.windows) == ({}, {}, set())


@pytest.mark.parametrize(
    ("room", "yielding", "listed", "crowded"),
    [
        (29, 0, "◆ api  web  docs", ""),
        (28, 0, "◆ api  web", ""),
        (18, 40, "◆ api", ""),
        (17, 0, "", ""),
        (17, 40, "◆ api", "1"),
    ],
)
def test_sessions_take_the_room_there_is_and_more_only_for_who_needs_you(room, yielding, listed, crowded):
    layout = Layout(most=room, yielding=yielding, is_beside_tabs=True)
    line = unstyled(paint(painter(layout)).status_line)
    assert (line["ccmux_sessions"], line["CCMUX_CROWDED"]) == (listed, crowded)


def test_a_session_with_a_pane_can_be_clicked():
    line = paint(painter(clicks=True), [session("web", pane="%2"), session("job", pane=None)]).status_line
    assert line["ccmux_sessions"] == "#[range=user|ccmux2]web#[norange]  job"


def test_it_expires_when_an_age_changes_or_a_session_leaves():
    calling = session(state="working", tools=(Tool("Bash", started=NOW - 50),))
    assert paint(painter(), [calling]).expires_at == NOW + 10
    assert paint(painter(), [session()]).expires_at == NOW + 180
    assert paint(painter(), [session(state="working")]).expires_at is None


def test_what_it_remembers_gives_way_to_time_to_the_pane_and_to_the_session():
    same, calling = painter(), session(state="working", tools=(Tool("Bash", started=NOW - 50),))

    def label(shown, width, now):
        return unstyled(paint(same, [shown], snapshot(view(width=width)), now).labels)["%1"]

    assert label(calling, 80, NOW) == "● webapp 🔧 Bash"
    assert label(calling, 80, NOW + 11) == "● webapp 🔧 Bash 1m"
    assert label(calling, 16, NOW + 11) == "● webapp"
    assert label(session(), 16, NOW + 11) == "○ webapp"


def test_exits_and_labels_are_kept_in_tmux_as_they_change():
    same = painter()
    for exits, labels, expected in (({"a": 5.0}, {"k": "my app"}, ("a@5", "k my%20app")), ({}, {}, ("", ""))):
        undrawn = same.paint([], exits, labels, THREE_PANES, NOW).undrawn
        assert (undrawn["CCMUX_DEPARTURES"], undrawn["CCMUX_LABELS"]) == expected


def test_the_highest_limits_are_shown_where_not_all_fit():
    limits = (Limit(300, 75, NOW + 60), Limit(10080, 96, NOW + 60))
    line = unstyled(
        paint(painter(Layout(most=25, is_beside_tabs=True)), [session(limits=limits)]).status_line
    )
    assert re.findall(r"\d+%", line["CCMUX_FITTED"]) == ["96%"]
    assert re.findall(r"\d+%", line["ccmux_limits"]) == ["96%", "75%"]
