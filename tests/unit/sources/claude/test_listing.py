"""Which sessions are listed, and what they are called."""

import os
import time

import pytest

from tests.support import records as r
from tests.support.looks import look
from tests.support.recent import recent


def labels(**settings):
    return {session.id: session.label for session in look(**settings)}


def test_helper_folders_and_agents_files_are_no_sessions(world):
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


@pytest.mark.parametrize(("age", "state"), [(0, "working"), (60, "failed")])
def test_without_proc_a_workers_pid_must_be_older_than_the_roster(world, monkeypatch, age, state):
    monkeypatch.setenv("CCMUX_PORTABLE", "1")
    pid = world.spawn("sleep", "999").pid
    world.job("j", state="working")
    roster = world.roster(pid, j=pid)
    os.utime(roster, (time.time() - age,) * 2)
    assert [session.state for session in look(with_finished_jobs=True)] == [state]
