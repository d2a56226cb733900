"""Reading the real Claude Code's dialogs."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from ccmux.model.screen import OpenCall, Screen, Shortfall
from ccmux.model.session import Session
from ccmux.sources.claude.formats.dialogs import read_dialog
from ccmux.sources.claude.formats.screen import read_box, read_mode
from tests.support.records import screen


@pytest.mark.parametrize(
    ("name", "kind", "yes", "no", "gist"),
    [
        ("create-file", "permission", "1", "3", "Create file: n.txt"),
        ("mcp-tool", "permission", "1", "3", 'ci — Deploy Tool: (MCP): gate: "deploy"'),
        ("queued-subagent", "permission", "1", "4", "Bash command · from the reviewer agent: touch b"),
        ("plan", "plan", "2", "\x1b", "Drop the index" + " and more" * 12),
        ("second-question", "question", None, "\x1b", "Which cache?"),
    ],
)
def test_what_is_asked_and_which_keys_mean_yes_and_no(name, kind, yes, no, gist):
    dialog = read_dialog(screen(name))
    assert (dialog.kind, dialog.yes, dialog.no, dialog.gist) == (kind, yes, no, gist)
    assert not dialog.obstacle and not dialog.withheld and read_box(screen(name), Session()) is None


def call(name, asker=None, **given):
    return OpenCall(id="1", name=name, input=given, asker=asker)


@pytest.mark.parametrize("name", ["long-command", "full-row", "create-file", "edit-file"])
def test_rows_that_may_be_wrapped_are_not_joined_by_guessing(name):
    assert read_dialog(screen(name)).shortfall == Shortfall(is_narrow=True)


COMMENTED = "touch notes # this only makes an empty file, and never does anything such as\nrmdir build"
WORDS = "word " * 29 + "word"


@pytest.mark.parametrize(
    ("name", "on_disk", "text"),
    [
        ("full-row", call("Bash", command=COMMENTED), COMMENTED),
        ("full-row", call("Bash", command=COMMENTED.replace("\n", "\t")), "such as\trmdir"),
        ("create-file", call("Write", file_path="/srv/n.txt", content=WORDS), f"\n1 {WORDS}\n"),
        ("withheld-file", call("Write", file_path="/srv/f.txt", content="y" * 4500), "y" * 4500),
        ("withheld-command", call("Bash", command="y" * 4500, description="Run a command"), "y" * 4500),
        (
            "replace-all",
            call(
                "Edit", file_path="/srv/f.txt", old_string="old one", new_string="new one", replace_all=True
            ),
            "At every place in the file:\n-old one\n+new one\n",
        ),
        ("tall-plan", call("plan", text="1. **step**\n" * 40), "1. **step**\n" * 40),
    ],
    ids=lambda value: value[:16] if isinstance(value, str) else "",
)
def test_the_disk_has_what_the_screen_lacks(name, on_disk, text):
    dialog = read_dialog(screen(name), [on_disk])
    assert read_dialog(screen(name)).cut and not dialog.cut and text in dialog.text


@pytest.mark.parametrize(
    ("name", "calls"),
    [
        ("full-row", [call("Bash", command="rm -rf x; " + COMMENTED)]),
        ("full-row", [call("Bash", "reviewer", command=COMMENTED)]),
        ("full-row", [call("Bash", command=COMMENTED), call("Bash", command=COMMENTED.replace("\n", " "))]),
        ("create-file", [call("Write", file_path="/srv/an.txt", content=WORDS)]),
        ("create-file", [call("Write", file_path="/srv/n.txt", content="other")]),
        ("full-row", [call("Bash", command=COMMENTED.replace("touch notes", "touchnotes"))]),
        ("replace-all", [call("Edit", file_path="/srv/f.txt", old_string="old one\n", new_string="other\n")]),
        ("withheld-command", [call("Bash", command="git status", description="Run a command")]),
        ("tall-plan", [call("plan", text="Another plan")]),
    ],
)
def test_a_call_that_may_be_another_does_not_count(name, calls):
    assert replace(read_dialog(screen(name), calls), lookalikes=()) == read_dialog(screen(name))


def test_the_mark_of_a_scrolled_plan_is_found_after_wide_letters():
    real = screen("tall-plan")
    rows = tuple(row.replace("14. step" + " " * 12, "14. 日本語日本語日本") for row in real.rows)
    assert rows != real.rows and read_dialog(replace(real, rows=rows)).cut


def test_an_edit_keeps_the_lines_around_it():
    on_disk = call("Edit", file_path="/srv/f.txt", old_string="old", new_string="new", replace_all=True)
    assert "3  bottom" in read_dialog(screen("replace-all"), [on_disk]).text


@given(st.sampled_from(["full-row", "replace-all", "tall-plan", "diff-panel"]), st.sets(st.integers(0, 29)))
def test_a_frame_that_is_half_drawn_can_be_read(name, missing):
    real, calls = (
        screen(name),
        [call("Bash", command="x"), call("Edit"), call("mcp__a__b"), call("plan", text="x")],
    )
    rows = tuple("" if number in missing else row for number, row in enumerate(real.rows))
    assert isinstance(read_dialog(replace(real, rows=rows), calls).text, str)


def test_the_diff_panel_is_no_part_of_it():
    dialog = read_dialog(screen("diff-panel"))
    assert dialog.text == "Bash command\nRun a command\ntouch one │ 日本語\nDo you want to proceed?"
    assert (dialog.yes, dialog.cut, dialog.obstacle) == ("1", None, None)


@pytest.mark.parametrize(
    ("name", "is_empty"), [("plain-placeholder", True), ("draft-at-start", False), ("scrolled-box", False)]
)
def test_the_box_without_colours(name, is_empty):
    assert read_box(screen(name), Session()).is_empty == is_empty


@pytest.mark.parametrize(
    ("footer", "mode"),
    [
        ("  ⏸ manual mode on · ? for shortcuts · ← for agents", "default"),
        ("  ? for shortcuts", "default"),
        ("  ⏸ plan mode on · ← …", "plan"),
        ("  -- INSERT -- ⏵⏵ accept edits on (shift+tab to cycle)", "acceptEdits"),
        ("  ctrl+c again to exit", None),
    ],
)
def test_the_mode_is_read_from_the_footer_alone(footer, mode):
    rows = ("  ⏵⏵ auto mode on", "─" * 40, "❯ a", "  ⏸ plan", "─" * 40, "  my status line", footer)
    assert read_mode(Screen(rows=rows, width=40, cursor=(3, 2))) == mode


def test_a_status_line_cannot_widen_the_mode():
    rows = ("─" * 40, "❯", "─" * 40, "  ⏵⏵ accept edits on", "  ⏸ plan mode on")
    assert read_mode(Screen(rows=rows, width=40, cursor=(2, 1))) == "plan"


def test_who_asks_and_its_place_in_the_queue():
    dialog = read_dialog(screen("queued-subagent"))
    assert (dialog.asker, dialog.place) == ("reviewer", 2) and "2 of 2" not in dialog.text


@pytest.mark.parametrize(("name", "kind"), [("tall-command", "permission"), ("tall-plan", "plan")])
def test_a_dialog_too_tall_for_its_pane_says_so(name, kind):
    assert (read_dialog(screen(name)).kind, read_dialog(screen(name)).shortfall.rows != 0) == (kind, True)


@pytest.mark.parametrize(
    ("name", "cause"),
    [("draft", "draft"), ("amending", "focus"), ("free-text", "focus"), ("elicitation", "know")],
)
def test_where_a_key_would_go_astray(name, cause):
    assert cause in read_dialog(screen(name)).obstacle


def test_choices_that_need_more_than_a_key():
    def whole(name):
        return [choice.text for choice in read_dialog(screen(name)).choices if not choice.needs_text]

    assert whole("second-question") == ["Postgres", "SQLite"]
    assert whole("submit") == ["Submit answers", "Cancel"]
    assert not read_box(screen("draft"), Session()).is_empty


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
    assert read_dialog(anything).obstacle or read_box(anything, Session()) is None
