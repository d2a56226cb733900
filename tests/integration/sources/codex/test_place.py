"""In which directory a Codex works, which need not be its process's."""

import pytest

from ccmux.model.screen import Screen
from ccmux.sources.codex.formats.screen import shown_directory
from tests.support.codex import Codex
from tests.support.world import until

HINTS = "  ← for agents · ? for shortcuts"


@pytest.mark.parametrize(
    ("footer", "width", "directory"),
    [
        (["  GPT default · ~/my shop", HINTS], 80, "~/my shop"),
        (["  GPT default · /srv/shop · /etc", HINTS], 33, "/srv/shop"),
        (["  GPT default · ~                Plan mode", HINTS], 42, "~"),
        (["  GPT default · ~/shop/", "  .worktrees/task", HINTS], 30, None),
        (["  GPT default · ~/shop"], 22, None),
        (["  GPT default", "  · ~/shop/", "  .worktrees/task"], 18, None),
        (["  GPT default · 100% left", HINTS], 80, None),
        (["  /init  create a file"], 80, None),
    ],
)
def test_the_footer_counts_only_if_it_has_the_whole_path(footer, width, directory):
    rows = ("› Ask Codex to do anything", "─" * width, *footer)
    assert shown_directory(Screen(rows=rows, width=width, cursor=(2, 0))) == directory


def test_a_resumed_thread_works_where_its_settings_say(tmux):
    codex = Codex(tmux)
    codex.work()
    codex.record("event_msg", type="thread_settings_applied", thread_settings={"cwd": "/srv/shop"})
    until(lambda: tmux.sessions()[0]["cwd"], "/srv/shop")
