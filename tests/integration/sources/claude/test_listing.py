"""Which sessions are listed, and what they are called."""

import json
import os
import re
import signal
import time

import pytest

from ccmux.demo.scribe import Scribe
from tests.support import records as r
from tests.support.looks import look
from tests.support.world import until


def recent(world, cwd="/work/webapp", *, created=60, updated=0):
    """A transcript with no process. Its times are given in seconds ago."""
    scribe, now = Scribe(world.config, cwd), time.time()
    scribe.clock = now - created
    scribe.prompt()
    scribe.clock = now - updated
    scribe.say()
    os.utime(scribe.transcript, (scribe.clock, scribe.clock))
    return scribe


def labels(**settings):
    return {session.id: session.label for session in look(**settings)}


def test_13_helper_folders_and_agents_files_are_no_sessions(world):
    real = recent(world)
    recent(world, "/home/dev/.claude-mem/observer")
    recent(world, "/tmp/claude-plugins/x")
    real.transcript.with_name("agent-a1.jsonl").write_bytes(real.transcript.read_bytes())
    real.launch("reviewer")
    assert labels() == {real.session_id: "webapp"}


@pytest.mark.parametrize(("timeout", "count"), [(180, 0), (400, 1), (0, 1)])
def test_the_idle_timeout(world, timeout, count):
    recent(world, created=300, updated=200)
    assert len(labels(idle_timeout=timeout)) == count


def test_a_session_that_was_cleared_is_dropped_until_its_next_message(world):
    scribe = recent(world)
    scribe.prompt("<command-name>/clear</command-name>")
    scribe.prompt("<local-command-stdout></local-command-stdout>")
    assert labels() == {}
    scribe.prompt("More")
    assert len(labels()) == 1


def test_a_session_whose_process_wrote_its_costs_has_exited(world):
    scribe = recent(world)
    scribe.record("cost-state")
    assert labels() == {}
    scribe.prompt("Resumed")
    assert len(labels()) == 1


def test_a_superseded_session_goes_and_those_side_by_side_stay(world):
    recent(world, created=150, updated=120)
    second, first = recent(world, created=80, updated=20), recent(world, created=100, updated=10)
    assert labels() == {first.session_id: "webapp", second.session_id: "webapp-2"}


def test_a_live_process_outranks_every_rule(world):
    claude = world.claude_outside("claude-mem")
    claude.prompt("<command-name>/clear</command-name>")
    os.utime(claude.transcript, (1, 1))
    assert labels() == {claude.session_id: "claude-mem"}


def test_a_session_that_was_killed_is_not_recent(world):
    claude = world.claude_outside()
    claude.work()
    claude.kill()
    assert labels() == {}


def test_with_no_directory_on_record_the_folder_names_it(world):
    (folder := world.config / "projects/-Users-ed-work-api").mkdir(parents=True)
    (folder / "s.jsonl").write_bytes(r.encode(r.user("Go")))
    assert labels() == {"s": "ed-work-api"}


def test_live_sessions_are_numbered_by_process_and_keep_their_numbers_across_clear(world):
    first = world.claude_outside()
    second = world.claude_outside()
    second.work()
    first.work()
    first.clear()
    first.status("idle")
    assert labels() == {first.session_id: "webapp", second.session_id: "webapp-2"}


def test_an_option_names_more_config_directories(world):
    claude = world.claude_outside(config=world.home / "work-account")
    assert labels() == {}
    assert labels(config_dirs=("~/work-account",)) == {claude.session_id: "webapp"}


@pytest.mark.parametrize("content", [b"", b'{"pid": 1', b"[]", b'{"pid": "x"}', b"\xff\0", b"[" * 100_000])
def test_a_torn_empty_or_foreign_file_costs_only_its_row(world, content):
    claude = world.claude_outside()
    claude.tasks(1, 2)
    tasks = f"tasks/{claude.session_id}/9.json"
    for name in (
        "sessions/7.json",
        "jobs/bad/state.json",
        "jobs/good/state.json",
        "daemon/roster.json",
        tasks,
    ):
        (world.config / name).parent.mkdir(parents=True, exist_ok=True)
        (world.config / name).write_bytes(b'{"state": "done"}' if "good" in name else content)
    live, job = world.sessions("--all")
    assert (live["tasks"]["total"], job["job"]) == (2, {"id": "good", "state": "done"})
    assert len(world.sessions()) == 1


def test_zombies_are_counted_in_the_footer_only(world):
    (world.config / "daemon").mkdir(parents=True)
    (world.config / "daemon/roster.json").write_text(json.dumps({"workers": {"z": {"pid": 2**22 + 1}}}))
    assert world.sessions("--all") == []
    assert "1 zombie" in world.ccmux("status").stdout


def test_the_window_comes_from_an_option_then_from_the_process(tmux):
    claude = tmux.claude(arguments=["--model", "claude-sonnet-4-5[1m]"], status="busy")
    claude.model = "claude-sonnet-4-5"
    claude.say()
    assert tmux.sessions()[0]["context"] == {
        "tokens": 20_000,
        "window": 10**6,
        "percent": 2,
        "estimated": False,
    }
    tmux.option("window-claude-sonnet-4-5", "80k")
    assert tmux.sessions()[0]["context"]["percent"] == 25


def test_a_recent_session_comes_and_goes_in_the_monitor(started):
    started.option("idle-timeout", "3")
    started.ccmux("start")
    scribe = recent(started)
    until(lambda: scribe.say() or started.format("#{ccmux_sessions}"), lambda text: "webapp" in text)
    until(lambda: started.format("#{ccmux_sessions}"), "")


def test_an_exit_that_the_monitor_saw_is_known_to_every_command_and_to_its_successor(started):
    def segment():
        return re.sub(r"#\[.*?\]", "", started.format("#{ccmux_sessions}"))

    staying, leaving = started.claude("a/api", status="busy"), started.claude("b/api")
    leaving.work()
    leaving.call("Read")
    leaving.shows("● claude [0] 🔧 Read")  # so the monitor knows its transcript
    until(segment, lambda text: "b/api" in text)
    leaving.kill()
    leaving.session_file.unlink()
    until(segment, "api")
    assert [session["id"] for session in started.sessions()] == [staying.session_id]
    os.kill(monitor := started.monitor_pid, signal.SIGKILL)
    until(lambda: started.monitor_pid, lambda pid: pid != monitor)
    started.ccmux("start")
    assert segment() == "api"


@pytest.mark.parametrize(("age", "state"), [(0, "working"), (60, "failed")])
def test_without_proc_a_workers_pid_must_be_older_than_the_roster(world, monkeypatch, age, state):
    monkeypatch.setenv("CCMUX_PORTABLE", "1")
    pid = world.spawn("sleep", "999").pid
    world.job("j", state="working")
    roster = world.roster(pid, j=pid)
    os.utime(roster, (time.time() - age,) * 2)
    assert [session.state for session in look(with_finished_jobs=True)] == [state]
