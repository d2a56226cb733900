"""Which sessions are listed, and what they are called."""

import os
import time

import pytest

from ccmux.demo.scribe import Scribe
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


def in_mid_call(world, age, version="2.1.358"):
    """A transcript with no process, whose file is new."""
    scribe = Scribe(world.config, str(world.home / "webapp"))
    scribe.clock = time.time() - age
    scribe.record("user", message={"content": "Go"}, version=version)
    scribe.call("Bash")
    return scribe


@pytest.mark.parametrize(
    ("age", "timeout", "states"),
    [(0, 180, ["working"]), (100, 180, ["unknown"]), (200, 180, []), (9e6, 0, ["unknown"])],
)
def test_a_copied_transcript_is_as_old_as_its_records(world, age, timeout, states):
    in_mid_call(world, age)
    assert [session.state for session in look(idle_timeout=timeout)] == states


def test_a_call_that_was_held_back_does_not_make_a_transcript_old(world):
    scribe = in_mid_call(world, 700)
    scribe.clock = None
    scribe.record("call-started", toolUseId="c", name="Bash")
    scribe.clock = time.time() - 600
    scribe.respond(r.use("c"))
    assert [session.state for session in look()] == ["working"]


@pytest.mark.parametrize(("kind", "more"), [("progress", {}), ("user", {"isSidechain": True})])
def test_a_record_that_tells_nothing_else_still_shows_that_it_is_being_written(world, kind, more):
    scribe = in_mid_call(world, 60)
    scribe.clock = None
    scribe.record(kind, **more)
    assert [session.state for session in look()] == ["working"]


def test_an_old_version_is_recent_only_while_a_process_could_be_writing(world):
    scribe = in_mid_call(world, 0, "2.1.210")
    assert list(labels()) == [scribe.session_id]  # only its transcripts are shared with this machine
    (world.config / "history.jsonl").write_bytes(r.encode({"display": "Go", "sessionId": scribe.session_id}))
    assert labels() == {}
    neighbour = world.claude_outside()
    assert list(labels()) == [neighbour.session_id]
    neighbour.session_file.unlink()
    assert list(labels()) == [scribe.session_id]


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
    assert labels(idle_timeout=0) == {"s": "ed-work-api"}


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
