"""`new`, `diff` and `close` on the real Claude Code and Codex."""

import json
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from operator import itemgetter
from pathlib import Path

import psutil
import pytest

from lab.claude_lab import Lab
from lab.codex_lab import CodexLab
from tests.support.asking import hears
from tests.support.repository import Repository
from tests.support.world import CCMUX, until

pytestmark = pytest.mark.e2e


def attempt(lab, *arguments, given=None):
    words = [CCMUX, "-S", str(lab.socket), *map(str, arguments)]
    return subprocess.run(words, env=lab.env, cwd=lab.project(), input=given, capture_output=True, text=True)


def ccmux(lab, *arguments, given=None):
    done = attempt(lab, *arguments, given=given)
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


def shown(lab, name):
    return json.loads(ccmux(lab, "show", name, "--json"))


def holding(lab):
    """The commands that the scripted model has started."""
    commands = (" ".join(process.info["cmdline"] or ()) for process in psutil.process_iter(["cmdline"]))
    return [
        command
        for command in commands
        if "hold" in command and str(lab.root) in command and "[[" not in command
    ]


@pytest.mark.parametrize(("open_lab", "program"), [(Lab, "claude"), (CodexLab, "codex")])
def test_a_first_prompt_never_acts_and_a_closed_task_comes_back(open_lab, program):
    with open_lab() as lab:
        shop = Repository.made_at(lab.project())
        for text in ("!touch x", "doctor", "/status"):
            assert ccmux(lab, "new", "--program", program, "--wait", text) == "Done."
            hears(lab, text)
        assert shop.git("status", "--porcelain") == ""
        long = "word " * 40_000 + "[[ say read ]]"
        assert ccmux(lab, "new", "--program", program, "--wait", "-", given=long) == "read"

        script = 'Quokka [[ agent reviewer { bash "hold review" }; bash "hold tool" ]]'
        pane = ccmux(lab, "new", "--program", program, "--worktree", "task", script)
        lab.wait_hold("review", "tool")
        session = shown(lab, pane)
        assert holding(lab)
        ccmux(lab, "close", pane, "--force", "--worktree")
        until(lambda: holding(lab), [])
        assert not Path(session["cwd"]).exists()
        assert "working" not in ccmux(lab, "status") and session["id"] in ccmux(
            lab, "history", "--json", "Quokka"
        )
        ccmux(lab, "resume", session["id"])
        assert shown(lab, session["id"])["branch"] == "task"


def test_claude_codes_own_worktree_and_a_fork_in_the_mode_that_its_pane_shows():
    with Lab() as lab:
        shop = Repository.made_at(lab.project())
        parent = lab.start_claude(
            args=["--worktree", "own", "--permission-mode", "acceptEdits", "--disallowedTools=Write"]
        )
        ccmux(lab, "send", "--wait", parent.id, "Go [[ say first ]]")
        parent.keys("BTab")
        parent.wait_screen("plan mode on")
        assert (
            ccmux(
                lab, "new", "--fork", parent.id, "--worktree", "other", "--wait", "Go [[ say first ]] again"
            )
            == "first"
        )
        fork = shown(lab, "other")
        assert "Write --permission-mode plan" in " ".join(psutil.Process(fork["pid"]).cmdline())
        own = Repository(shown(lab, parent.id)["cwd"])
        own.commit({"mine": "x\n"})
        assert "+x" in ccmux(lab, "diff", parent.id) and ccmux(lab, "diff", "other") == ""
        ccmux(lab, "close", parent.id, "--worktree")
        assert not own.path.exists() and shop.git("show", "worktree-own:mine") == "x"


def test_diff_and_close_follow_codex_to_where_it_works():
    with CodexLab() as lab:
        shop = Repository.made_at(lab.project())
        mine, other = (shop.worktree(lab.home / name) for name in ("mine", "other"))

        def cwd(pane):
            return Path(shown(lab, pane.id)["cwd"])

        @contextmanager
        def narrow(pane):
            lab.tmux("resize-window", "-t", pane.id, "-x", "16")
            yield
            lab.tmux("resize-window", "-t", pane.id, "-x", "160")

        told = lab.start_codex(mine.path, args=["-C", "../other"])
        assert cwd(told) == other.path
        ccmux(lab, "close", told.id, "--worktree")
        assert mine.path.exists() and not other.path.exists()

        own = lab.start_codex(mine.path, args=["--worktree"])
        made = until(lambda: cwd(own), lambda path: ".codex/worktrees" in str(path))
        ccmux(lab, "send", "--wait", own.id, "Go [[ say first ]]")
        first = shown(lab, own.id)["id"]
        ccmux(lab, "send", "--command", own.id, f"/cd {shop.path}")
        until(lambda: cwd(own), shop.path)
        assert shown(lab, own.id)["id"] != first
        with narrow(own):  # its title tells the two apart
            assert cwd(own) == shop.path and ccmux(lab, "diff", own.id) == ""
        ccmux(lab, "send", "--command", own.id, f"/cd {made}")
        until(lambda: cwd(own), made)
        ccmux(lab, "send", "--command", own.id, "/clear")
        until(lambda: [shown(lab, own.id)[key] for key in ("id", "cwd")], [None, str(made)])
        (made / "work").write_text("x\n")
        assert "b/work" in ccmux(lab, "diff", own.id)
        with narrow(own):  # with no thread, its title proves nothing
            until(lambda: "does not show in which directory" in attempt(lab, "diff", own.id).stderr)
            assert "does not show in which directory" in attempt(lab, "close", own.id, "--worktree").stderr
        assert mine.path.exists()


def test_at_its_first_question_codex_is_where_it_began_whatever_the_shells_title():
    with CodexLab() as lab:
        Repository.made_at(lab.project())
        (fresh := Repository.made_at(lab.home / "fresh")).write({"new": "x\n"})
        earlier = lab.start_codex()
        ccmux(lab, "send", "--wait", earlier.id, "Go [[ say x ]]")
        pane = ccmux(lab, "new", "-C", fresh.path, "--program=codex")
        lab.tmux("select-pane", "-t", pane, "-T", lab.project().name)
        assert shown(lab, pane)["state"] == "waiting" and "b/new" in ccmux(lab, "diff", pane)


def test_a_codex_that_is_cleared_soon_after_its_first_prompt_is_at_rest():
    with CodexLab() as lab:
        shop = Repository.made_at(lab.project())
        ccmux(lab, "new", "-C", shop.path, "--program=codex", "--worktree=task", "--wait", "Go [[ say x ]]")
        ccmux(lab, "send", "--command", "task", "/clear")
        # A start would pass for work for 30 seconds.
        until(lambda: itemgetter("id", "state")(shown(lab, "task")), (None, "idle"), patience=10)


def test_codex_tasks_of_one_name_that_begin_at_once_in_one_directory_get_their_own_replies():
    def task(number):
        prompt = f"Review [[ wait {number} & say r{number} ]]"
        return ccmux(lab, "new", "-C", shop.path, "--program=codex", "--wait", prompt)

    with CodexLab() as lab, ThreadPoolExecutor() as pool:
        shop = Repository.made_at(lab.project())
        assert list(pool.map(task, range(4))) == ["r0", "r1", "r2", "r3"]


def test_a_fork_of_codexs_has_the_sandbox_that_its_parent_last_had():
    with CodexLab() as lab:
        Repository.made_at(lab.project())
        first = lab.start_codex(args=["--sandbox", "read-only"])
        ccmux(lab, "send", "--wait", first.id, "Go [[ say first ]]")
        thread = shown(lab, first.id)["id"]
        ccmux(lab, "close", first.id)  # with no monitor, its flags are on no record
        assert (
            ccmux(lab, "new", "--fork", thread, "--worktree", "other", "--wait", "On [[ say forked ]]")
            == "forked"
        )
        records = map(json.loads, Path(shown(lab, "other")["transcript"]).read_text().splitlines())
        assert {
            one["payload"]["sandbox_policy"]["type"] for one in records if one["type"] == "turn_context"
        } == {"read-only"}
