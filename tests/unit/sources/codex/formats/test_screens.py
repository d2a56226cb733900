"""Reading the real Codex's dialogs and its input box."""

import pytest
from msgspec.structs import replace

from ccmux.model.screen import OpenCall, Screen
from ccmux.model.session import Session
from ccmux.sources.codex.formats.dialogs import has_startup_dialog, read_dialog
from ccmux.sources.codex.formats.screen import read_box
from tests.support.records import screen

PATCH = "*** Begin Patch\n*** Add File: sub/g.txt\n+a\n+b\n+c\n+d\n*** End Patch\n"


def call(name, /, **given):
    return OpenCall(id="1", name=name, input=given)


@pytest.mark.parametrize(
    ("name", "kind", "yes", "no", "gist"),
    [
        ("approval", "permission", "1", "3", "touch one && echo" + " word" * 20),
        ("narrow", "permission", "1", "3", "touch ab"),
        ("side", "permission", "1", "3", "touch side │ x"),
        ("patch", "permission", "1", "3", "Edit: g.txt"),
        ("mcp", "permission", "1", "2", 'Allow the lab MCP server to run tool "pause"?'),
        ("permissions", "permission", "1", "4", "Would you like to grant these permissions?"),
        ("plan", "plan", "1", "3", "Implement this plan?"),
        ("question", "question", None, "\x1b", "Which?"),
        ("steer", "other", None, None, ""),
    ],
)
def test_what_is_asked_and_which_keys_mean_yes_and_no(name, kind, yes, no, gist):
    dialog = read_dialog(screen(f"codex-{name}"))
    assert (dialog.kind, dialog.yes, dialog.no, dialog.gist) == (kind, yes, no, gist)
    assert (read_box(screen(f"codex-{name}"), Session()) is None) == (kind != "other")


def test_network_access_is_granted_once_and_refused_without_blocking_the_host():
    rows = [
        '  Do you want to approve network access to "example.com"?',
        "",
        "› 1. Yes, just this once (y)",
        "  2. Yes, and allow this host in the future (p)",
        "  3. No, and block this host in the future (d)",
        "  4. No, and tell Codex what to do differently (esc)",
        "",
        "  Press enter to confirm or esc to cancel",
    ]
    dialog = read_dialog(replace(screen("codex-approval"), rows=tuple(rows), cursor=(80, 7)))
    assert (dialog.yes, dialog.no, dialog.cut) == ("1", "4", None)


@pytest.mark.parametrize(
    ("name", "on_disk", "text"),
    [
        ("narrow", call("exec_command", cmd="touch a\tb", workdir="/srv"), "Directory: /srv\n\n$ touch a\tb"),
        ("patch", call("apply_patch", input=PATCH), "*** Add File: sub/g.txt\n+a\n+b\n+c\n+d"),
        ("mcp", call("mcp__lab__pause", name="open", notes="word " * 30 + "\nb"), "word \n  b"),
        ("plan", call("plan", text="1. Fix it\n"), "1. Fix it\n\nImplement this plan?"),
    ],
)
def test_the_rollout_has_what_the_screen_lacks(name, on_disk, text):
    dialog = read_dialog(screen(f"codex-{name}"), [on_disk])
    assert text in dialog.text and not dialog.cut


@pytest.mark.parametrize(
    ("name", "calls"),
    [
        ("patch", []),
        ("patch", [call("apply_patch", input=PATCH.replace("g.txt", "h.txt"))]),
        ("patch", [call("apply_patch", input=PATCH), call("apply_patch", input=PATCH.replace("+d", "+e"))]),
        ("patch", [call("apply_patch", input=PATCH), call("exec", input="tools.apply_patch(make())")]),
        ("mcp", [call("mcp__lab__other", name="open")]),
        ("mcp", [call("mcp__lab__pause", n=2)]),
        ("mcp", [call("mcp__lab__pause", name="shut", notes="word " * 30)]),
        ("narrow", [call("exec", input='tools.exec_command({cmd: make("touch a\\tb")})')]),
        ("plan", []),
        ("approval", []),
        ("tall", [call("exec_command", cmd="touch a\n" + "true\n" * 30 + "last")]),
    ],
)
def test_what_is_not_known_whole_is_cut(name, calls):
    assert read_dialog(screen(f"codex-{name}"), calls).cut


def test_a_string_of_a_script_cannot_join_lines_that_are_drawn_apart():
    real = screen("codex-permissions")
    rows = ["  Would you like to run the following command?", "", "  $ echo these files #", "  touch x", ""]
    rows += [
        "› 1. Yes, proceed (y)",
        "  2. Yes, and don't ask again for `echo these files` (p)",
        "  3. No (esc)",
    ]
    shown = replace(real, rows=(*rows, "", real.rows[-1]), cursor=(80, len(rows) + 1))
    dialog = read_dialog(
        shown, [call("exec", input='tools.exec_command({cmd: f("echo these files # touch x")})')]
    )
    assert dialog.text.endswith("#\ntouch x") and not dialog.cut


def test_a_side_chats_dialog_is_found_while_the_main_threads_spinner_has_the_cursor():
    assert read_dialog(replace(screen("codex-side"), cursor=(2, 3))).gist == "touch side │ x"


def test_a_side_chat_is_known_in_a_pane_too_narrow_for_its_placeholder():
    narrow = Screen(
        rows=("› Ask a follow", "", "  GPT-6…"), width=16, cursor=(2, 0), is_faint_after_cursor=True
    )
    assert "side chat" in read_box(narrow, Session()).obstacle


def test_a_prompt_would_reach_neither_a_subagent_nor_a_side_chat():
    def obstacle(name, *subagents):
        session = Session(subagents_in_reach=subagents)
        return read_box(screen(f"codex-{name}", is_faint_after_cursor=True), session).obstacle

    assert "subagent" in obstacle("subagent-view", "Jason") and obstacle("subagent-view", "Pauli") is None
    assert "side chat" in obstacle("side-box")


@pytest.mark.parametrize(
    ("text", "is_one"),
    [
        ("  Update available\n› 1. Later\n  2. Skip\n\n  enter continue · esc\n  skip\n\n", True),
        ("> 1. Yes, continue\n  2. No, quit\n\n  Press enter to continue", True),
        ("  decision will be saved.\n\n› 1. Trust and continue", True),
        ("  Folder access\n  Trust this folder? Codex can read,\n  edit, and run files here", True),
        ("› 1. gpt-5.5\n  2. gpt-6\n\n  Press enter to confirm or esc to go back", False),
        ("› 1. Fix the till\n\n  ? for shortcuts", False),
        ("$ read -p 'Press enter to continue'", False),
    ],
)
def test_a_dialog_that_comes_before_the_first_prompt(text, is_one):
    assert has_startup_dialog(Screen(rows=tuple(text.split("\n")), width=80)) == is_one


@pytest.mark.parametrize(("mode", "is_inserting"), [("INSERT", True), ("NORMAL", False), ("", False)])
def test_only_the_footer_says_which_mode_vim_is_in(mode, is_inserting):
    rows = ("─" * 30, "› Run", "  INSERT INTO t", "─" * 30, "  ~/shop", f"  ? for shortcuts  {mode}", "")
    assert read_box(Screen(rows=rows, width=30, cursor=(5, 1)), Session()).is_inserting is is_inserting
