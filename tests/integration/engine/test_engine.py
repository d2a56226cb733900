"""The engine needs nothing of any one program."""

import sys

from ccmux.config import Settings
from ccmux.render.theme import Theme
from ccmux.render.title import title
from ccmux.sources.registry import SOURCES
from ccmux.tmux.server import Server
from ccmux.tmux.snapshot import take_snapshot
from tests.support.looks import look
from tests.support.memo import INTEGRATION, Memo
from tests.support.world import ROOT


def sessions(world, *sources):
    return look(sources, take_snapshot(Server(world.socket)).panes)


def test_labels_are_numbered_across_programs_and_titles_name_them(tmux):
    tmux.claude("shop")
    Memo(tmux, "shop").work()
    listed = sessions(tmux, *SOURCES, INTEGRATION)
    assert {one.label for one in listed} == {"shop", "shop-2"}
    assert {title(one, 0, Theme(Settings())) for one in listed} == {"○ claude [0]", "● memo [0]"}


def test_a_pane_belongs_to_the_session_that_began_first(tmux):
    claude = tmux.claude()
    Memo(tmux, pane=claude.pane)
    owners = {one.program: one.panes for one in sessions(tmux, INTEGRATION, *SOURCES)}
    assert owners == {"memo": (), "claude": (claude.pane,)}


def test_it_runs_with_no_module_of_claude_codes(tmux):
    Memo(tmux)
    script = (
        "import sys; from ccmux.engine.engine import Engine; from tests.support.memo import INTEGRATION\n"
        "from ccmux.sources.base import Inputs, Services\n"
        "engine = Engine([INTEGRATION], Services()); engine.update(Inputs())\n"
        "print(engine.step().sessions[0].label)\n"
        "print([m for m in sys.modules if 'claude' in m])"
    )
    assert tmux.run(sys.executable, "-c", script, cwd=ROOT).stdout == "notes\n[]\n"
