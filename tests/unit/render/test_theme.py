import pytest

from ccmux.model.session import Mark, Tool
from ccmux.render.theme import tool_name, tool_names
from tests.support.values import NOW, context, session, theme


def test_each_mark_has_its_glyph_and_colour():
    assert {mark.value: theme().mark(mark) for mark in Mark} == {
        "waiting": ("◆", "colour208"),
        "failed": ("✗", "colour197"),
        "finished": ("✓", "colour35"),
        "working": ("●", "colour33"),
        "idle": ("○", "colour244"),
    }


def test_an_option_outranks_the_theme():
    own = theme(theme="ascii", glyph_waiting="?", color_waiting="red")
    assert "".join(own.mark(mark).text for mark in Mark) == "?x+*o"
    assert own.mark(Mark.WAITING, "2") == ("?2", "red")


def test_names_are_sorted_counted_and_never_empty():
    assert theme().listed(["reviewer", "evaluator", "reviewer", "\x1b"]) == "?, evaluator, reviewer×2"


@pytest.mark.parametrize(
    ("percent", "colour"), [(49, None), (50, "colour172"), (74, "colour172"), (75, "colour197")]
)
def test_the_context_changes_colour_at_its_thresholds(percent, colour):
    assert theme().context(context(percent)) == (f"{percent}%", colour)


def test_an_estimate_says_so():
    assert theme().context(context(7, estimated=True)).text == "~7%"


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({}, None),
        ({"retries": 3, "error": "Overloaded"}, ("retry 3", "colour172")),
        ({"error": "Overloaded"}, ("Overloaded", "colour197")),
        ({"error": "429", "is_at_limit": True, "resumes": NOW + 3600}, ("limit, resumes 15:13", "colour197")),
        ({"resumes": NOW + 20 * 3600}, ("resumes Tue 10:13", "colour244")),
        ({"resumes": NOW + 6 * 86400}, ("resumes 27 Sep 14:13", "colour244")),
    ],
)
def test_why_it_is_not_getting_on(fields, expected):
    assert theme().delay(session(**fields), NOW) == expected


@pytest.mark.parametrize(
    ("name", "shown"),
    [("mcp__github__get_issue", "github:get_issue"), ("mcp__a__b__c", "a:b__c"), ("a__b", "a__b")],
)
def test_an_mcp_tool_is_named_by_its_server(name, shown):
    assert tool_name(name) == shown


def test_a_session_may_keep_its_tools_full_names():
    tools = (Tool("mcp__db__query"),)
    assert tool_names(session(tools=tools)) == ["db:query"]
    assert tool_names(session(tools=tools, shortens_tools=False)) == ["mcp__db__query"]
