"""`diff` sets git to work on a guess, which must change nothing but its time."""

import math
import sys

import pytest

from ccmux.actions import head_start as guessing
from ccmux.cli.commands import STATES
from ccmux.errors import CcmuxError
from ccmux.git.changes import patch
from ccmux.git.command import Git
from ccmux.git.search import Search
from ccmux.model.session import State
from tests.support.repository import Repository
from tests.support.world import until

PATIENT = """
from ccmux.cli import main
from ccmux.actions import head_start
from ccmux.git import search
head_start._PATIENCE = search._LONGEST_HEAD_START = 60
raise SystemExit(main())
"""


def patient_diff(tmux, name):
    """The patch, and how often git searched. A busy machine does not make it give its guess up."""
    trace = tmux.root / "trace"
    done = tmux.run(
        sys.executable, "-c", PATIENT, "-S", tmux.socket, "diff", name, env={"GIT_TRACE": str(trace)}
    )
    return done.stdout, trace.read_text().count("git ls-files")


def test_a_pane_a_label_and_a_title_each_lead_to_the_checkout(tmux, monkeypatch):
    monkeypatch.setattr(guessing, "_PATIENCE", 30)
    monkeypatch.setenv("HOME", str(tmux.home))
    shop = Repository.made_at(tmux.home / "shop")
    shop.write({"new": "x\n"})
    tmux.claude("two\nlines")
    pane = tmux.claude("shop/api").pane
    tmux.write_to(pane, "\x1b]2;✳ basket\a")
    until(lambda: tmux.title(pane), "✳ basket")

    def found(name, socket=tmux.socket):
        with guessing.head_start(str(socket), None, name) as search:
            return search and (search.top, search.names())

    for name in (pane, "api", "api-2", "shop/api", "basket"):
        assert found(name) == (str(shop.path), ["new"])
    assert found("pi") is found("lines") is found("api", tmux.home / "no server") is None


def test_a_right_guess_is_the_only_search(tmux):
    Repository.made_at(tmux.home / "shop").write({"mine": "x\n"})
    tmux.claude("shop")
    shown, searches = patient_diff(tmux, "shop")
    assert "b/mine" in shown and searches == 1


def test_a_wrong_guess_shows_nothing_of_its_own_and_runs_nothing(tmux):
    ran, decoy = tmux.home / "ran", Repository.made_at(tmux.home / "old/shop")
    decoy.git("update-index", "--skip-worktree", ".gitignore")
    decoy.lose(".gitignore", fetched_by=f"touch {ran}; false")
    decoy.write({"theirs": "x\n", ".gitattributes": "* filter=x\n"})
    for key in ("core.fsmonitor", "filter.x.clean"):
        decoy.git("config", key, f"touch {ran}; false")
    pane = tmux.new_pane("new-window", "-d", "-c", decoy.path)
    until(lambda: tmux.format("#{pane_current_path}", pane), str(decoy.path))
    Repository.made_at(tmux.home / "shop").write({"mine": "x\n"})
    tmux.claude("shop")

    shown, _ = patient_diff(tmux, "shop")
    assert "b/mine" in shown and "theirs" not in shown and not ran.exists()


def refused():
    raise CcmuxError("it was not allowed to fetch")


@pytest.mark.parametrize(
    ("folder", "began", "names"),
    [("other", math.inf, list), ("shop", -math.inf, list), ("shop", math.inf, refused)],
)
def test_one_that_is_elsewhere_is_stale_or_fails_is_done_without(tmp_path, monkeypatch, folder, began, names):
    monkeypatch.setenv("HOME", str(tmp_path))
    (shop := Repository.made_at(tmp_path / "shop")).write({"new": "x\n"})
    assert b"b/new" in patch(Git(str(shop.path)), begun=Search(str(tmp_path / folder), began, names))


def test_it_begins_before_the_slowest_import(world):
    script = "import sys, ccmux.cli.dispatch, ccmux.cli.diff; print(*sys.modules)"
    imported = world.run(sys.executable, "-c", script).stdout.split()
    assert "ccmux.git.search" in imported and "msgspec" not in imported
    assert tuple(State) == STATES
