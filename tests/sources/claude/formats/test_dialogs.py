"""Reading the real Claude Code's dialogs."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from ccmux.screen import InputBox, Screen
from ccmux.sources.claude.formats.dialogs import read_dialog
from ccmux.sources.claude.formats.screen import read_box
from tests.support.records import screen


@pytest.mark.parametrize(
    ("name", "kind", "yes", "no", "gist"),
    [
        ("create-file", "permission", "1", "3", "Create file: n.txt"),
        ("mcp-tool", "permission", "1", "3", 'ci — Deploy Tool: (MCP): gate: "deploy"'),
        ("queued-subagent", "permission", "1", "4", "Bash command · from the reviewer agent: touch b"),
        ("plan", "plan", "2", "\x1b", "Drop the index" + " and more" * 12),
        ("second-question", "question", None, None, "Which cache?"),
    ],
)
def test_what_is_asked_and_which_keys_mean_yes_and_no(name, kind, yes, no, gist):
    dialog = read_dialog(screen(name))
    assert (dialog.kind, dialog.yes, dialog.no, dialog.gist) == (kind, yes, no, gist)
    assert not dialog.obstacle and not dialog.is_cut and read_box(screen(name)) is None


def test_what_the_width_has_broken_is_joined():
    command = " && ".join(["touch one", *(f"sleep 0.0{n}" for n in range(1, 15)), "touch " + "x" * 90])
    dialog = read_dialog(screen("long-command"))
    assert (
        f"\n{command}\n" in dialog.text and f"touch {'x' * 90} * commands in /srv" in dialog.choices[1].text
    )
    assert f"1 {'word ' * 29}word\n" in read_dialog(screen("create-file")).text
    assert f"1 +{'other ' * 29}other\n" in read_dialog(screen("edit-file")).text
    assert "touch line58\ntouch line59\n" in read_dialog(screen("tall-command")).text


def test_who_asks_and_its_place_in_the_queue():
    dialog = read_dialog(screen("queued-subagent"))
    assert (dialog.asker, dialog.place) == ("reviewer", 2) and "2 of 2" not in dialog.text


@pytest.mark.parametrize(("name", "kind"), [("tall-command", "permission"), ("tall-plan", "plan")])
def test_a_dialog_too_tall_for_its_pane_says_so(name, kind):
    assert (read_dialog(screen(name)).kind, read_dialog(screen(name)).is_cut) == (kind, True)


@pytest.mark.parametrize(
    ("name", "cause"),
    [("draft", "draft"), ("amending", "focus"), ("free-text", "focus"), ("elicitation", "know")],
)
def test_where_a_key_would_go_astray(name, cause):
    assert cause in read_dialog(screen(name)).obstacle


def test_choices_that_need_more_than_a_key():
    def whole(name):
        return [choice.text for choice in read_dialog(screen(name)).choices if choice.is_whole_answer]

    assert (whole("second-question"), whole("ticks")) == (["Postgres", "SQLite"], [])
    assert whole("submit") == ["Submit answers", "Cancel"] and read_box(screen("draft")) == InputBox(False)


ROWS = st.sampled_from(
    ["❯ 1. No", "  2. Yes", "1. Yes", "─" * 78, "╌" * 78, "Ready to code?", "Ask · x", "", "│"]
)


@given(st.lists(ROWS | st.text(max_size=70).filter(str.isprintable), max_size=6))
def test_a_command_cannot_forge_choices_or_hide_itself(forged):
    real = screen("queued-subagent")
    at = real.rows.index(" touch b")
    rows = (*real.rows[: at + 1], *(f" {row}".rstrip() for row in forged), *real.rows[at + 1 :])
    dialog = read_dialog(replace(real, rows=rows, cursor=(real.cursor[0], real.cursor[1] + len(forged))))
    assert (dialog.kind, dialog.choices) == (
        "permission",
        read_dialog(real).choices,
    ) and "touch b" in dialog.text


@given(st.lists(ROWS | st.text(max_size=9), min_size=1, max_size=8), st.integers(0, 3), st.integers(0, 9))
def test_any_screen_can_be_read(rows, column, row):
    anything = Screen(rows=("─" * 80, *rows), width=80, cursor=(column, row))
    assert read_dialog(anything).obstacle or read_box(anything) is None
