"""`status`, `watch` and `wait`, with neither the monitor nor a tmux server."""

import json
import time
from pathlib import Path

import pytest

from ccmux.text import cells
from tests.support.terminal import Terminal
from tests.support.world import CCMUX, until


def test_the_table_fits_and_is_coloured_only_on_a_terminal_that_wants_it(world):
    claude = world.claude_outside("日本語-project")
    claude.status("waiting", "permission prompt", name="a name that is long enough to be cut \x1b[31m")
    claude.call("Bash")
    piped = world.ccmux("status", env={"PATH": str(world.home)}).stdout
    assert "long enough" in piped and "◆ waiting" in piped and "\x1b" not in piped
    for width in (30, 50, 80):
        lines = world.ccmux("status", env={"COLUMNS": str(width)}).stdout.splitlines()
        assert len(lines) == 2 and max(map(cells, lines)) <= width
    for variables, colour in (({}, "ff8700"), ({"NO_COLOR": "1"}, "default")):
        assert Terminal(world, CCMUX, "status", env=variables).colour_of("◆ waiting") == colour


def test_with_no_sessions(world):
    assert json.loads(world.ccmux("status", "--json").stdout) == {"schema": 1, "sessions": []}
    assert "No Claude Code sessions" in world.ccmux("status").stdout


def test_watch_prints_each_change_and_ends_quietly_on_a_closed_pipe(world):
    claude = world.claude_outside(status="busy")
    watch = world.spawn_ccmux("watch")

    def change():
        line = json.loads(watch.stdout.readline())
        return line["event"], line["state"]

    assert change() == ("added", "working")
    claude.ask()
    assert change() == ("changed", "waiting")
    claude.kill()
    assert change() == ("removed", "ended")
    watch.stdout.close()
    assert (watch.wait(20), watch.stderr.read()) == (0, "")


def waiting(world, *arguments):
    """A `ccmux wait` that has chosen its session and gone to sleep."""
    process = world.spawn_ccmux("wait", *arguments)
    until(Path(f"/proc/{process.pid}/wchan").read_text, lambda function: "poll" in function)
    return process


def test_wait_outlasts_agents_the_idle_blip_and_clear(world):
    claude = world.claude_outside(status="busy")
    claude.prompt()
    agent = claude.launch("reviewer")
    claude.say()
    wait = waiting(world, claude.session_id[:6], "--until", "idle")
    claude.finish(agent)
    claude.status("idle")
    time.sleep(0.1)
    claude.clear()
    claude.work()
    late = world.ccmux("wait", "webapp", "--timeout", "1.5", check=False)
    assert (late.returncode, "webapp is still working, not idle" in late.stderr) == (1, True)
    assert wait.poll() is None
    claude.rest()
    assert wait.wait(20) == 0


def test_wait_fails_if_the_session_ends_first(world):
    claude = world.claude_outside(status="busy")
    for_idle, for_end = waiting(world, "webapp"), waiting(world, "webapp", "--until", "waiting,ended")
    claude.kill()
    assert (for_idle.wait(20), for_end.wait(20)) == (1, 0)
    assert for_idle.stderr.read() == "ccmux: webapp ended before it was idle\n"


def test_a_session_is_named_by_label_pane_or_id_and_a_bad_name_lists_the_candidates(tmux):
    for project, session_id in (("api", "abc-1"), ("web", "abc-2")):
        claude = tmux.claude(project)
        claude.session_id = session_id
        claude.status("idle")
    for name in ("web", claude.pane, "abc-2"):
        tmux.ccmux("wait", name, "--timeout", "0")
    for name, complaint in (("abc", "matches several"), ("nope", "no session matches"), ("", "no session")):
        result = tmux.ccmux("wait", name, check=False)
        assert result.returncode == 1
        assert complaint in result.stderr and "api (%1 abc-1), web (%2 abc-2)" in result.stderr


@pytest.mark.parametrize("line", ["", "dance", "wait x --until asleep", "wait x --timeout nan", "inspect"])
def test_misuse_exits_with_2(world, line):
    result = world.ccmux(*line.split(), check=False)
    assert (result.returncode, result.stderr.startswith("usage:")) == (2, True)


def test_a_full_disk_under_the_output_gets_one_line(world):
    result = world.run("sh", "-c", '"$0" status --json >/dev/full', CCMUX, check=False)
    assert (result.returncode, result.stderr) == (1, "ccmux: [Errno 28] No space left on device\n")


def test_wait_takes_a_finished_job_only_by_its_id(world):
    world.job("24cec782", state="done", cwd="/work/api")
    world.ccmux("wait", "24cec")
    assert "no session matches" in world.ccmux("wait", "api", check=False).stderr


def test_output_may_be_closed(world):
    assert world.run("sh", "-c", '"$0" status >&-', CCMUX).stderr == ""


def test_a_label_may_be_typed_as_tmux_shows_it(world):
    world.claude_outside("c#")
    world.ccmux("hide", "c♯")
    assert world.sessions()[0]["hidden"]


def test_wait_for_all_or_for_the_first(world):
    api, web, doomed = (world.claude_outside(name, status="busy") for name in ("api", "web", "doomed"))
    both, first = waiting(world, "api", "web"), waiting(world, "--any", "doomed", "api", "web")
    doomed.kill()
    web.rest()
    assert (first.wait(20), first.stdout.read(), both.poll()) == (0, "web\n", None)
    api.rest()
    assert (both.wait(20), both.stdout.read()) == (0, "")


def test_a_label_wins_over_a_file_and_is_unique_among_finished_jobs(world):
    world.claude_outside("a/web").say()
    world.claude_outside("a/web")
    world.job("24cec782", state="done", cwd="/x/web-2")
    (world.home / "web").write_bytes(b"\x7fELF\n")
    assert "main" in world.ccmux("timeline", "web").stdout
    assert len({session["label"] for session in world.sessions("--all")}) == 3


def test_watch_takes_changed_options(tmux):
    tmux.claude(status="busy").say()
    watch = tmux.spawn_ccmux("watch")
    assert json.loads(watch.stdout.readline())["context"]["window"] == 200_000
    tmux.option("window-claude-opus-4-5", "640k")
    assert json.loads(watch.stdout.readline())["context"]["window"] == 640_000


def test_one_look_leaves_the_start_of_a_huge_transcript_unless_a_name_is_there(world):
    claude = world.claude_outside(status="busy")
    claude.record("custom-title", customTitle="early")
    for _ in range(70):
        claude.answer(claude.call("Read"), text="x" * 2**20)
    claude.prompt("Last")
    claude.call("Bash")
    [listed] = world.sessions()
    assert (listed["name"], listed["prompt"], listed["tools"][0]["name"]) == (None, "Last", "Bash")
    assert "Last" in world.ccmux("show", "early").stdout


@pytest.mark.parametrize("status", ["busy", None])
def test_one_look_at_a_huge_transcript_has_a_subagent_that_has_long_been_silent(world, status):
    claude = world.claude_outside(status=status)
    claude.prompt()
    claude.call("Bash", claude.launch("reviewer"))
    for _ in range(70):
        claude.answer(claude.call("Read"), text="x" * 2**20)
    claude.prompt("Last")
    claude.say()
    [listed] = world.sessions()
    assert (listed["state"], listed["agents"][0]["type"], listed["tools"][0]["name"]) == (
        "working",
        "reviewer",
        "Bash",
    )
