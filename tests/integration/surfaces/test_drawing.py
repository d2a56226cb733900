"""What an attached client draws."""

import re

import pytest

from tests.support.terminal import Terminal
from tests.support.world import until

BLUE, ORANGE, AMBER, RED = "0087ff", "ff8700", "d78700", "ff005f"


def busy(world, pane="%0", project="webapp"):
    claude = world.claude(project, pane=pane)
    claude.tokens = 144_000
    claude.status("busy", name="checkout")
    claude.prompt()
    claude.tasks(3, 7)
    for agent_type in ("reviewer", "reviewer", "evaluator"):
        agent = claude.launch(agent_type)
    claude.call("Bash", agent)
    return claude


def test_with_no_configuration(started, client):
    busy(started)
    client.shows(
        "0 ● checkout 🤖 evaluator, reviewer×2 🔧 Bash  3/7  72%", "0:checkout*●", "●1 🤖3  checkout 72%"
    )
    assert client.colour_of("● checkout") == BLUE
    assert client.colour_of("checkout 72%") == AMBER


def test_other_panes_keep_their_border_and_other_windows_have_none(started, client):
    shell, elsewhere = started.new_pane("split-window", "-d"), started.new_pane()
    started.tmux("select-pane", "-t", shell, "-T", "my shell")
    busy(started)
    client.shows("● checkout", '1 "my shell"')
    assert started.format("#{pane-border-status}", elsewhere) == "off"


def test_a_label_drops_parts_as_its_pane_narrows(started, client):
    busy(started)
    started.new_pane("split-window", "-dh")
    for width, label in (
        (60, "● checkout 🤖 evaluator, reviewer×2 🔧 Bash  72% ─"),
        (44, "● checkout 🤖 evaluator, reviewer×2 ─"),
        (24, "● checkout 🤖3 ─"),
    ):
        started.tmux("resize-pane", "-t", "%0", "-x", width)
        client.shows(label)


def test_a_tools_age_appears_with_no_event(tmux):
    client, claude = Terminal(tmux), tmux.claude(pane="%0", status="busy")
    claude.call("Bash")
    tmux.env["PYTHONPATH"] = str(tmux.home)
    (tmux.home / "sitecustomize.py").write_text("from ccmux.render import label; label.LONG_CALL = 3")
    tmux.ccmux("start")
    until(lambda: client.text, lambda screen: re.search(r"🔧 Bash \d+s", screen))
    claude.shows("● claude [0] 🔧 Bash")


def test_the_badge_is_the_most_urgent_panes(started, client):
    first = started.claude(status="busy")
    second = started.claude(pane=started.new_pane("split-window", "-d", "-t", first.pane))
    client.shows("1:webapp ●")
    second.ask()
    client.shows("1:webapp+webapp-2 ◆", "◆1 ●1")
    assert client.colour_of("◆1") == ORANGE


def test_a_turn_that_ends_unseen_is_marked_until_the_pane_is_seen(started, client):
    seen, unseen = started.claude(pane="%0"), started.claude("api")
    for claude in (seen, unseen):
        claude.work()
        claude.shows("● claude [0]")
        claude.rest()
    unseen.shows("✓ claude [0]")
    seen.shows("○ claude [0]")
    client.shows("✓1")
    until(lambda: [session["unseen"] for session in started.sessions()], [False, True])
    client.prefix("1")
    unseen.shows("○ claude [0]")
    client.lacks("✓")


def test_the_segment_lists_the_latest_first_in_colour(started, client):
    started.option("max-sessions", "2")
    started.ccmux("start")
    for project, tokens in (("old", 20_000), ("calm", 98_000), ("full", 150_000)):
        claude = started.claude(project)
        claude.tokens = tokens
        claude.work()
        claude.say()
    assert "old 10%" not in client.shows("full 75%  calm 49%")
    assert client.colour_of("full 75%") == RED
    assert client.colour_of("calm 49%") not in (AMBER, RED)


def test_idle_sessions_leave_the_segment_and_busy_ones_stay(started, client):
    started.option("idle-timeout", "1")
    started.option("tabs", "off")
    started.ccmux("start")
    idle, _ = started.claude("resting", status="busy"), started.claude("toiling", status="busy")
    client.shows("resting", "toiling")
    idle.status("idle")
    assert "toiling" in client.lacks("resting")


def test_a_hidden_or_exited_session_leaves_the_segment(started, client):
    claude = started.claude(status="busy")
    claude.say()
    client.shows("webapp 10%")
    started.ccmux("hide", "webapp")
    client.lacks("webapp 10%")
    claude.say()
    client.shows("webapp 10%")
    claude.kill()
    client.lacks("webapp 10%")


def test_at_80_columns_the_window_list_keeps_its_room(started):
    client = Terminal(started, size=(80, 24))
    for project in ("storefront", "warehouse", "accounting"):
        started.claude(project, status="busy").say()
    client.shows("●3", "0:bash*", "1:storefront ●", "2:warehouse ●", "3:accounting ●")


def test_the_users_formats_only_get_their_placeholders_filled(world):
    world.start_tmux("""
        set -g status-right "<#{ccmux_status}|#{ccmux_sessions}>"
        set -g status-left "<#{E:@ccmux_status}|#{E:@ccmux_sessions}|#{E:@ccmux_badge}>"
        set -g status-left-length 60
        set -g window-status-current-format "(#I#{ccmux_badge})"
        set -g pane-border-format "mine"
        set -g pane-border-status bottom
    """)
    client = Terminal(world)
    world.ccmux("start")
    busy(world)
    screen = client.shows("<●1 🤖3|checkout 72%|●>(0●)", "<●1 🤖3|checkout 72%>")
    assert "mine" in client.lines[-2] and "evaluator" not in screen


def test_each_surface_can_be_turned_off(started, client):
    claude = busy(started)
    claude.set_title("✳ own")
    shown = {"border": "● checkout", "badge": "*●", "status": "●1", "sessions": "checkout 72%"}
    started.option("title", "off")
    started.ccmux("start")
    claude.shows("✳ own")
    while shown:
        client.shows(*shown.values())
        surface, text = shown.popitem()
        started.option(surface, "off")
        started.ccmux("start")
        client.lacks(text)
    assert started.format("#{pane-border-status}", "%0") == "off"


def test_the_ascii_theme_with_a_template_a_glyph_and_a_colour(started, client):
    claude = busy(started)
    options = {"theme": "ascii", "title-template": "{label}: {glyph}{tools}", "glyph-working": "=>"}
    for name, value in (options | {"color-working": "#123456"}).items():
        started.option(name, value)
    started.ccmux("start")
    claude.shows("webapp: => > Bash")
    client.shows("=> checkout @ evaluator, reviewerx2 > Bash", "=>1 @3")
    assert client.colour_of("=> checkout") != BLUE
    assert client.lines[-1].isascii()


def test_a_bad_option_is_named_and_its_default_used(tmux):
    client = Terminal(tmux)
    tmux.option("max-sessions", "many")
    tmux.option("titel", "off")
    said = tmux.ccmux("start").stderr
    assert "@ccmux-max-sessions is 'many'" in said and "did you mean @ccmux-title?" in said
    client.shows("@ccmux-max-sessions is 'many'")
    tmux.claude().shows("○ claude [0]")


@pytest.mark.parametrize(
    ("name", "shown"),
    [
        ("#(touch ran)", "♯(touch ran)"),
        ("#[bold]#{host}", "♯[bold]♯{host}"),
        ("a;", "a;"),
        ('it\'s "50%" %H $HOME }', 'it\'s "50%" %H $HOME }'),
        ("\x1b]0;x\a\x1b[31mred\nline", "]0;x[31mred line"),
        ("half \ud83d", "half \ufffd"),
        ("-t 日本語 #12", "-t 日本語 #12"),
    ],
)
def test_a_hostile_name_is_harmless_text(started, client, name, shown):
    claude = started.claude(pane="%0")
    claude.work()
    claude.launch(name)
    claude.shows(f"● claude [0] 🤖 {shown}")
    client.shows(f"webapp 🤖 {shown}")
    assert not list(started.root.rglob("ran"))


def test_a_hostile_directory_is_harmless_in_the_status_line(started, client):
    started.claude("#(touch ran) 5%d", status="busy").say()
    client.shows("♯(touch ran) 5%d 10%")
    assert not list(started.root.rglob("ran"))


def test_claudes_own_title_never_flickers_through_and_comes_back(started, client):
    claude = started.claude(pane="%0", status="busy")
    claude.shows("● claude [0]")
    started.tmux("set", "-g", "pane-border-format", "#{pane_title}")
    for frame in "⠂⠐" * 20:
        claude.set_title(f"{frame} Claude Code")
    claude.set_title("✳ Claude Code")
    until(lambda: started.format("#{@ccmux_raw}", "%0"), "✳ Claude Code")
    claude.call("Read")
    client.shows("● claude [0] 🔧 Read")
    assert b"Claude Code" not in client.received
    started.ccmux("stop")
    assert claude.title == "✳ Claude Code"
