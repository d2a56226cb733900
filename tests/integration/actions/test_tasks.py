"""`new`, `diff` and `close`, as commands and in the dashboard."""

import json
import os
import signal
import time

import psutil
import pytest
from msgspec.structs import replace

from ccmux.actions.checkout import git_among, git_of
from ccmux.dashboard.pages import READING_TIME
from ccmux.model.session import Session
from ccmux.system.processes import ProcessTable
from tests.support.repository import Repository
from tests.support.talker import Talker, install_talker
from tests.support.terminal import Terminal
from tests.support.world import CCMUX, is_alive, until


@pytest.fixture
def shop(tmux):
    return Repository.made_at(tmux.home / "shop")


def panes(tmux):
    return tmux.tmux("list-panes", "-a", "-F", "#{pane_id}").split()


def test_a_first_prompt_is_text_and_is_never_typed(tmux, shop):
    starts = install_talker(tmux)
    long = "é'\"$(x) #{a};\n" * 5000 + "end"
    prompts = {
        "!touch x": "Task: !touch x",
        "doctor": "doctor ",
        "exit": "Task: exit",
        "-p x": "-p x",
        long: long,
    }
    runs = [
        tmux.spawn_ccmux("new", "-C", shop.path, f"--worktree=t{number}", "--", text)
        for number, text in enumerate(prompts)
    ]
    opened = [run.communicate()[0].strip() for run in runs]
    assert sorted(starts()) == sorted(["--", text] for text in prompts.values())
    assert {(one["pane"], one["branch"], one["repository"]) for one in tmux.sessions()} == {
        (pane, f"t{number}", str(shop.path)) for number, pane in enumerate(opened)
    }
    assert "touch" not in tmux.tmux("capture-pane", "-p", "-S-", "-t", opened[0])
    assert "OPENING" not in tmux.tmux("show-environment", "-gh") and tmux.format("#{window_index}") == "0"


def test_an_agent_that_does_not_start_leaves_nothing(tmux, shop):
    (tmux.bin / "claude").write_text("#!/bin/sh\necho No licence; exit 1\n")
    (tmux.bin / "claude").chmod(0o755)
    before = panes(tmux), shop.traces()
    assert "No licence" in tmux.refusal("new", "-C", shop.path, "--worktree", "task", "Go on")
    assert "it knows claude, codex, opencode" in tmux.refusal("new", "--program", "vim")
    assert "not in a git checkout" in tmux.refusal("new", "--worktree", "task")
    assert "empty" in tmux.refusal("new", " ")
    assert (panes(tmux), shop.traces()) == before
    (tmux.bin / "claude").write_text("#!/bin/sh\necho A=1 > .env\n")
    assert "stays, since something was written" in tmux.refusal("new", "-C", shop.path, "--worktree", "task")
    assert (tmux.home / "shop.worktrees/task/.env").exists()


def test_on_a_terminal_the_diff_has_the_users_pager_and_colours_and_no_others(tmux, shop):
    claude = tmux.claude("shop")
    shop.write({"cart.py": "total = 1\x1b[8m\n"})
    (tmux.home / ".gitconfig").write_text('[color "diff"]\nnew = blue\n[pager]\ndiff = cat > ~/paged\n')
    assert Terminal(tmux, CCMUX, "-S", tmux.socket, "diff", claude.pane).wait() == 0
    assert (
        "\x1b[31m-total = 0\x1b[m\n\x1b[34m+total = 1\ufffd[8m\x1b[m\n" in (tmux.home / "paged").read_text()
    )
    assert tmux.ccmux("diff", "shop").stdout == shop.git("diff") + "\n"
    assert json.loads(tmux.ccmux("show", "shop", "--json").stdout)["changes"] == {
        "files": 1,
        "added": 1,
        "removed": 1,
    }


def test_a_refusal_changes_nothing(tmux, shop):
    task = shop.worktree(tmux.home / "task")
    main, claude, inner = tmux.claude("shop"), tmux.claude("task"), tmux.claude("task/deep")
    assert "no linked worktree" in tmux.refusal("close", main.pane, "--worktree", "--force")
    assert "another session in it: deep" in tmux.refusal("close", claude.pane, "--worktree", "--force")
    inner.work()
    assert "is at work" in tmux.refusal("close", inner.pane)
    tmux.ccmux("close", inner.pane, "--force")
    task.write({".env": "A=1"})
    assert "would be lost: .env" in tmux.refusal("close", claude.pane, "--worktree", "--force")
    tmux.type(beside := tmux.new_pane(), f"cd {task.path}; sleep 600")
    until(lambda: tmux.format("#{pane_current_command}", beside), "sleep")
    assert "running in another pane: sleep" in tmux.refusal("close", claude.pane, "--worktree")
    tmux.tmux("kill-pane", "-t", beside)
    shop.git("worktree", "lock", "--reason", "on a stick", task.path)
    assert "locked: on a stick" in tmux.refusal("close", claude.pane, "--worktree")
    assert [is_alive(one.pid) for one in (main, claude, inner)] == [True, True, False]
    assert panes(tmux)[1:] == [main.pane, claude.pane]


def test_ignored_files_go_only_if_they_are_those_that_the_user_saw(tmux, shop):
    task = shop.worktree(tmux.home / "task")
    claude = tmux.claude("task")
    task.write({".env": "A=1", "build/first": "x"})
    for is_last in (False, True):
        asking = Terminal(tmux, CCMUX, "-S", tmux.socket, "close", "task", "--worktree")
        asking.shows(".env", "[y/N]")
        task.write({"build/out": "x"})
        asking.press("y\r")
        assert (asking.wait(), task.path.exists(), is_alive(claude.pid)) == (
            not is_last,
            not is_last,
            not is_last,
        )
    asking.shows("removed the worktree")


def test_neither_a_draft_nor_a_suspended_editor_is_lost(tmux):
    pane = tmux.new_pane()
    tmux.type(pane, "sleep 600 & echo $! > pid")
    editor = psutil.Process(
        int(until(lambda: (tmux.home / "pid").exists() and (tmux.home / "pid").read_text()))
    )
    until(editor.name, "sleep")
    editor.suspend()
    talker = Talker(tmux, pane=pane)
    tmux.tmux("send-keys", "-t", pane, "x")
    talker.shows("❯ x")
    tmux.ccmux("wait", pane, "--timeout", "20")
    assert "has a draft" in tmux.refusal("close", pane)
    assert "stays, since sleep runs there" in tmux.ccmux("close", pane, "--force").stderr
    assert pane in panes(tmux) and not any(one["pid"] for one in tmux.sessions())


def test_the_launcher_of_a_suspended_agent_does_not_keep_the_pane(tmux):
    claude = tmux.claude("shop", wrapper="""sh -c '"$@"; true' sh""")
    os.killpg(os.getpgid(claude.pid), signal.SIGSTOP)
    until(lambda: tmux.sessions()[0]["state"], "suspended")
    assert tmux.ccmux("close", "shop", "--force").stderr == ""
    assert claude.pane not in panes(tmux)


@pytest.mark.parametrize("work_tree", [".", "inner"])
def test_git_is_confined_beside_a_session_in_a_container(tmux, shop, monkeypatch, work_tree):
    monkeypatch.setenv("HOME", str(tmux.home))
    monkeypatch.setattr(ProcessTable, "is_contained", lambda _, pid: pid == os.getpid())
    (shop.path / work_tree).mkdir(exist_ok=True)
    shop.git("clone", "--bare", ".", bare := str(tmux.home / "bare.git"))
    shop.git("config", "core.worktree", shop.path / work_tree)
    top = str(shop.path)
    inside = Session(pid=os.getpid(), cwd=top, repository=top)
    assert git_of(inside).is_confined and git_among(top, [inside]).is_confined
    assert not git_among(top, [replace(inside, pid=os.getppid())]).is_confined
    assert not git_among(bare, [replace(inside, repository=None)]).is_confined
    assert git_among(bare, [replace(inside, repository=None, is_in_worktree=True)]).is_confined


def test_a_task_from_start_to_end_in_the_dashboard(tmux, shop):
    starts = install_talker(tmux)
    Talker(tmux, "shop")
    top = Terminal(tmux, CCMUX, "-S", tmux.socket, "top", size=(80, 24))
    top.shows("shop: conversation")
    top.press("cFix the sum")
    top.shows("New claude in a worktree of shop, on fix-sum")
    top.press("\r")
    top.shows("Started")
    assert starts() == [["--", "Fix the sum"]]
    task = Repository(tmux.home / "shop.worktrees/fix-sum")
    task.commit({"cart.py": "total = 1\n", "tax.py": "rate = 2\n"})
    top.press("/sum\rd")
    top.shows("diff of cart.py (shop@fix-sum)", "-total = 0", "+rate = 2", "2 files  +2 −1")
    top.press("]sWhy 2?\r")
    until(
        lambda: top.text and (tmux.root / "installed-notes").read_text(),
        '["About your changes to tax.py: Why 2?"]\n',
    )
    until(lambda: top.lines[1], lambda row: "+2 −1" in row and "idle" in row)
    task.write({"build/out": "x"})
    top.press("x")
    top.shows("removes the worktree", "build/", "y close and remove")
    time.sleep(2 * READING_TIME)  # the rule under test is itself a time
    top.press("y")
    top.shows("Closed fix-sum")
    assert not task.path.exists() and len(panes(tmux)) == 2


def test_what_the_agent_has_detached_ends_and_nothing_else(tmux, shop):
    claude = tmux.claude("shop")
    ids = (claude.session_id, "another")
    own, other = (
        tmux.spawn("sleep", "600", cwd=shop.path, env={"CLAUDE_CODE_SESSION_ID": key}) for key in ids
    )
    tmux.ccmux("close", "shop")
    assert (own.wait(), other.poll()) == (-signal.SIGTERM, None)


def test_a_worktree_whose_agent_has_gone_is_closed_by_its_pane(tmux, shop):
    task = shop.worktree(tmux.home / "task")
    pane = tmux.new_pane("new-window", "-d", "-c", task.path)
    until(lambda: tmux.format("#{pane_current_path}", pane), str(task.path))
    tmux.ccmux("close", pane, "--worktree")
    assert not task.path.exists() and pane not in panes(tmux)


def test_a_fork_gets_the_rules_that_git_ignores_and_asks_about_others(tmux, shop):
    install_talker(tmux)
    shop.commit({".gitignore": ".claude/settings.json\n"})
    shop.write({".claude/settings.json": '{"permissions": {"deny": ["Bash"]}}'})
    parent = tmux.claude("shop")
    parent.prompt()
    parent.say()
    fork = tmux.ccmux("new", "--fork", "shop", "-C", tmux.home)
    assert "the rules in" in fork.stderr and "waits for your word" in fork.stderr
    assert "the rules in" not in tmux.ccmux("new", "--fork", "shop", "--worktree", "other").stderr
    assert "Bash" in (tmux.home / "shop.worktrees/other/.claude/settings.json").read_text()


def test_the_worktree_of_a_closed_task_is_removed_by_the_command_that_its_name_gives(tmux, shop):
    install_talker(tmux)
    tmux.ccmux("new", "-C", shop.path, "--worktree", "fix")
    tmux.ccmux("wait", "fix")
    tmux.ccmux("close", "fix")
    advice = tmux.refusal("close", "fix", "--worktree").partition("run: ccmux ")[2]
    tmux.ccmux(*advice.split())
    assert not (tmux.home / "shop.worktrees/fix").exists()
    assert tmux.refusal("close", "fix", "--worktree").rstrip().endswith("no worktree where it last worked")


def test_new_from_a_deleted_directory_says_so(tmux):
    install_talker(tmux)
    script = 'mkdir gone; cd gone; rmdir ../gone; exec "$@"'
    done = tmux.run("sh", "-c", script, "sh", tmux.command, "-S", tmux.socket, "new", check=False)
    assert (done.returncode, "has been deleted; -C names another" in done.stderr) == (1, True)


def test_what_happens_while_close_asks_counts(tmux, shop):
    task = shop.worktree(tmux.home / "task")
    task.write({".env": "A=1"})
    claude = tmux.claude("task")

    def answered_after(change):
        asking = Terminal(tmux, CCMUX, "-S", tmux.socket, "close", claude.session_id, "--worktree")
        asking.shows("[y/N]")
        change()
        asking.press("y\r")
        assert asking.wait() == 1 and task.path.exists()
        return asking

    def move():
        claude.cwd = str(shop.path)
        claude.status("idle")

    answered_after(move).shows("has left that worktree")
    claude.cwd = str(task.path)
    claude.status("idle")
    claude.prompt()
    claude.say()
    tmux.ccmux("close", claude.pane, "--force")
    answered_after(lambda: tmux.claude("task/deep")).shows("another session in it: deep")


def test_a_diff_that_is_ended_leaves_no_temporary_folder(tmux, shop):
    scratch, began = tmux.root / "scratch", tmux.root / "began"
    scratch.mkdir()
    shop.git("config", "filter.x.clean", f"touch {began}; while test -e {began}; do sleep 0.05; done")
    shop.write({".git/info/attributes": "new filter=x\n", "new": "x\n"})
    tmux.claude("shop")
    diff = tmux.spawn_ccmux("diff", "shop", env={"TMPDIR": str(scratch)})
    until(began.exists)
    assert list(scratch.iterdir())
    diff.terminate()
    assert diff.wait() == 128 + signal.SIGTERM and not list(scratch.iterdir())
    began.unlink()


def test_a_name_removes_no_worktree_if_it_is_that_of_another(tmux, shop):
    alpha, beta = (shop.worktree(tmux.home / name) for name in ("alpha", "beta"))
    claude = tmux.claude("beta")
    claude.status("idle", name="alpha", nameSource="user")
    assert f"ccmux close {claude.pane} --worktree" in tmux.refusal("close", "alpha", "--worktree")
    tmux.ccmux("close", claude.pane, "--worktree")
    assert alpha.path.exists() and not beta.path.exists()
