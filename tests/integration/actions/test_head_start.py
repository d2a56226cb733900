"""`diff` sets git to work on a guess, which must change nothing but its time."""

from ccmux.actions import head_start as guessing
from ccmux.errors import CcmuxError
from ccmux.git.changes import Search, patch
from ccmux.git.command import Git
from tests.support.repository import Repository
from tests.support.world import until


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


def test_a_wrong_guess_shows_nothing_of_its_own_and_runs_nothing(tmux):
    ran, decoy = tmux.home / "ran", Repository.made_at(tmux.home / "old/shop")
    blob = decoy.git("rev-parse", "HEAD:.gitignore")
    decoy.git("update-index", "--skip-worktree", ".gitignore")
    for lacking in (".gitignore", f".git/objects/{blob[:2]}/{blob[2:]}"):
        (decoy.path / lacking).unlink()
    decoy.write({"theirs": "x\n", ".gitattributes": "* filter=x\n"})
    for key in ("core.fsmonitor", "filter.x.clean", "remote.origin.uploadpack"):
        decoy.git("config", key, f"touch {ran}; false")
    decoy.git("config", "remote.origin.url", ".")
    decoy.git("config", "remote.origin.promisor", "true")
    pane = tmux.new_pane("new-window", "-d", "-c", decoy.path)
    until(lambda: tmux.format("#{pane_current_path}", pane), str(decoy.path))
    Repository.made_at(tmux.home / "shop").write({"mine": "x\n"})
    tmux.claude("shop")

    shown = tmux.ccmux("diff", "shop").stdout
    assert "b/mine" in shown and "theirs" not in shown and not ran.exists()


def test_a_head_start_that_fails_is_done_without(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    (shop := Repository.made_at(tmp_path / "shop")).write({"new": "x\n"})

    def fail():
        raise CcmuxError("it was not allowed to fetch")

    assert b"b/new" in patch(Git(str(shop.path)), begun=Search(str(shop.path), fail))
