"""In which directory a Codex works, which need not be its process's."""

import os

import pytest

from ccmux.model.screen import Pane, Screen
from ccmux.sources.codex.directory import FooterWatch, titled
from ccmux.sources.codex.formats.screen import shown_directory
from tests.support.codex import Codex
from tests.support.repository import Repository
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


def test_a_hidden_footer_is_read_again_once_the_pane_has_been_drawn_and_only_then(tmp_path):
    footers, tty = ["  GPT", f"  GPT · {tmp_path} · Go"], tmp_path / "tty"
    tty.touch()
    watch = FooterWatch(lambda _: Screen(rows=("› Ask", "─", footers.pop(0)), width=500, cursor=(2, 0)))

    def look(now, drawn_at):
        os.utime(tty, (drawn_at, drawn_at))
        watch.update(Pane(id="%1", pid=1, tty=str(tty)), os.getpid(), "occasion", now)
        return watch.directory, watch.check_at is not None

    assert look(100, drawn_at=50) == look(200, drawn_at=50) == (None, True)
    assert look(300, drawn_at=299)[0] == str(tmp_path)
    assert look(400, drawn_at=399) == (str(tmp_path), False)


def test_a_title_fits_a_directory_or_its_checkout_but_no_folder_further_up(tmp_path):
    shop = Repository.made_at(tmp_path / "shop")
    task = shop.worktree(shop.path / "task")
    shop.write({"api/x": ""})
    assert titled("Go | shop", map(str, (shop.path / "api", task.path))) == {str(shop.path / "api")}


def test_a_resumed_thread_works_where_its_settings_say(tmux):
    codex = Codex(tmux)
    codex.work()
    codex.record("event_msg", type="thread_settings_applied", thread_settings={"cwd": "/srv/shop"})
    until(lambda: tmux.sessions()[0]["cwd"], "/srv/shop")
