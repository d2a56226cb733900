"""The shipped theme files, with stand-ins for what the themes themselves define."""

import shlex

import pytest

from tests.support.terminal import Terminal
from tests.support.world import ROOT

# Every theme has a window format of its own, to which ccmux adds no badge by itself.
THEMED = """\
set -g window-status-format '#I #W'
set -g status-right-length 120
set -as terminal-features ',*:RGB'
"""


def catppuccin():
    names = ("peach", "blue", "green", "red", "overlay_1", "yellow", "crust", "fg", "surface_0")
    palette = "".join(f"set -g @thm_{name} '#10203{number}'\n" for number, name in enumerate(names))
    module = f"source '{ROOT}/tmux/catppuccin.conf'\n"
    return palette + module + "set -g status-right '#{E:@catppuccin_status_ccmux}'\n"


def dracula():
    return f"set -g status-right ''\nsource '{ROOT}/tmux/dracula.conf'\n"


def oh_my_tmux():
    words = shlex.split((ROOT / "tmux/oh-my-tmux.conf").read_text(), comments=True)
    values = dict(word.removeprefix("tmux_conf_theme_").split("=", 1) for word in words)
    return "".join(f"set -g {name.replace('_', '-')} '{value}'\n" for name, value in values.items())


@pytest.mark.parametrize(
    ("theme", "working", "waiting", "tab"),
    [
        (catppuccin, "102031", "102030", None),
        (oh_my_tmux, "0087ff", "ff8700", "1 web ●"),
        (dracula, "8be9fd", "ffb86c", "1 web●"),
    ],
    ids=["catppuccin", "oh-my-tmux", "dracula"],
)
def test_the_counts_the_sessions_and_the_badge_are_drawn_in_its_colours(world, theme, working, waiting, tab):
    assert world.start_tmux(THEMED + theme()).ccmux("start").stderr == ""
    (claude := world.claude(status="busy")).say()
    world.tmux("rename-window", "-t", claude.pane, "web")
    client = Terminal(world)
    client.shows("●1  webapp 10%", *filter(None, [tab]))
    assert client.colour_of("●1") == working
    claude.ask()
    assert client.colour_of("◆1") == waiting
