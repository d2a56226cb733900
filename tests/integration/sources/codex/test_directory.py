"""In which directory a Codex works, which need not be its process's."""

import json
import os
import signal
from itertools import product

import pytest

from ccmux.dashboard.new_task import NewTask
from ccmux.demo.codex_scribe import CodexScribe
from ccmux.model.screen import Pane, Screen
from ccmux.model.session import Session
from ccmux.sources.codex.directory import FooterWatch, by_threads, titled
from ccmux.sources.codex.formats.screen import possible_directories
from ccmux.sources.codex.processes import Viewer
from tests.support.codex import Codex, name_thread, new_id, next_millisecond
from tests.support.repository import Repository
from tests.support.terminal import Terminal
from tests.support.world import CCMUX, is_alive, until

HINTS = "  ← for agents · ? for shortcuts"


@pytest.mark.parametrize(
    ("footer", "width", "readings"),
    [
        (["  GPT default · ~/my shop", HINTS], 80, ["~/my shop"]),
        (["  GPT default · ~/my shop", HINTS], 26, ["~/my shop"]),
        (["  GPT default · ~/my shop", "      ⚠ 1 warning"], 26, ["~/my shop"]),
        (["  GPT default · ~/my shop", "  esc again to edit"], 80, ["~/my shop"]),
        (["  GPT default · /srv/shop · /etc", HINTS], 33, ["/srv/shop"]),
        (["  GPT default · ~                Plan mode", HINTS], 42, ["~"]),
        (["  GPT default · ~/my", "  shop · Go", HINTS], 22, ["~/myshop", "~/my shop"]),
        (
            ["  GPT default", "  · ~/shop/", "  .trees/task"],
            16,
            ["~/shop/.trees/task", "~/shop/ .trees/task"],
        ),
        (["  GPT default", "  · ~/shop/", "  .trees/ta…", HINTS], 16, []),
        (["  GPT default · ~/shop"], 22, []),
        (["  GPT default · 100% left", HINTS], 80, []),
        (["  /init  create a file"], 80, []),
    ],
)
def test_the_footer_counts_only_if_it_has_the_whole_path(footer, width, readings):
    rows = ("› Ask Codex to do anything", "─" * width, *footer)
    assert possible_directories(Screen(rows=rows, width=width, cursor=(2, 0))) == readings


def test_below_an_empty_box_the_path_may_be_the_only_item():
    screen = Screen(rows=("› Ask", "─", "  /srv"), width=80, cursor=(2, 0), is_faint_after_cursor=True)
    assert possible_directories(screen) == ["/srv"]


def test_a_footer_is_read_again_only_if_it_was_hidden_or_keys_have_come_and_the_pane_was_drawn(tmp_path):
    footers, tty = ["  GPT", f"  GPT · {tmp_path} · Go", "  GPT · / · Go"], tmp_path / "tty"
    tty.touch()
    watch = FooterWatch(lambda _: Screen(rows=("› Ask", "─", footers.pop(0)), width=500, cursor=(2, 0)))

    def look(now, drawn_at, typed_at=0):
        os.utime(tty, (typed_at, drawn_at))
        watch.update(Pane(id="%1", pid=1, tty=str(tty)), os.getpid(), "occasion", now)
        return watch.directory, watch.check_at is not None

    assert look(100, drawn_at=50) == look(200, drawn_at=50) == (None, True)
    assert look(300, drawn_at=299)[0] == str(tmp_path)
    assert look(400, drawn_at=399) == (str(tmp_path), False)
    assert look(500, drawn_at=499, typed_at=490)[0] == "/"
    assert look(600, drawn_at=599, typed_at=490) == ("/", False)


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


def show_footer(tmux, codex, directory):
    tmux.write_to(codex.pane, f"\x1b[H\x1b[2J› Ask\r\n\r\n  GPT · {directory} · Go\x1b[1;3H")


def title_items(*items):
    return ["-c", f"tui.terminal_title={list(items)}"]


def unprompted(tmux, title, arguments=()):
    """A Codex that began in the shop, and has since turned to a thread with no prompt."""
    codex = Codex(tmux, "shop", arguments)
    lock = tmux.home / f".codex/thread-writer-locks/{new_id()}.lock"
    lock.parent.mkdir()
    codex.run(f"exec 9> {lock}")
    codex.set_title(title)
    until(lambda: tmux.sessions()[0]["id"], None)
    return codex


def moved(tmux, directory, title, arguments=()):
    """A Codex that began in the shop. As `/cd` does, it has forked its thread under the same name."""
    codex = Codex(tmux, "shop", arguments)
    next_millisecond()
    fork = codex.fork = CodexScribe(tmux.home / ".codex", str(directory))
    for thread in (codex, fork):
        thread.prompt()
        thread.say()
        name_thread(tmux.home / ".codex", thread, "Go")
    codex.hold(fork)
    codex.set_title(title)
    return codex


def test_a_guessed_directory_is_used_by_no_command_but_a_plain_close(tmux):
    shop = Repository.made_at(tmux.home / "shop")
    twin = shop.worktree(tmux.home / "trees/shop", "--detach")
    shop.write({"left": "x\n"})
    twin.write({"there": "x\n"})
    codex = moved(tmux, twin.path, "Go | shop")
    for command in (["diff"], ["close", "--worktree"], ["new", "--fork"]):
        assert "directory it works; close any dialog there" in tmux.refusal(*command, codex.pane)
    assert json.loads(tmux.ccmux("show", codex.pane, "--json").stdout)["changes"] is None
    top = Terminal(tmux, CCMUX, "-S", tmux.socket, "top", size=(100, 24))
    top.shows("idle")
    top.press("d")
    top.shows("does not show in which directory")
    show_footer(tmux, codex, twin.path)
    top.shows("there", "+1 −0")
    tmux.write_to(codex.pane, "\x1b[2J")
    tmux.ccmux("close", codex.pane)
    assert not is_alive(codex.pid)


@pytest.mark.parametrize("is_a_guess", [False, True])
def test_the_dashboard_offers_a_fork_only_of_a_session_whose_directory_is_known(is_a_guess):
    form = NewTask(None, Session(program="codex", cwd="/shop", transcript="x", is_cwd_a_guess=is_a_guess))
    form.vary("tab")
    assert form.heading("").startswith("New" if is_a_guess else "Fork")


@pytest.mark.parametrize(("items", "title"), [("thread,project", "task"), ("thread,activity", "")])
def test_a_worktree_stays_if_another_codex_may_have_moved_into_it(tmux, items, title):
    shop = Repository.made_at(tmux.home / "shop")
    task, other = (shop.worktree(tmux.home / name) for name in ("task", "other"))
    codex = unprompted(tmux, title or "GPT", title_items(*items.split(",")))
    panes = [tmux.claude(name).pane for name in ("task", "other")]

    assert "shop may be in its worktree" in tmux.refusal("close", panes[0], "--worktree", "--force")
    tmux.ccmux("close", panes[1], "--worktree", check=False)
    assert other.path.exists() == (not title)  # a project of another name rules it out
    show_footer(tmux, codex, "~/shop")
    until(lambda: "GPT ·" in tmux.tmux("capture-pane", "-p", "-t", codex.pane))
    tmux.ccmux("close", panes[0], "--worktree")
    assert not task.path.exists()


@pytest.mark.parametrize(("title", "arguments"), [("Go | task", ()), ("task", title_items("project"))])
def test_with_no_footer_the_titles_project_tells_where_it_has_moved(tmux, title, arguments):
    task = Repository.made_at(tmux.home / "shop").worktree(tmux.home / "task")
    task.write({"there": "x\n"})
    codex = moved(tmux, task.path, title, arguments)
    (session,) = tmux.sessions()
    assert (session["cwd"], session["id"]) == (str(task.path), codex.fork.session_id)
    assert "b/there" in tmux.ccmux("diff", codex.pane).stdout


def test_of_two_threads_in_doubt_a_busy_title_means_the_one_at_work(tmux):
    twin = Repository.made_at(tmux.home / "shop").worktree(tmux.home / "trees/shop", "--detach")
    codex = moved(tmux, twin.path, "⠼ Go | shop")
    codex.fork.prompt()
    assert [one["id"] for one in tmux.sessions()] == [codex.fork.session_id]


def task_in(tmux, began_in, works_in=None):
    """One of several with the same prompt. If it has moved, it did so before that."""
    codex = Codex(tmux, began_in)
    next_millisecond()
    thread = CodexScribe(tmux.home / ".codex", str(tmux.home / (works_in or began_in)))
    thread.prompt()
    name_thread(tmux.home / ".codex", thread, "Go")
    codex.set_title("[ ! ] Action Required | Go | shop")
    return codex, thread


@pytest.mark.parametrize("has_moved", [False, True])
def test_of_tasks_with_one_name_each_is_where_it_began_unless_any_has_moved(tmux, has_moved):
    for folder in "abc":
        Repository.made_at(tmux.home / folder / "shop").write({folder: "x\n"})
    tasks = [task_in(tmux, "a/shop", has_moved and "b/shop"), task_in(tmux, "b/shop", has_moved and "c/shop")]
    for (codex, _), (_, thread) in product(tasks, tasks):  # as a daemon does for both
        codex.hold(thread)
    for (codex, _), folder in zip(tasks, "ab", strict=True):
        if has_moved:
            assert "does not show" in tmux.refusal("diff", codex.pane)
        else:
            assert f"+++ b/{folder}\n" in tmux.ccmux("diff", codex.pane).stdout


def test_the_titles_project_counts_for_more_than_where_it_began():
    viewer = Viewer(None, None, "", None, began_in="/shop", cwd="/shop")
    assert by_threads(viewer, "Go | task", {"/shop", "/task"}, {"/shop"}).cwds == {"/task"}


def test_after_a_move_a_pane_that_asks_is_where_its_turn_is(tmux):
    twin = Repository.made_at(tmux.home / "shop").worktree(tmux.home / "trees/shop", "--detach")
    twin.write({"there": "x\n"})
    codex = moved(tmux, twin.path, "[ ! ] Action Required | Go | shop")
    assert "does not show" in tmux.refusal("diff", codex.pane)
    codex.fork.prompt()
    assert "b/there" in tmux.ccmux("diff", codex.pane).stdout


@pytest.mark.parametrize("was_in_a_worktree", [True, False])
def test_its_old_name_removes_its_new_worktree_unless_that_name_is_a_worktrees(started, was_in_a_worktree):
    home = started.home
    repository = Repository.made_at(home / ("api" if was_in_a_worktree else "shop"))
    task = repository.worktree(home / "task")
    if was_in_a_worktree:
        Repository.made_at(home / "other").worktree(home / "shop")
    codex = Codex(started, "elsewhere", ["-C", "../shop"])
    codex.record("event_msg", type="thread_settings_applied", thread_settings={"cwd": str(home / "shop")})
    codex.prompt()
    codex.say()
    codex.shows("✓ codex [0]")  # the monitor keeps its label from now on
    codex.record("event_msg", type="thread_settings_applied", thread_settings={"cwd": str(task.path)})
    name_thread(home / ".codex", codex, "Go")
    codex.set_title("Go | task")
    said = started.ccmux("close", "shop", "--worktree", "--force", check=False).stderr
    assert ("shop is another worktree" in said, task.path.exists()) == (was_in_a_worktree, was_in_a_worktree)


def test_a_move_within_one_checkout_leaves_no_doubt_of_its_diff(tmux):
    (shop := Repository.made_at(tmux.home / "shop")).write({"api/new": "x\n"})
    assert "b/api/new" in tmux.ccmux("diff", moved(tmux, shop.path / "api", "Go | shop").pane).stdout


def test_a_folder_that_is_named_like_a_thread_does_not_count_as_that_thread(tmux):
    codex = moved(tmux, tmux.home / "shop", "Go")
    name_thread(tmux.home / ".codex", codex, "Other")
    (tmux.home / "Go").mkdir()
    show_footer(tmux, codex, "~/Go")
    lock = tmux.home / f".codex/{new_id()}.lock"
    codex.run(f"exec 9> {lock}")
    until(lambda: tmux.sessions()[0]["cwd"], str(tmux.home / "Go"))


def test_before_a_prompt_only_the_footer_proves_where_it_is(tmux):
    Repository.made_at(tmux.home / "shop")
    twin = Repository.made_at(tmux.home / "old trees/shop")
    twin.write({"there": "x\n"})
    codex = unprompted(tmux, "shop")
    assert "does not show in which directory" in tmux.refusal("diff", codex.pane)
    tmux.tmux("resize-window", "-t", codex.pane, "-x", "20")
    show_footer(tmux, codex, "~/old\r\n  trees/shop")
    until(lambda: tmux.ccmux("diff", codex.pane, check=False).stdout, lambda patch: "b/there" in patch)


def test_it_begins_where_its_flag_says(tmux):
    unprompted(tmux, "task", ["-C", "../task"])
    assert tmux.sessions()[0]["cwd"] == str(tmux.home / "task")


@pytest.mark.parametrize("is_displaced", [False, True])
def test_the_title_of_a_suspended_codex_proves_nothing(tmux, is_displaced):
    task = Repository.made_at(tmux.home / "shop").worktree(tmux.home / "task")
    codex = unprompted(tmux, "shop")
    os.kill(codex.pid, signal.SIGSTOP)
    until(lambda: tmux.sessions()[0]["state"], "suspended")
    if is_displaced:
        tmux.claude("other", pane=codex.pane)
    said = tmux.refusal("close", tmux.claude("task").pane, "--worktree")
    assert "shop may be in its worktree" in said and "with fg" in said
    assert task.path.exists()


def test_nor_does_it_for_one_that_has_a_thread(tmux):
    task = Repository.made_at(tmux.home / "shop").worktree(tmux.home / "task")
    codex = moved(tmux, task.path, "shop", title_items("project"))
    os.kill(codex.pid, signal.SIGSTOP)
    until(lambda: tmux.sessions()[0]["state"], "suspended")
    assert "with fg" in tmux.refusal("diff", codex.pane)


def test_with_neither_title_nor_footer_threads_that_are_all_in_one_checkout_tell(tmux):
    Repository.made_at(tmux.home / "shop").write({"new": "x\n"})
    codex = Codex(tmux, "shop")
    codex.set_title("some host")
    codex.prompt()
    assert "b/new" in tmux.ccmux("diff", codex.pane).stdout
