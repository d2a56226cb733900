"""Whatever ccmux changes, it gives back."""

import pytest

from ccmux.surfaces import panes
from ccmux.tmux.server import Server
from tests.support.everything import everything
from tests.support.terminal import Terminal
from tests.support.world import until

OWN_CONFIG = """
    set -g status-right "#(true continuum_save.sh) #{ccmux_status} $HOME ;"
    set -g window-status-format "#I #{ccmux_badge}"
    set -g mouse on
    set-hook -g pane-title-changed "set -g @mine-ran yes"
    bind A display-message mine
    bind -n MouseDown1Status display-message click
"""


@pytest.mark.parametrize("config", ["", OWN_CONFIG], ids=["defaults", "own config"])
def test_after_stop_everything_is_as_before(world, config):
    world.start_tmux(config)
    client, claude = Terminal(world), world.claude()
    claude.set_title("✳ Claude Code")
    claude.shows("✳ Claude Code")
    until(lambda: world.tmux("list-windows", "-F", "#W").split(), ["bash", "claude"])
    before = everything(world)
    world.ccmux("start")
    claude.work()
    claude.shows("● claude [0]")
    claude.rest()
    client.shows("✓1")
    world.ccmux("next")
    world.ccmux("back")
    assert everything(world) != before
    world.ccmux("stop")
    until(lambda: everything(world), before)


def test_what_the_user_changed_meanwhile_stays(started):
    claude = started.claude()
    claude.shows("○ claude [0]")
    started.tmux("set", "-ga", "status-right", " mine")
    started.tmux("set", "-g", "pane-border-format", "mine")
    started.tmux("set", "-wt", claude.pane, "pane-border-status", "bottom")
    started.tmux("bind", "a", "display-message", "mine")
    started.ccmux("stop")
    right = started.tmux("show", "-gv", "status-right")
    assert right.endswith("%d-%b-%y mine") and "ccmux" not in right
    assert started.format("#{pane-border-format} #{pane-border-status}", claude.pane) == "mine bottom"
    assert "mine" in started.tmux("list-keys", "-T", "prefix", "a")


def test_the_users_keys_and_hooks_keep_working(world):
    world.start_tmux(OWN_CONFIG).ccmux("start")
    assert "mine" in world.tmux("list-keys", "-T", "prefix", "A")
    assert "ccmux" not in world.tmux("list-keys", "-T", "root")
    assert "ccmux" in world.tmux("list-keys", "-T", "prefix", "a")
    world.write_to("%0", "\x1b]0;new\a")
    until(lambda: world.format("#{@mine-ran}"), "yes")


def test_a_key_set_to_none_stays_unbound(started):
    started.option("key-next", "none")
    started.option("key-top", "none")
    started.option("key-sidebar", "none")
    started.ccmux("start")
    assert "CCMUX" not in started.tmux("list-keys", "-T", "prefix")


def test_a_window_whose_border_the_user_turned_off_keeps_it_off(started):
    pane = started.new_pane()
    started.tmux("set", "-wt", pane, "pane-border-status", "off")
    started.claude(pane=pane).shows("○ claude [0]")
    started.claude(pane="%0").shows("○ claude [0]")
    until(lambda: started.tmux("list-windows", "-F", "#{pane-border-status}").split(), ["top", "off"])


def test_the_border_goes_when_claude_does(started):
    claude = started.claude()
    until(lambda: started.format("#{pane-border-status}", claude.pane), "top")
    claude.kill()
    until(lambda: started.tmux("show", "-wt", claude.pane) + started.tmux("show", "-pt", claude.pane), "")


@pytest.mark.parametrize("config", ["", OWN_CONFIG], ids=["defaults", "own config"])
def test_a_reload_doubles_nothing_and_mends_what_it_erased(world, config):
    world.start_tmux(config).ccmux("start")
    client, claude = Terminal(world), world.claude(pane="%0", status="busy")
    client.shows("●1", "● webapp", "webapp")
    until(lambda: world.format("#W", "%0"), "webapp")
    monitor, before = world.monitor_pid, set(everything(world))
    for _ in range(2):
        world.tmux("source-file", world.config_file)
        world.ccmux("start")
    until(lambda: (set(everything(world)) ^ before) - {"CCMUX_DIRTY=1"}, set())  # that one comes and goes
    assert world.monitor_pid == monitor
    claude.set_title("✳ topic")
    claude.shows("● claude [0] · topic")


def test_erased_hooks_are_mended_unasked(started):
    started.tmux("set-hook", "-g", "pane-title-changed", "set -g @mine-ran yes")
    started.new_pane()
    until(lambda: started.tmux("show-hooks", "-gw"), lambda hooks: "@ccmux_ref" in hooks and "mine" in hooks)


def test_a_stale_title_is_cleared_at_start_and_when_it_is_restored_later(tmux):
    later, innocent = tmux.new_pane(), tmux.new_pane()
    tmux.tmux("select-pane", "-t", "%0", "-T", "● claude [1] 🤖 reviewer")
    tmux.tmux("select-pane", "-t", innocent, "-T", "● recording")
    tmux.ccmux("start")
    tmux.tmux("select-pane", "-t", later, "-T", "◆ claude [0] · permission")
    for pane in ("%0", later):
        until(lambda pane=pane: tmux.title(pane), tmux.format("#{host}"))
    assert tmux.title(innocent) == "● recording"


@pytest.mark.parametrize(
    ("option", "value", "title"),
    [
        ("title-template", "{glyph} {name}", "✓ build passed"),
        ("title-template", "{glyph}{agents}{tools}{note}", "oak@box: ~"),
        ("title-template", "{name} claude", "man claude"),
        ("title", "off", "● claude [1]"),
    ],
)
def test_a_title_that_may_be_another_programs_is_left_alone(tmux, option, value, title):
    tmux.tmux("select-pane", "-t", "%0", "-T", title)
    tmux.option(option, value)
    assert tmux.ccmux("start").stderr == ""
    assert tmux.title("%0") == title


def test_a_reload_yields_to_the_users_border(started):
    started.claude(pane="%0")
    until(lambda: started.format("#{pane-border-status}", "%0"), "top")
    started.tmux("set", "-g", "pane-border-status", "bottom")
    started.ccmux("start")
    assert started.format("#{pane-border-status}", "%0") == "bottom"


def test_the_index_follows_a_pane_that_moves(started):
    claude = started.claude()
    claude.shows("○ claude [0]")
    started.tmux("join-pane", "-d", "-s", claude.pane, "-t", "%0")
    claude.shows("○ claude [1]")
    until(lambda: started.format("#{pane-border-status}", "%0"), "top")


def test_a_pane_that_has_vanished_spares_the_rest_of_a_batch(tmux):
    doomed = [
        *panes.adopt_pane("%9"),
        *panes.keep_own_title("%9"),
        *panes.write_title("%9", "a", "b"),
        *panes.release_pane("%9"),
    ]
    doomed += [
        panes.mark_unseen("%9", True),
        *panes.adopt_window("@9"),
        *panes.redraw("%9"),
        panes.show_border("@9"),
    ]
    doomed += panes.release_window("@9")
    Server(tmux.socket).send([*doomed, *panes.write_title("%0", title := "it's ~ $HOME; %if é;", title)])
    assert tmux.title("%0") == title
    assert "ccmux" not in tmux.tmux("show", "-wt", "%0")
