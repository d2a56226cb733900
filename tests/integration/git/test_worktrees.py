"""Making worktrees, and each thing that removing one could lose."""

import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from ccmux.errors import CcmuxError
from ccmux.git.command import Git
from ccmux.git.losses import Losses, is_linked, losses_in
from ccmux.git.worktrees import bring_back, make_worktree, remove_worktree
from tests.support.repository import Repository


def git(checkout):
    return Git(str(checkout.path))


def make(source, branch="task", folder=None):
    return Repository(make_worktree(git(source), branch, folder).path)


def test_it_has_the_ignored_files_that_are_named_and_no_hook_runs(shop):
    shop.commit({".worktreeinclude": ".env\nbuild/keep/\nnotes\nsecret\n"})
    shop.write({".env": "A=1", "build/keep/a b": "x", "build/out": "x", "notes": "x", "secret": "x"})
    shop.write({".gitignore": "build/\n.env\nsecret\n"})  # not committed, so the worktree would not ignore it
    (shop.path / ".env").chmod(0o600)
    for hook in ("post-checkout", "reference-transaction"):
        shop.write({f".git/hooks/{hook}": f"#!/bin/sh\ntouch {shop.path}/ran\nexit 1\n"})
        (shop.path / ".git/hooks" / hook).chmod(0o755)
    task = make(shop, "fix/login")
    assert task.path == shop.path.with_name("shop.worktrees") / "fix-login"
    assert task.git("status", "--porcelain", "--ignored", "-uall") == '!! .env\n!! "build/keep/a b"'
    assert (task.path / ".env").stat().st_mode & 0o777 == 0o600
    assert shop.git("config", "branch.fix/login.ccmux-base") == "main" and not (shop.path / "ran").exists()
    assert losses_in(git(task)) == Losses([], [], frozenset(), None)


def test_it_is_never_made_inside_another_checkout(shop, tmp_path):
    library = Repository.made_at(tmp_path / "library")
    shop.git("submodule", "add", library.path, "vendor/library")
    inner = Repository(shop.path / "vendor/library")
    assert make(inner).path == shop.path.parent / "library.worktrees/task"
    assert make(make(shop), "next").path == shop.path.parent / "shop.worktrees/next"
    assert make(shop, "far", "~/trees").path == shop.path.parent / "trees/shop/far"
    assert not is_linked(git(inner)) and not is_linked(git(shop))


@pytest.mark.parametrize(
    "branch", ["a..b", "--detach", "", "HEAD", "@{-1}", "a//b", "main", "main/x", "filtered"]
)
def test_a_failure_leaves_nothing(shop, branch):
    shop.commit({".gitattributes": "* filter=x\n"})
    shop.git("config", "filter.x.smudge", "false")
    shop.git("config", "filter.x.required", "true")
    before = shop.traces()
    with pytest.raises(CcmuxError, match="smudge|filter" if branch == "filtered" else "branch|main"):
        make(shop, branch)
    assert shop.traces() == before


def test_ten_at_once(shop):
    names = ["a/b", "a-b", *"12345678"]
    with ThreadPoolExecutor(10) as pool:
        made = list(pool.map(lambda name: make(shop, name), names))
    assert [task.git("branch", "--show-current") for task in made] == names
    assert shop.git("config", "--get-regexp", "ccmux-base").count("main") == 10


def hide(flag):
    return lambda task, shop: (
        task.git("update-index", flag, "cart.py"),
        task.write({"cart.py": "total = 9\n"}),
    )


def stage_and_undo(task, shop):
    task.write({"cart.py": "staged\n"})
    task.git("add", "cart.py")
    task.write({"cart.py": "total = 0\n"})


def leave_a_commit(task, shop):
    task.git("switch", "--detach")
    task.commit({"x": ""})
    task.git("switch", "task")


def add_submodule(task, shop):
    task.git("submodule", "add", shop.path, "library")
    task.git("commit", "--message", "Library")


LOSSES = {
    "an edit": (lambda task, shop: task.write({"cart.py": ""}), "not committed: cart.py"),
    "a staged edit": (stage_and_undo, "not committed: cart.py"),
    "assume-unchanged": (hide("--assume-unchanged"), "not committed: cart.py"),
    "skip-worktree": (hide("--skip-worktree"), "not committed: cart.py"),
    "an untracked file that status hides": (
        lambda task, shop: (task.git("config", "status.showUntrackedFiles", "no"), task.write({"notes": ""})),
        "untracked files: notes",
    ),
    "a worktree in an ignored folder": (
        lambda task, shop: shop.worktree(task.path / "build/a/b"),
        "inside: build/a/b",
    ),
    "a repository in a tracked folder": (
        lambda task, shop: (task.commit({"lib/a": ""}), task.git("init", "lib")),
        "inside: lib",
    ),
    "a detached commit": (
        lambda task, shop: (task.git("switch", "--detach"), task.commit({"x": ""})),
        "commits that no branch holds",
    ),
    "a commit left behind": (leave_a_commit, "commits that no branch holds"),
    "a submodule": (add_submodule, "submodules"),
    "a submodule's history": (
        lambda task, shop: (add_submodule(task, shop), task.git("submodule", "deinit", "--all")),
        "submodules",
    ),
    "a bisection": (lambda task, shop: task.git("bisect", "start"), "in the middle of"),
}


@pytest.mark.parametrize("name", LOSSES)
def test_what_would_be_lost_is_found(shop, name):
    task, (cause_it, sign) = make(shop), LOSSES[name]
    cause_it(task, shop)
    [obstacle] = losses_in(git(task)).obstacles
    assert sign in obstacle


def test_a_detached_commit_that_got_a_branch_and_was_amended_is_no_loss(shop, tmp_path):
    task = shop.worktree(tmp_path / "task", "--detach")
    task.commit({"mine": ""})
    task.git("switch", "--create", "feature")
    task.git("commit", "--amend", "--message", "Better")
    assert losses_in(git(task)).obstacles == []


@pytest.mark.parametrize("condition", ["gitdir:**/worktrees/**", "onbranch:task"])
def test_confined_it_runs_no_filter_that_only_the_new_worktree_has(shop, condition):
    shop.commit({".gitattributes": "* filter=x\n"})
    shop.write({".git/more": f'[filter "x"]\nsmudge = "touch {shop.path}/ran; cat"\n'})
    shop.git("config", f"includeIf.{condition}.path", "more")
    task = Repository(make_worktree(git(shop).confined(), "task", None).path)
    remove_worktree(git(task))
    bring_back(str(task.path), [str(shop.path)], is_confined=True)
    assert (task.path / "cart.py").exists() and not (shop.path / "ran").exists()


@pytest.mark.skipif(not shutil.which("git-lfs"), reason="it needs Git LFS")
def test_confined_lfs_downloads_nothing(shop, tmp_path):
    (tmp_path / ".gitconfig").write_text('[filter "lfs"]\nprocess = git-lfs filter-process\n')
    pointer = f"version https://git-lfs.github.com/spec/v1\noid sha256:{'a' * 64}\nsize 5\n"
    shop.commit({".gitattributes": "*.png filter=lfs\n", "logo.png": pointer})
    shop.git("config", "remote.origin.url", f"file://{shop.path}")
    for key, value in (("path", "touch"), ("args", tmp_path / "ran")):
        shop.git("config", f"lfs.customtransfer.x.{key}", value)
    shop.git("config", "lfs.standalonetransferagent", "x")
    task = Repository(make_worktree(git(shop).confined(), "task", None).path)
    assert (task.path / "logo.png").read_text() == pointer and not (tmp_path / "ran").exists()


def test_no_setting_turns_the_checkout_on_the_main_one(shop):
    shop.git("config", "extensions.worktreeConfig", "true")
    shop.git("config", "core.worktree", shop.path)
    shop.write({"cart.py": "total = 1\n"})
    assert (make(shop).path / "cart.py").read_text() == "total = 0\n"
    assert (shop.path / "cart.py").read_text() == "total = 1\n"


def test_a_checkout_that_fails_brings_back_no_half_of_a_worktree(shop):
    shop.commit({".gitattributes": "cart.py filter=x\n"})
    remove_worktree(git(task := make(shop)))
    shop.git("config", "filter.x.required", "true")
    shop.git("config", "filter.x.smudge", "false")
    with pytest.raises(CcmuxError, match="filter"):
        bring_back(str(task.path), [str(shop.path)])
    assert not task.path.exists()


def test_a_removal_that_git_refuses_runs_no_filter_that_is_off_and_keeps_the_lock(shop):
    task, ran = make(shop), shop.path / "ran"
    shop.git("worktree", "lock", "--reason", "mine", task.path)
    shop.git("config", "filter.x.clean", f"touch {ran}; cat")
    task.write({".gitattributes": "* filter=x", "cart.py": "total = 1\n"})
    with pytest.raises(CcmuxError, match="modified or untracked"):
        remove_worktree(git(task).confined(), "mine")
    assert losses_in(git(task).confined()).lock == "mine" and not ran.exists()


def test_only_an_unchanged_copy_of_an_ignored_file_is_no_loss(shop):
    task = make(shop)
    for checkout in (shop, task):
        checkout.write({".env": "A=1", "build/out": "x"})
    assert losses_in(git(task)).ignored == []
    task.write({".env": "A=2", "build/more": ""})
    assert losses_in(git(task)).ignored == [".env", "build/"]
    shutil.rmtree(shop.path / "build")
    (shop.path / "build").symlink_to(task.path / "build")
    assert losses_in(git(task)).ignored == [".env", "build/"]


def test_its_branch_stays_and_it_can_be_brought_back(shop):
    task = make(shop, "fix/login")
    amended = task.commit({"sub/mine": "x\n"})
    task.git("commit", "--amend", "--message", "Mine", "--allow-empty")
    commit = task.git("rev-parse", "HEAD")
    assert commit != amended and losses_in(git(task)).obstacles == []
    remove_worktree(git(task))
    assert not task.path.parent.exists() and shop.git("rev-parse", "fix/login") == commit
    assert make(shop, "fix-login").path != task.path
    bring_back(str(task.path / "sub"), [])
    assert task.git("branch", "--show-current") == "fix/login"
