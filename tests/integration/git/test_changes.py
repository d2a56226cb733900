"""Since when a checkout's changes count, and that looking at them changes nothing."""

import math
import os

import pytest

from ccmux.errors import CcmuxError
from ccmux.git.changes import count_changes, patch
from ccmux.git.command import Git
from ccmux.git.search import Search
from ccmux.git.worktrees import make_worktree
from ccmux.model.session import Changes
from ccmux.render.patch import by_file
from tests.support.repository import Repository


def changed(checkout):
    return sorted(file.name for file in by_file(patch(Git(str(checkout.path))).decode()))


def stored(checkout):
    files = (path for path in (checkout.path / ".git").rglob("*") if path.is_file())
    return {path: (path.stat().st_ino, path.read_bytes()) for path in files}


def test_the_patch_applies_whatever_the_settings_and_nothing_is_written(shop, tmp_path, monkeypatch):
    shop.commit({"old": "a\nb\nc\n", "same": "x\n"})
    copy = Repository(tmp_path / "copy")
    shop.git("clone", ".", copy.path)
    for setting in ("color.ui always", "diff.noprefix true", "diff.external false", "core.splitIndex true"):
        shop.git("config", *setting.split())
    shop.git("mv", "old", "moved")
    new = {"cart.py": "total = 1\n", "ü *.txt": "ü\r\n", ":(top)x": "no end", "a\nb": b"\xff\n", "empty": ""}
    shop.write(new | {"build/out": "x\n", "run": "ls\n"})
    (shop.path / "run").chmod(0o755)
    (shop.path / "link").symlink_to("/etc/hostname")
    Repository.made_at(shop.path / "inner")
    os.utime(shop.path / "same", (1, 1))
    (shop.path / ".git/index.lock").touch()
    monkeypatch.setenv("GIT_DIR", str(copy.path / ".git"))
    before, git = stored(shop), Git(str(shop.path))

    (tmp_path / "patch").write_bytes(patch(git))
    assert count_changes(git) == Changes(files=9, added=6, removed=1)
    assert stored(shop) == before
    copy.git("apply", tmp_path / "patch")
    assert {path.name for path in copy.path.iterdir()} == {
        *new,
        *["moved", "same", "run", "link", ".git", ".gitignore"],
    }
    assert all((copy.path / name).read_bytes() == (shop.path / name).read_bytes() for name in new)
    assert (copy.path / "link").is_symlink() and os.access(copy.path / "run", os.X_OK)


@pytest.mark.parametrize("way", ["ccmux", "branch", "detached", "in place"])
def test_work_counts_since_the_branch_that_it_came_from(shop, tmp_path, way):
    shop.git("switch", "--create", "release")
    shop.commit({"released": "x\n"})
    if way == "ccmux":
        task = Repository(make_worktree(Git(str(shop.path)), "task", None).path)
    elif way == "in place":
        (task := shop).git("switch", "--create", "task")
    else:
        task = shop.worktree(tmp_path / "task", *(["--detach"] if way == "detached" else []))
    task.commit({"mine": "x\n"})
    if task is not shop:
        shop.commit({"theirs": "x\n"})
        shop.git("switch", "main")
    assert changed(task) == ["mine"]
    if task is not shop:
        task.git("switch", "--create", "develop/renamed")
        shop.git("switch", "--create", "review", "develop/renamed")
        assert changed(task) == ["mine"]


@pytest.mark.parametrize("base", ["main", "origin/old", "v1"])
def test_a_base_that_the_user_names_wins(shop, base):
    shop.git("tag", "v1")
    shop.git("update-ref", "refs/remotes/origin/old", "HEAD")
    for branch in ("first", "second"):
        shop.git("switch", "--create", branch)
        shop.commit({branch: "x\n"})
    shop.git("config", "branch.second.ccmux-base", base)
    assert changed(shop) == ["first", "second"]


def test_what_a_rebase_or_a_merge_brings_in_does_not_count(shop):
    task = Repository(make_worktree(Git(str(shop.path)), "task", None).path)
    task.commit({"mine": "x\n"})
    shop.commit({"theirs": "x\n"})
    task.git("merge", "main")
    assert changed(task) == ["mine"]
    shop.git("update-ref", "refs/remotes/origin/main", shop.commit({"fetched": "x\n"}))
    shop.git("reset", "--hard", "HEAD~")
    task.git("rebase", "origin/main")
    assert changed(task) == ["mine"]


def test_on_the_trunk_what_is_not_pushed_counts(shop, tmp_path):
    shop.git("branch", "master")
    shop.commit({"pushed": "x\n"})
    assert changed(shop) == []
    shop.git("clone", ".", tmp_path / "clone")
    (clone := Repository(tmp_path / "clone")).commit({"mine": "x\n"})
    assert changed(clone) == ["mine"]


@pytest.mark.parametrize("is_pruned", [False, True])
def test_origins_default_branch_is_a_trunk_whatever_its_name(shop, is_pruned):
    shop.git("switch", "--create", "dev")
    shop.git("symbolic-ref", "refs/remotes/origin/HEAD", "refs/remotes/origin/dev")
    shop.git("branch", "task")
    shop.commit({"theirs": "x\n"})
    if not is_pruned:
        shop.git("update-ref", "refs/remotes/origin/dev", "HEAD")
    shop.git("switch", "task")
    shop.commit({"mine": "x\n"})
    shop.git("rebase", "dev")
    assert changed(shop) == ["mine"]


def test_before_the_first_commit_all_is_new(shop):
    shop.git("switch", "--orphan", "fresh")
    shop.write({"staged": "x\n", "picture": b"\0\1"})
    shop.git("add", "staged")
    assert count_changes(Git(str(shop.path))) == Changes(files=2, added=1, removed=0)


def test_a_repository_that_an_agent_can_write_to_runs_nothing(shop):
    ran = shop.path.parent / "ran"
    for key in ("filter.x.clean", "core.fsmonitor", "diff.x.textconv", "diff.x.command"):
        shop.git("config", key, f"touch {ran}; cat")
    shop.git("config", "filter.x.required", "true")
    shop.write({".gitattributes": "* filter=x diff=x\n", "cart.py": "total = 1\n"})
    assert b"+total = 1" in patch(Git(str(shop.path)).confined()) and not ran.exists()


@pytest.mark.parametrize("lacking", ["cart.py", ".gitignore"])
def test_nor_by_being_a_partial_clone(shop, lacking):
    ran = shop.path.parent / "ran"
    shop.write({"cart.py": "total = 1\n", ".env": "A=1\n"})
    if lacking == ".gitignore":  # git would go on without its rules
        shop.git("update-index", "--skip-worktree", lacking)
    shop.lose(lacking, fetched_by=f"touch {ran}; false")
    with pytest.raises(CcmuxError, match="partial clone lacks a file"):
        patch(Git(str(shop.path)).confined())
    assert not ran.exists()


@pytest.mark.parametrize("setting", [("lfs.extension.x.clean", "a"), ("a.b", "c\nlfs.extension.x.clean=a")])
def test_nor_through_an_extension_of_the_users_own_filter(shop, setting):
    shop.git("config", *setting)
    with pytest.raises(CcmuxError, match="cannot be turned off"):
        Git(str(shop.path)).confined()


def test_a_file_that_goes_while_git_looks_is_left_out(shop):
    shop.write({"new": "x\n"})
    search = Search(str(shop.path), math.inf, lambda: ["gone", "cart.py/gone", "new"])
    shown = patch(Git(str(shop.path)), begun=search)
    assert b"b/new" in shown and b"gone" not in shown


def test_so_is_one_that_goes_at_the_last_moment(shop):
    shop.git("config", "filter.x.clean", "rm -f gone; cat")
    shop.write({".git/info/attributes": "first filter=x\n", "first": "x\n", "gone": "x\n"})
    assert changed(shop) == ["first"]


def test_a_repository_inside_is_named_but_another_tasks_worktree_is_not(shop):
    Repository.made_at(shop.path / "library")
    shop.worktree(shop.path / "task")
    assert patch(Git(str(shop.path))) == b"# Untracked, and a repository: 'library/'\n"
    shop.write({"new": "x\n"})
    assert changed(shop) == ["library/", "new"]


def test_work_in_a_submodule_shows_and_a_binary_applies(shop, tmp_path):
    shop.git("submodule", "add", Repository.made_at(tmp_path / "library").path)
    shop.commit({})
    shop.write({"library/new": "x", "picture": b"\0\1"})
    assert changed(shop) == ["library", "picture"]
    (tmp_path / "patch").write_bytes(patch(Git(str(shop.path)), with_binaries=True))
    (shop.path / "picture").unlink()
    shop.git("apply", "--include=picture", tmp_path / "patch")
    assert (shop.path / "picture").read_bytes() == b"\0\1"
