"""From a pane to its process, and from the process to its transcript."""

import os
import shutil
import signal
import time

import pytest

from ccmux.demo.scribe import Scribe
from tests.support.world import until


def with_agent(claude, agent_type="reviewer"):
    claude.work()
    return claude.launch(agent_type)


def test_the_title_follows_the_session(started):
    claude = started.claude()
    claude.shows("○ claude [0]")
    reviewer, evaluator = with_agent(claude), claude.launch("evaluator")
    claude.launch("reviewer")
    call = claude.call("Bash", evaluator)
    claude.call("mcp__github__get_issue", reviewer)
    claude.shows("● claude [0] 🤖 evaluator, reviewer 🔧 Bash, github:get_issue")
    claude.finish(reviewer)
    claude.ask()
    claude.shows("◆ claude [0] 🤖 evaluator, reviewer 🔧 Bash · permission")
    claude.answer(call, evaluator)
    claude.fail()
    claude.status("idle", name="checkout")
    claude.shows("✗ claude [0] · checkout")


@pytest.mark.parametrize("name", ["claude", "claude.exe", "2.1.34"])
def test_found_by_any_name_behind_wrappers_with_no_session_file(started, name):
    claude = started.claude(
        name=name, wrapper="sh -c '\"$@\"; true' sh timeout --foreground 999", status="no file"
    )
    claude.prompt()
    claude.call("Read")
    claude.shows("● claude [0] 🔧 Read")


def test_a_wrapper_script_called_claude_is_looked_through(started):
    (wrapper := started.bin / "claude").write_text('#!/bin/sh\n"$@"\ntrue\n')
    wrapper.chmod(0o755)
    claude = started.claude(wrapper="claude")
    with_agent(claude)
    claude.shows("● claude [0] 🤖 reviewer")


def test_a_script_called_claude_with_nothing_below_it_is_no_session(started):
    (wrapper := started.bin / "claude").write_text("#!/bin/sh\necho began\nread line\n")
    wrapper.chmod(0o755)
    started.type("%0", "claude")
    until(lambda: started.tmux("capture-pane", "-p"), lambda screen: "began" in screen)
    assert started.sessions() == []
    assert "is a script called claude" in started.ccmux("doctor").stdout


def test_a_shell_whose_title_says_claude_is_not_claude(started):
    started.write_to("%0", "\x1b]0;✳ claude\a")
    started.claude().shows("○ claude [0]")
    assert started.title("%0") == "✳ claude"
    assert started.format("#{pane-border-status}", "%0") == "off"


def test_two_sessions_in_one_directory_never_swap(started):
    first, second = started.claude(), started.claude()
    with_agent(second, "second")
    with_agent(first, "first")
    os.utime(second.transcript)
    first.shows("● claude [0] 🤖 first")
    second.shows("● claude [0] 🤖 second")


def test_nor_do_two_with_no_session_files(tmux):
    pair = []
    for _ in range(2):
        pair.append(claude := tmux.claude(status="no file"))
        (tmux.config / "todos").mkdir(parents=True, exist_ok=True)
        (tmux.config / "todos" / f"{claude.session_id}-agent-{claude.session_id}.json").write_text("[]")
    tmux.ccmux("start")
    for claude, tool in zip(pair[::-1], ("Second", "First"), strict=True):
        claude.prompt()
        claude.call(tool)
        claude.shows(f"● claude [0] 🔧 {tool}")


@pytest.mark.parametrize("is_told", [True, False], ids=["session file follows", "session file is stale"])
def test_clear_and_resume_are_followed(started, is_told):
    claude = started.claude(status=None)
    first = claude.session_id
    claude.prompt()
    claude.call("Old")
    claude.shows("● claude [0] 🔧 Old")
    for move, tool in ((claude.clear, "New"), (lambda: setattr(claude, "session_id", first), "Resumed")):
        move()
        if is_told:
            claude.status(None)
        claude.prompt()
        claude.call(tool)
        claude.shows(f"● claude [0] 🔧 {tool}")


def test_a_transcript_that_moves_is_found(started):
    claude = started.claude()
    claude.work()
    claude.call("EnterWorktree")
    claude.shows("● claude [0] 🔧 EnterWorktree")
    before, claude.cwd = claude.transcript, claude.cwd + "/tree"
    claude.transcript.parent.mkdir()
    before.rename(claude.transcript)
    claude.call("Read")
    claude.shows("● claude [0] 🔧 Read")


def test_each_pane_has_its_own_config_directory(started):
    claude = started.claude(config=started.home / "elsewhere")
    with_agent(claude)
    claude.shows("● claude [0] 🤖 reviewer")


def test_a_claude_started_by_claude_does_not_take_the_pane(started):
    outer = started.claude()
    outer.work()
    outer.call("Bash")
    command, finish = started.stand_in("webapp", arguments=["-p"])
    outer.fifo.write_text(command + " &\n")
    with_agent(inner := finish(None, "busy"))
    until(
        lambda: {(one["pid"], one["pane"], one["kind"]) for one in started.sessions()},
        {(outer.pid, outer.pane, "interactive"), (inner.pid, None, "print")},
    )
    outer.shows("● claude [0] 🔧 Bash")


@pytest.mark.parametrize(("status", "ours"), [("busy", "● claude [0]"), ("idle", "○ claude [0]")])
def test_suspend_gives_the_title_back_and_fg_takes_it_again(started, status, ours):
    claude = started.claude(pane="%0", status=status)
    claude.set_title("✳ Claude Code")
    claude.shows(ours)
    os.kill(claude.pid, signal.SIGSTOP)
    claude.shows("✳ Claude Code")
    assert started.sessions()[0]["state"] == "suspended"
    started.type("%0", "fg")
    claude.shows(ours)


def test_kill_and_continue_drops_the_agents_that_died(started):
    old = started.claude()
    old.set_title("own")
    old.clock = time.time() - 60
    agent = with_agent(old)
    old.shows("● claude [0] 🤖 reviewer")
    old.kill()
    old.shows("own")
    for ending in ("jsonl", "meta.json"):
        os.utime(old.agent_file(agent, ending), (old.clock, old.clock))
    new = started.claude(pane=old.pane)
    new.session_id = old.session_id
    new.work()
    new.call("Read")
    new.shows("● claude [0] 🔧 Read")


@pytest.mark.parametrize("evidence", [{"procStart": "1", "startedAt": 1e12}, {"startedAt": 1e12}])
def test_a_reused_pid_does_not_inherit_a_session(started, evidence):
    claude = started.claude(status="no file")
    ghost = Scribe(started.config, "/gone", claude.pid)
    ghost.prompt()
    ghost.status("waiting", "permission prompt", **evidence)
    claude.prompt()
    claude.call("Read")
    claude.shows("● claude [0] 🔧 Read")


def test_a_respawned_pane_is_found_although_no_hook_fires(started):
    started.tmux("set", "-g", "automatic-rename", "off")
    started.claude().shows("○ claude [0]")
    started.tmux("respawn-pane", "-k", "-t", "%1")
    started.claude(pane="%1", status="busy").shows("● claude [0]")


def test_the_parents_records_outrank_the_look_of_an_agents_file(started):
    claude = started.claude()
    quiet, killed = with_agent(claude, "quiet"), claude.launch("killed")
    claude.say(agent=quiet)
    claude.call("Bash", killed)
    claude.shows("● claude [0] 🤖 killed, quiet 🔧 Bash")
    claude.notify(killed, "", "killed")
    claude.shows("● claude [0] 🤖 quiet")


def test_an_agent_that_wakes_by_itself_runs_again(started):
    claude = started.claude()
    agent = with_agent(claude)
    meta = claude.agent_file(agent, "meta.json").read_text()
    claude.clock = time.time() - 5
    claude.finish(agent)
    claude.clock = None
    claude.call("Read")
    claude.shows("● claude [0] 🔧 Read")
    claude.agent_file(agent, "meta.json").write_text(meta)
    claude.prompt("Your command has ended", agent)
    claude.shows("● claude [0] 🤖 reviewer 🔧 Read")


def test_an_agent_whose_file_is_a_link_is_followed(started):
    claude = started.claude()
    agent = with_agent(claude)
    started.ccmux("stop")
    shutil.move(claude.agent_file(agent), started.home / "linked.jsonl")
    claude.agent_file(agent).symlink_to(started.home / "linked.jsonl")
    started.ccmux("start")
    claude.call("Bash", agent)
    claude.shows("● claude [0] 🤖 reviewer 🔧 Bash")


def test_old_work_far_back_in_a_long_transcript_is_found(tmux):
    claude = tmux.claude()
    running, killed = with_agent(claude, "running"), claude.launch("killed")
    claude.notify(killed, "", "killed")
    claude.call("TodoWrite", todos=[{"status": "completed"}, {"status": "pending"}])
    claude.answer(claude.call("Bash"), backgroundTaskId="b1")
    for _ in range(60):
        claude.answer(claude.call("Read"), text="x" * 100_000)
    tmux.ccmux("start")
    claude.shows("● claude [0] 🤖 running")
    [session] = tmux.sessions()
    assert [agent["id"] for agent in session["agents"]] == [running]
    assert (session["tasks"]["done"], len(session["background"])) == (1, 1)


def test_a_teammates_pane_follows_its_own_transcript(started):
    lead = started.claude()
    mate = started.claude(arguments=["--agent-name", "rita", "--team-name", "t"], status="no file")
    with_agent(lead)
    mate.record("user", message={"content": "Go"}, teamName="t", agentName="rita")
    mate.call("Grep")
    mate.shows("● claude [0] 🔧 Grep")
    lead.shows("● claude [0] 🤖 reviewer")


def test_records_count_that_leave_their_files_time_as_it_was(tmux):
    claude, moment = tmux.claude(status="no file"), time.time() + 1
    claude.transcript.parent.mkdir(parents=True)
    claude.transcript.touch()
    os.utime(claude.transcript, (moment, moment))
    tmux.ccmux("start")
    os.kill(monitor := tmux.monitor_pid, signal.SIGSTOP)
    claude.prompt()
    claude.call("Grep")
    os.utime(claude.transcript, (moment, moment))
    os.kill(monitor, signal.SIGCONT)
    claude.shows("● claude [0] 🔧 Grep")


def test_an_agent_that_ended_hundreds_of_agents_ago_can_be_resumed(started):
    claude = started.claude()
    claude.call("Bash", with_agent(claude, "quiet"))
    first = claude.launch("first")
    meta = claude.agent_file(first, "meta.json").read_text()
    claude.finish(first)
    for _ in range(300):
        claude.finish(claude.launch("brief"))
    claude.call("Read")
    claude.shows("● claude [0] 🤖 quiet 🔧 Bash, Read")
    claude.answer(claude.call("SendMessage"), resumedAgentId=first)
    claude.agent_file(first, "meta.json").write_text(meta)
    claude.call("Grep", first)
    claude.shows("● claude [0] 🤖 first, quiet 🔧 Bash, Grep")
