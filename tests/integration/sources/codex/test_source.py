"""Codex's rollouts, titles and screens. tests/e2e/test_codex.py has the real one."""

import json
import os
import re
import shutil
import sys

import psutil
import pytest

from ccmux.demo.codex_scribe import CodexScribe
from ccmux.engine.engine import Engine
from ccmux.sources.base import Services
from ccmux.sources.codex.formats.matching import Candidate, first_threads, possible
from ccmux.sources.codex.formats.titles import read_title
from ccmux.sources.codex.processes import search
from ccmux.sources.registry import SOURCES
from ccmux.system.processes import ProcessTable
from tests.support.codex import Codex, mark, rewound
from tests.support.looks import inputs_now, settled
from tests.support.world import until


def test_only_its_declaration_is_imported_until_there_is_a_sign_of_it(tmux):
    def imports():
        return tmux.run(sys.executable, "-X", "importtime", "-m", "ccmux", "-S", tmux.socket, "status").stderr

    tmux.claude()
    tmux.env["PATH"] = str(tmux.bin)
    assert set(re.findall(r"sources\.codex\.(\w+)", imports())) <= {"program"}
    (tmux.home / ".codex").mkdir()
    assert "ccmux.sources.codex.sessions" in imports()


def test_agents_and_the_tools_of_a_script_but_not_the_parents_history(started):
    codex = Codex(started)
    codex.shows("○ codex [0]")
    codex.work()
    codex.call(
        '// tools.comment(\nawait tools.exec_command({cmd: "echo tools.quoted()"}); tools.mcp__ci__build({})'
    )
    family = {"parent_thread_id": codex.session_id, "subagent_history_start_ordinal": 2}
    child = CodexScribe(started.home / ".codex", codex.cwd, agent_role="reviewer", **family)
    child.call("tools.copied()")
    child.prompt()
    codex.hold(child)
    codex.set_title("⠋ webapp")
    codex.shows("● codex [0] 🤖 reviewer 🔧 exec_command, mcp__ci__build")
    codex.rest()
    codex.shows("● codex [0] 🤖 reviewer")
    child.say()
    codex.shows("✓ codex [0]")
    assert "reviewer" in started.ccmux("timeline", "webapp").stdout


def test_a_large_rollout_with_torn_and_unknown_lines(tmux):
    codex = Codex(tmux)
    codex.prompt("Find the Quokka")
    for _ in range(60):
        codex.record("future_kind", filler="x" * 100_000)
    with codex.transcript.open("a") as file:
        file.write('{"type": "event_msg", "payl\n')
    codex.call(
        'tools.update_plan({plan: [{step: "a", status: "completed"}, {step: "b", status: "in_progress"}]})'
    )
    [live], whole = tmux.sessions(), json.loads(tmux.ccmux("inspect", "--json", codex.transcript).stdout)
    for session in (live, whole):
        assert (session["program"], session["state"], session["skipped_lines"]) == ("codex", "working", 1)
        assert session["tasks"] == {"done": 1, "total": 2, "current": "b"}
    codex.record("event_msg", type="task_complete", error={"message": "Usage limit"})
    assert [(one["state"], one["error"]) for one in tmux.sessions()] == [("failed", "Usage limit")]
    codex.say("Found.")
    codex.kill()
    [found] = until(lambda: json.loads(tmux.ccmux("history", "--json", "quokka").stdout)["sessions"])
    assert (found["id"], found["state"], found["match"]) == (codex.session_id, "ended", "Find the Quokka")


def test_of_two_namesakes_neither_is_chosen_without_a_clue():
    def thread(key, in_turn=False, chosen_at=0):
        return Candidate(key, "Go", None, None, in_turn, in_turn, chosen_at)

    def chosen(title, threads, elsewhere=(), before=None):
        return "".join(one.id for one in possible(read_title(title), [None], threads, elsewhere, before))

    resting, working = [thread("a"), thread("b", chosen_at=1)], [thread("a", True), thread("b")]
    assert (chosen("Go | app", resting), chosen("⠋ Go | app", working), chosen("app", working)) == (
        "ab",
        "a",
        "",
    )
    assert (chosen("Go | app", resting, elsewhere={"a"}), chosen("Go | app", resting, before="b")) == (
        "b",
        "b",
    )
    assert chosen("Go | app", resting, before="a") == "ab"  # someone has turned to the other since
    first, second = "00000000-2af8-7", "00000000-2ee0-7"  # made at 11 s and at 12 s
    assert first_threads({1: 10.0, 2: 11.5}, [first, second]) == {1: first, 2: second}
    assert first_threads({1: 10.0, 2: 10.5}, [first, second]) == {}


def test_a_claude_that_it_runs_as_a_tool_does_not_take_its_pane(tmux):
    codex = Codex(tmux)
    command, finish = tmux.stand_in("webapp", arguments=["-p"])
    codex.run(command)
    finish(None, "busy")
    assert {one["program"]: one["pane"] for one in tmux.sessions()} == {"codex": codex.pane, "claude": None}


def test_a_long_rollout_holds_back_only_its_own_session(tmux):
    slow, quick, leaving = (Codex(tmux, project) for project in ("slow", "quick", "leaving"))
    engine = Engine(SOURCES, Services())
    engine.update(inputs_now(tmux))
    settled(engine)
    slow.prompt()
    for _ in range(4):
        slow.record("future_kind", filler="x" * 1_000_000)
    slow.say()
    quick.prompt()
    tmux.tmux("kill-pane", "-t", leaving.pane)
    engine.update(inputs_now(tmux))
    engine.verify()
    report = engine.step()
    assert report.backlog and report.panes == {slow.pane, quick.pane}
    assert {session.label: session.state for session in report.sessions} == {
        "slow": "idle",
        "quick": "working",
    }


def test_a_wrapper_script_in_any_language_is_not_codex(tmux):
    command, finish = tmux.stand_in("webapp", name="codex")
    (wrapper := tmux.bin / "codex").write_text(f"#!{sys.executable}\nimport os\nos.system({command!r})\n")
    wrapper.chmod(0o755)
    tmux.type(pane := tmux.new_pane(), "codex")
    pid = finish(pane, "no file").pid
    assert [(session["pane"], session["pid"]) for session in tmux.sessions()] == [(pane, pid)]


@pytest.mark.skipif("CCMUX_PORTABLE" in os.environ, reason="namespaces are Linux's")
def test_in_a_container_it_is_paired_by_its_title(tmux):
    (inside := tmux.root / "inside").mkdir()
    (outside := tmux.home / "shared").mkdir()
    thread = CodexScribe(outside, str(tmux.home / "shop"))
    thread.prompt()
    for name in ("codex", "docker"):
        (tmux.root / name).symlink_to(shutil.which("sleep"))
    (tmux.home / "shop").mkdir()
    rollout = inside / thread.transcript.relative_to(outside)
    script = f"mount --bind {outside} {inside} && exec {tmux.root}/codex 600 3< {rollout}"
    container = ("unshare", "-Urm", "--pid", "--kill-child", "sh", "-c", script)
    tmux.spawn(*container, cwd=tmux.home / "shop", env={"CODEX_HOME": str(inside)})
    panes = {project: tmux.new_pane() for project in ("other", "shop")}
    for project, pane in panes.items():
        tmux.type(pane, rf"printf '\e]0;{project}\a'; {tmux.root}/docker 600")

    def listed():
        return [(session["pane"], session["state"], session["transcript"]) for session in tmux.sessions()]

    until(listed)
    thread.prompt()  # the first one is older than its process
    until(listed, [(panes["shop"], "working", str(thread.transcript))])


def test_a_fault_in_its_source_spares_the_other_agents(tmux, monkeypatch):
    Codex(tmux).work()
    tmux.claude(status="busy")
    engine = Engine(SOURCES, Services())
    engine.update(inputs_now(tmux))
    assert [session.state for session in settled(engine).sessions] == ["working", "working"]
    monkeypatch.setattr("ccmux.sources.codex.fleet.read_title", lambda *_: 1 / 0)
    engine.verify()
    assert {session.program: session.state for session in settled(engine).sessions} == {
        "codex": "unknown",
        "claude": "working",
    }


@pytest.mark.parametrize(
    ("file", "link", "first_word", "is_found"),
    [
        (".codex-wrapped", None, "codex", True),
        ("codex-aarch64-apple-darwin", None, None, True),
        ("codex", "cx", None, True),
        ("codex-usage", None, None, False),
    ],
)
def test_it_is_known_by_any_of_a_processs_names(tmux, file, link, first_word, is_found):
    program = shutil.copy(shutil.which("sleep"), tmux.root / file)
    if link:
        (program := tmux.root / link).symlink_to(file)
    process = tmux.spawn("bash", "-c", f"exec -a {first_word or program} {program} 600")
    until(lambda: psutil.Process(process.pid).cmdline()[1:], ["600"])
    assert bool(search(ProcessTable(), process.pid)) == is_found


def test_under_a_wrapper_with_a_home_of_its_own_its_spinner_wakes_the_monitor_but_not_each_frame(tmux):
    tmux.ccmux("start")
    other = tmux.new_pane()
    tmux.type(other, r"for frame in ⠋ ⠙ ⠹ ⠸ over; do printf '\e]0;%s\a' $frame; sleep 0.02; done")
    until(lambda: tmux.format("#{pane_title}", other), "over")
    assert tmux.format("#{CCMUX_SPINNING}").count(f"{other}@") in (1, 2)  # ten seconds may have turned over
    codex = Codex(tmux, home="work", wrapper="""bash -c '"$@"; :' -""")
    codex.work()
    codex.set_title("webapp ⠋ model")
    codex.shows("● codex [0]")
    codex.set_title("webapp ⠙ model ⠙")
    assert not re.search("[⠀-⣿]", tmux.format("#{@ccmux_folded}", codex.pane))


def test_after_a_rewind_it_is_followed_in_its_new_file(started):
    codex = Codex(started)
    codex.prompt("First")
    codex.say()
    kept = mark(codex)
    codex.prompt("Second")
    codex.shows("● codex [0]")
    after = rewound(codex, kept)
    codex.hold(after)
    codex.shows("○ codex [0]")
    assert [(one["prompt"], one["transcript"]) for one in started.sessions()] == [
        ("First", str(after.transcript))
    ]
    after.prompt("Again")
    after.say()
    codex.shows("✓ codex [0]")


def show_until_a_key(codex, text):
    (path := codex.world.root / "screen").write_text(text)
    codex.run(f"clear; cat {path}; read -n 1 < /dev/tty; clear")
    until(lambda: text.split()[-1] in codex.world.tmux("capture-pane", "-pt", codex.pane))


def test_a_plan_that_is_dismissed_needs_nobody(started):
    codex = Codex(started)
    codex.prompt()
    codex.record("event_msg", type="item_completed", item={"type": "Plan"})
    show_until_a_key(codex, "  Implement this plan?\n\n› 1. Yes\n  2. No\n\n  Press enter to confirm")
    codex.say()
    codex.shows("◆ codex [0] · permission")
    started.tmux("send-keys", "-t", codex.pane, "n")
    codex.shows("○ codex [0]")


def test_the_branch_is_the_present_one(tmux):
    codex = Codex(tmux)
    tmux.run("git", "init", "-q", "-b", "later", codex.cwd)
    assert [session["branch"] for session in tmux.sessions()] == ["later"]
    codex.transcript.unlink()  # as before its first prompt
    assert [(session["id"], session["branch"]) for session in tmux.sessions()] == [(None, "later")]


def test_where_a_version_records_no_end_a_command_leaves_with_its_process(tmux):
    codex = Codex(tmux)
    codex.prompt()
    call = codex.call('tools.exec_command({cmd: "make"})')
    codex.run("sleep 600 &")
    [child] = until(psutil.Process(codex.pid).children)
    receipt = "Process running with session ID 47\nOutput:\n"
    codex.record("response_item", type="custom_tool_call_output", call_id=call, output=receipt)
    codex.say()
    codex.transcript.write_text(re.sub(r'"ordinal": \d+, ', "", codex.transcript.read_text()))
    assert [tool["summary"] for tool in tmux.sessions()[0]["background"]] == ["make"]
    child.kill()
    until(lambda: tmux.sessions()[0]["background"], [])
