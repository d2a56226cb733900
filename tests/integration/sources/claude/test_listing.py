"""Which sessions the commands and the monitor list."""

import json
import os
import re
import signal

import pytest

from tests.support.recent import recent
from tests.support.world import until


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

    staying, leaving = started.claude("api", status="busy"), started.claude("web")
    leaving.work()
    leaving.call("Read")
    leaving.shows("● claude [0] 🔧 Read")  # so the monitor knows its transcript
    until(segment, lambda text: "web" in text)
    leaving.kill()
    leaving.session_file.unlink()
    until(segment, "api")
    assert [session["id"] for session in started.sessions()] == [staying.session_id]
    os.kill(monitor := started.monitor_pid, signal.SIGKILL)
    until(lambda: started.monitor_pid, lambda pid: pid != monitor)
    started.ccmux("start")
    assert segment() == "api"
