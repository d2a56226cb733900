"""One name for a session, on every surface."""

import re

from tests.support.terminal import Terminal
from tests.support.world import until


def tabs(world):
    return world.tmux("list-windows", "-F", "#W").split("\n")


def segment(world):
    return re.sub(r"#\[.*?\]", "", world.format("#{ccmux_sessions}"))


def test_a_given_name_replaces_the_label_and_a_topic_follows_it(started, client):
    claude = started.claude("shop", pane="%0")
    claude.status("busy", name="Fix the cart", nameSource="auto")
    client.shows("● shop Fix the cart", "0:shop*", "●1  shop")
    claude.status("busy", name="#(refunds)", nameSource="user")
    client.shows("● ♯(refunds) ─", "0:♯(refunds)*", "●1  ♯(refunds)")
    assert started.ccmux("status").stdout.splitlines()[1].startswith("#(refunds)")
    for name in ("shop", "#(refunds)"):
        started.ccmux("wait", name, "--until", "working")


def test_only_windows_that_tmux_names_take_the_name_and_stop_gives_it_back(world):
    world.start_tmux("set -g automatic-rename-format '<#{pane_current_command},>'\n").ccmux("start")
    named, split, leaving = world.claude("api"), world.claude("blog"), world.claude("docs")
    world.tmux("rename-window", "-t", named.pane, "mine")
    world.new_pane("split-window", "-t", split.pane)
    until(lambda: tabs(world), ["<bash,>", "mine", "blog", "docs"])
    leaving.kill()
    until(lambda: tabs(world), ["<bash,>", "mine", "blog", "<bash,>"])
    world.tmux("select-pane", "-t", split.pane)
    world.ccmux("stop")
    until(lambda: tabs(world), ["<bash,>", "mine", "<claude,>", "<bash,>"])


def test_the_choosers_show_badges_unless_the_key_is_the_users(world):
    world.start_tmux("bind s display-message mine\n").ccmux("start")
    world.claude("api").ask()
    client = Terminal(world)
    client.shows("◆1")
    client.prefix("w")
    client.shows("◆ api: ", "(attached) ◆")
    assert "mine" in world.tmux("list-keys", "-T", "prefix")
    world.option("chooser", "off")
    world.ccmux("start")
    assert "chooser" not in world.tmux("list-keys", "-T", "prefix")


def test_whoever_needs_you_is_first_and_stays(started):
    started.option("idle-timeout", "1")
    started.option("max-sessions", "2")
    started.ccmux("start")
    asking = started.claude("asking")
    asking.ask()
    for project in ("one", "two"):
        started.claude(project, status="busy")
    until(lambda: segment(started), "◆ asking  two")


def test_the_users_own_format_leaves_room_for_the_tabs(world):
    world.start_tmux("set -g @mine '#(echo hi) #{ccmux_sessions} %H:%M'\nset -g status-right-length 200\n")
    world.ccmux("start")
    world.tmux("set", "-g", "status-right", "#{E:@mine}")  # as a theme that loads later would
    client = Terminal(world, size=(100, 24))
    for project in ("storefront", "warehouse", "accounting"):
        world.claude(project, status="busy").say()
    until(lambda: segment(world), "accounting 10%")
    client.shows("0:bash*", "3:accounting", "accounting 10%")
