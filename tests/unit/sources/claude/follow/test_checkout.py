"""A session's settings and branch in a git checkout. The windows are those of /context on 2.1.358."""

import json
import shutil
import subprocess

import pytest

from ccmux.sources.claude.follow import setup
from tests.support.looks import look

GIT = shutil.which("git")
LOCAL, PROJECT = ".claude/settings.local.json", ".claude/settings.json"
MANAGED, PARTS = "etc/managed-settings.json", "etc/managed-settings.d"
SENT = ".claude/remote-settings.json"
OPUS = "claude-opus-5-6"
FOR_OPUS = {"modelSettings": {OPUS: {"autoCompactWindow": 150_000}}}


@pytest.fixture
def git(world, monkeypatch):
    """Runs git in the repository `shop`, which has the worktree `fix` beside it."""

    def run(*words):
        identity = ("-c", "user.name=Dev", "-c", "user.email=dev@example.com")
        subprocess.run([GIT, *identity, *words], cwd=world.home / "shop", env=world.env, check=True)

    monkeypatch.setattr(setup, "_MANAGED", str(world.home / "etc"))
    (world.home / "shop").mkdir()
    run("init", "-q", "-b", "main")
    run("commit", "-q", "--allow-empty", "-m", "Start")
    run("worktree", "add", "-q", "../fix")
    return run


def window(world, claude, files):
    """In thousands, as are the files' own."""
    for name, content in files.items():
        (path := world.home / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(
            json.dumps({"autoCompactWindow": content * 1000} if type(content) is int else content)
        )
    claude.model = OPUS
    claude.say()
    [session] = look()
    return session.context.window // 1000


@pytest.mark.parametrize(
    ("directory", "files", "thousands"),
    [
        ("shop/pkg", {f"shop/{LOCAL}": 110, f"shop/pkg/{LOCAL}": 120}, 110),
        ("shop/pkg", {f"shop/{LOCAL}": 110, f"shop/pkg/{LOCAL}": FOR_OPUS}, 150),
        ("shop/pkg", {f"shop/{PROJECT}": 110}, 400),
        ("fix/pkg", {f"shop/{LOCAL}": 110}, 110),
        ("fix/pkg", {f"fix/{LOCAL}": 120}, 400),
        ("fix", {f"fix/{LOCAL}": 120}, 120),
        ("shop", {MANAGED: 110, f"shop/{LOCAL}": 120}, 110),
        ("shop", {MANAGED: 110, f"{PARTS}/10.json": 120, f"{PARTS}/9.json": 130, f"{PARTS}/z.txt": 140}, 130),
        ("shop", {MANAGED: 110, f"{PARTS}/.a.json": 120, SENT: {}}, 110),
        ("shop", {MANAGED: 110, SENT: 120}, 120),
        ("shop", {MANAGED: 110, SENT: 120, PROJECT: {"env": {"ANTHROPIC_BASE_URL": "http://gateway"}}}, 110),
    ],
)
def test_which_settings_file_counts(world, git, directory, files, thousands):
    assert window(world, world.claude_outside(directory), files) == thousands


def test_a_repository_at_home_shares_no_local_settings(world, git):
    git("init", "-q", "..")
    assert window(world, world.claude_outside("notes"), {LOCAL: 110}) == 400


def test_a_session_that_enters_a_worktree_keeps_its_settings_and_changes_its_branch(world, git):
    claude = world.claude_outside("shop/pkg")
    claude.cwd = str(world.home / "fix")
    claude.status("idle")
    assert window(world, claude, {f"shop/pkg/{PROJECT}": 110, f"fix/{PROJECT}": 120}) == 110
    assert [session.branch for session in look()] == ["fix"]


@pytest.mark.parametrize("status", ["idle", None])
def test_the_branch_is_gits_rather_than_the_last_records(world, git, status):
    claude = world.claude_outside("shop/pkg", status=status)
    claude.branch = "fix"
    claude.say()
    for change, branch in (("main", "main"), ("-bfeature/cart", "feature/cart"), ("--detach", None)):
        git("checkout", "-q", change)
        assert [session.branch for session in look()] == [branch]


def test_outside_a_checkout_only_a_record_from_that_directory_names_the_branch(world):
    claude = world.claude_outside("notes")
    for fields, branch in (({"gitBranch": "main"}, "main"), ({"gitBranch": "fix", "cwd": "/shop"}, None)):
        claude.record("user", message={"content": "Go"}, **fields)
        assert [session.branch for session in look()] == [branch]
