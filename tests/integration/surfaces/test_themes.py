"""The shipped theme files, with stand-ins for what the themes themselves define."""

import shlex

import pytest

from tests.support.terminal import Terminal
from tests.support.world import ROOT


def catppuccin():
    names = ("peach", "blue", "green", "red", "overlay_1", "yellow", "crust", "fg", "surface_0")
    palette = "".join(f"set -g @thm_{name} '#10203{number}'\n" for number, name in enumerate(names))
    module = f"source '{ROOT}/tmux/catppuccin.conf'\n"
    return palette + module + "set -g status-right '#{E:@catppuccin_status_ccmux}'\n"


def oh_my_tmux():
    values = dict(
        word.split("=", 1) for word in shlex.split((ROOT / "tmux/oh-my-tmux.conf").read_text(), True)
    )
    return f"set -g status-right '{values['tmux_conf_theme_status_right']}'\n"


def dracula():
    return f"set -g status-right ''\nsource '{ROOT}/tmux/dracula.conf'\n"


@pytest.mark.parametrize("theme", [catppuccin, oh_my_tmux, dracula])
def test_the_counts_and_the_sessions_are_drawn(world, theme):
    assert world.start_tmux(theme() + "set -g status-right-length 120\n").ccmux("start").stderr == ""
    world.claude(status="busy").say()
    Terminal(world).shows("●1  webapp 10%")
