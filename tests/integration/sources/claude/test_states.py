"""A session's state, where its files are missing, odd or not the whole story."""

import json
import os
import time
from pathlib import Path

import pytest

from tests.support.records import notice_text
from tests.support.terminal import Terminal
from tests.support.world import Claude, until

TRUST = "Trust this folder?\r\n ❯ No, exit\r\n   Yes\r\n enter to confirm · esc to cancel\r\n"


def test_a_nested_agent_with_an_empty_file_costs_only_its_name(started):
    claude = started.claude(status="busy")
    middle = claude.launch("reviewer", parent=claude.launch("lead"))
    claude.launch("Explore", parent=middle)
    claude.agent_file(middle, "meta.json").write_text("")
    assert {agent["type"] for agent in started.sessions()[0]["agents"]} >= {"lead", "Explore"}


@pytest.mark.parametrize("odd", [{"name": {"text": "a"}}, {"sessionId": 7}, {"startedAt": [], "kind": 1}])
def test_a_field_in_a_new_shape_freezes_no_title(started, odd):
    claude = started.claude(status="busy")
    claude.shows("● claude [0]")
    claude.status("waiting", "permission prompt", **odd)
    claude.shows("◆ claude [0] · permission")


def test_with_nothing_to_go_by_it_is_unknown_and_doctor_says_why(tmux):
    claude = tmux.claude(status="no file")
    assert "still unknown" in tmux.ccmux("wait", claude.pane, "--timeout", "0.2", check=False).stderr
    assert "its state is unknown: no session file" in tmux.ccmux("doctor", check=False).stdout


def test_a_session_file_that_is_swept_leaves_the_work_in_sight(started):
    first, second = started.claude(status="busy"), started.claude(status="busy")
    for claude in (first, second):
        claude.set_title("✳ Claude Code")
        claude.prompt()
        claude.call("Read")
        claude.shows("● claude [0] 🔧 Read")
        claude.session_file.unlink()
    first.call("Bash")
    first.shows("● claude [0] 🔧 Bash")
    second.shows("● claude [0] 🔧 Read")


def test_two_processes_on_one_conversation_show_only_what_is_surely_their_own(started):
    first, second = started.claude(status="busy"), started.claude()
    second.session_id = first.session_id
    second.status("idle")
    first.launch("evaluator")
    first.shows("● claude [0] 🤖 evaluator")
    second.status("busy")
    second.call("Bash", second.launch("reviewer"))
    for claude in (first, second):
        claude.shows("● claude [0]")
    second.kill()
    until(lambda: "claude [" not in second.title)
    first.call("Read")
    first.shows("● claude [0] 🔧 Read")


def test_wait_waits_for_the_prompt_in_the_arguments(world):
    claude = world.claude_outside(arguments=["--", "task"])
    assert "still working" in world.ccmux("wait", "webapp", "--timeout", "1", check=False).stderr
    claude.work()
    claude.rest()
    world.ccmux("wait", "webapp")


def test_the_trust_dialog_needs_you_until_the_session_begins(started):
    claude = started.claude(status="no file")
    claude.shows("○ claude [0]")
    started.write_to(claude.pane, TRUST)
    claude.shows("◆ claude [0] · permission")
    assert started.sessions()[0]["state"] == "waiting"
    claude.status("idle")
    claude.shows("○ claude [0]")


def test_with_no_status_the_screen_tells_a_call_that_asks_from_one_that_runs(started):
    claude = started.claude(status=None)
    claude.prompt()
    claude.call("Read")
    claude.shows("● claude [0] 🔧 Read")
    started.write_to(claude.pane, "\r\n Do you want to proceed?\r\n ❯ 1. Yes\r\n   2. No\r\n")
    claude.call("Bash")
    claude.shows("◆ claude [0] 🔧 Bash · permission")


@pytest.mark.skipif(os.environ.get("CCMUX_PORTABLE") == "1", reason="namespaces are Linux's")
@pytest.mark.parametrize("has_own_mounts", [False, True])
def test_a_sandbox_is_followed_through_its_inner_pid(started, has_own_mounts):
    (volume := started.home / "volume").mkdir()
    (inside := started.home / "inside").mkdir()
    (box := started.home / "box.sh").write_text(
        f"mount --bind {volume} {inside}\n" * has_own_mounts + 'exec "$@"\n'
    )
    command, _ = started.stand_in(
        "shop", config=inside, wrapper=f"unshare -Urm --pid --fork --kill-child sh {box}"
    )
    started.type("%0", command)
    [session] = until(started.sessions)
    claude = Claude(started, volume if has_own_mounts else inside, session["cwd"], 1, "%0")
    started.callback(os.kill, session["pid"], 9)
    claude.set_title("✳ Claude Code")
    proc = Path(f"/proc/{session['pid']}")
    ticks, namespace = (proc / "stat").read_text().split()[21], os.readlink(proc / "ns/pid")
    claude.status("waiting", "permission prompt", procStart=ticks, pidDomain=f"linux:0:{namespace}")
    claude.call("Bash")
    claude.shows("◆ claude [0] 🔧 Bash · permission")
    assert [one["transcript"] for one in started.sessions()] == [str(claude.transcript)]


def test_a_teammate_works_asks_in_its_leads_pane_and_rests(started):
    lead = started.claude(status="busy")
    mate = started.claude(arguments=["--agent-name", "rita", "--team-name", "t"], status="no file")

    def team(is_active):
        member = {"name": "rita", "backendType": "tmux", "isActive": is_active}
        (path := started.config / "teams/t/config.json").parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps({"name": "t", "leadSessionId": lead.session_id, "members": [member]}))

    team(True)
    mate.shows("● claude [0]")
    mate.record("user", message={"content": "Go"}, teamName="t", agentName="rita")
    lead.say()
    lead.ask()
    mate.shows("◆ claude [0] · permission")
    lead.status("busy")
    mate.say()
    team(False)
    lead.say()
    for claude in (lead, mate):
        claude.shows("✓ claude [0]")


def test_a_shared_task_list_and_a_window_come_from_the_settings(world):
    claude = world.claude_outside()
    claude.model = "claude-opus-5-6"
    claude.say()
    (world.config / "settings.json").write_text('{"autoCompactWindow": 500000, "apiKeyHelper": "x"}')
    (local := Path(claude.cwd) / ".claude/settings.local.json").parent.mkdir()
    local.write_text('\ufeff{"autoCompactWindow": 250000, "env": {"CLAUDE_CODE_TASK_LIST_ID": "a/b"}}')
    for file in (local, world.config / "settings.json"):
        os.utime(file, (1, 1))
    claude.session_id = "a-b"
    claude.tasks(1, 2)
    [session] = world.sessions()
    assert (session["context"]["window"], session["context"]["estimated"]) == (250_000, False)
    assert session["tasks"]["total"] == 2
    os.utime(local, (time.time() + 60,) * 2)
    assert world.sessions()[0]["context"]["estimated"]


def test_a_running_session_keeps_its_window_when_another_stores_one(started):
    claude = started.claude()
    claude.model = "claude-opus-5-6"
    claude.tokens = 100_000
    claude.say()
    until(lambda: "~25%" in started.format("#{E:@ccmux_label}", claude.pane))
    (new := started.config / "new").write_text('{"autoCompactWindow": 200000}')
    os.utime(new, (time.time() + 60,) * 2)
    new.rename(started.config / "settings.json")
    claude.tokens = 120_000
    claude.say()
    until(lambda: "~30%" in started.format("#{E:@ccmux_label}", claude.pane))


def test_why_it_has_stopped_is_on_the_label_and_in_the_table(started):
    client, claude = Terminal(started), started.claude(pane="%0")
    claude.work()
    for tail in (["hash"], [], []):
        claude.record("api-request", querySource="repl_main_thread", tail=tail)
    client.shows("● webapp · retry 2")
    resets = int(time.time()) + 3600
    message = {"model": "<synthetic>", "content": "You've hit your limit"}
    limit = {"apiError": "usage_limit_reached", "quotaLimits": {"resetsAt": resets}}
    claude.record("assistant", message=message, isApiErrorMessage=True, **limit)
    claude.status("idle")
    text = time.strftime("limit, resumes %H:%M", time.gmtime(resets))
    client.shows(f"✗ webapp · {text}")
    assert text in started.ccmux("status").stdout
    [session] = started.sessions()
    assert (session["error"], session["retries"]) == ("You've hit your limit", None)
    assert session["resumes"] == time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(resets))
    claude.record("system", subtype="informational", content="Automatic continue cancelled")
    client.lacks("resumes")


def test_work_that_the_status_does_not_count_is_found_far_back(world):
    claude = world.claude_outside(status="busy")
    receipt = 'MCP tool "ci/build" is still running after 120s. It was moved to the background as task k1'
    claude.answer(claude.call("CronCreate"), id="t", nextFireAt=(time.time() + 600) * 1000)
    claude.answer(claude.call("mcp__ci__build"), text=receipt)
    for _ in range(30):
        claude.answer(claude.call("Read"), text="x" * 100_000)
    claude.say()
    time.sleep(1.2)  # so that all of it is older than the idle status's cutoff
    claude.status("idle")
    idle_at = time.time()
    until(lambda: time.time() > idle_at + 1.1)
    [session] = world.sessions()
    assert session["resumes"] and [one["name"] for one in session["background"]] == ["mcp__ci__build"]


def test_an_agent_that_waits_for_its_command_runs_also_after_clear(started):
    claude = started.claude(status="busy")
    agent = claude.launch("evaluator")
    claude.answer(claude.call("Bash", agent), agent, backgroundTaskId="b1")
    meta = json.dumps(json.loads(claude.agent_file(agent, "meta.json").read_text()) | {"finished": True})
    claude.agent_file(agent, "meta.json").write_text(meta)
    waits = '<summary>Agent "Work" is waiting on its own background work</summary>'
    claude.record("queue-operation", operation="enqueue", content=notice_text(agent, prose=waits))
    claude.record("queue-operation", operation="remove")
    claude.status("shell", name="before")
    until(lambda: [(one["name"], one["state"]) for one in started.sessions()], [("before", "working")])
    claude.clear()
    claude.agent_file(agent).parent.mkdir(parents=True)
    claude.agent_file(agent, "meta.json").write_text(meta)
    claude.status("shell")
    [session] = started.sessions()
    assert (session["state"], [one["type"] for one in session["agents"]]) == ("working", ["evaluator"])
    claude.notify(agent, "", "killed")
    claude.status("idle")
    claude.shows("○ claude [0] · before")
