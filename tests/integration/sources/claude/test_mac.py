"""What differs on a Mac, by simulation: the portable path, the Mac's files, and psutil's faults there."""

import os
import time

import psutil
import pytest

from ccmux.demo.scribe import Scribe
from ccmux.engine.engine import Engine
from ccmux.model.screen import Pane
from ccmux.sources.base import Inputs, Services
from ccmux.sources.claude.formats import jobs
from ccmux.sources.claude.source import ClaudeSource
from ccmux.sources.registry import SOURCES
from ccmux.system.loop import Loop
from ccmux.system.watch import polling
from ccmux.system.watch.watcher import Watcher
from tests.support.codex import Codex
from tests.support.looks import look, settled
from tests.support.world import until


@pytest.fixture(autouse=True)
def portable(monkeypatch):
    monkeypatch.setenv("CCMUX_PORTABLE", "1")


def mac_file(claude, status, *, older_by=0):
    began = psutil.Process(claude.pid).create_time() - older_by
    claude.status(status, pidDomain="darwin", procStart=time.asctime(time.gmtime(began)))


def calls_of(monkeypatch, owner, name):
    calls, real = [], getattr(owner, name)
    monkeypatch.setattr(owner, name, lambda *given: calls.append(given) or real(*given))
    return calls


@pytest.mark.parametrize(("older_by", "states"), [(0, ["working"]), (3600, [])])
def test_a_start_time_in_words_tells_a_reused_pid(world, older_by, states):
    mac_file(world.claude_outside(), "busy", older_by=older_by)
    assert [session.state for session in look()] == states


def test_a_containers_session_is_listed(world):
    scribe = Scribe(world.config, "/workspace", 2**22 + 1)
    scribe.prompt()
    scribe.status("busy", pidDomain="linux:0:pid:[4026532000]", procStart="7")
    assert [(session.kind, session.state) for session in look()] == [("recent", "working")]


@pytest.mark.parametrize("shift", [1, -1, 5, 300])
def test_setting_the_clock_changes_neither_a_key_nor_a_state(world, monkeypatch, shift):
    mac_file(world.claude_outside(), "waiting")
    [before], real = look(), psutil.Process.create_time
    monkeypatch.setattr(psutil.Process, "create_time", lambda process: real(process) + shift)
    assert [(one.key, one.started, one.state) for one in look()] == [(before.key, before.started, "waiting")]


@pytest.mark.parametrize(
    ("method", "error"), [("cmdline", SystemError), ("environ", SystemError), ("cwd", RuntimeError)]
)
def test_a_process_that_psutil_cannot_read_costs_nothing(world, monkeypatch, method, error):
    def refuse(_):
        raise error

    world.claude_outside(status="busy")
    monkeypatch.setattr(psutil.Process, method, refuse)
    assert [session.state for session in look()] == ["working"]


@pytest.mark.parametrize("has_codex", [False, True])
def test_a_window_switch_walks_no_process_table(tmux, monkeypatch, has_codex):
    agents = [tmux.claude(status="busy"), *([Codex(tmux)] if has_codex else [])]
    pids = dict(line.split() for line in tmux.tmux("list-panes", "-aF", "#D #{pane_pid}").split("\n"))
    engine, walks = Engine(SOURCES, Services()), calls_of(monkeypatch, psutil, "pids")

    def switch_to(current):
        panes = [
            Pane(id=key, pid=int(pid), command="node", is_current=key == current) for key, pid in pids.items()
        ]
        engine.update(Inputs(panes={pane.id: pane for pane in panes}))
        engine.verify()
        assert settled(engine).panes == {agent.pane for agent in agents}

    switch_to("%0")
    assert walks
    walks.clear()
    for current in ("%1", "%0", "%1"):
        switch_to(current)
    assert not walks


def test_finished_jobs_and_old_projects_are_seldom_looked_at_and_never_merged(world, monkeypatch):
    for number in range(300):
        world.job(f"{number:08x}", state="done")
        (old := Scribe(world.config, f"/old/{number}")).prompt()
        os.utime(old.transcript, (1, 1))
    claude, loop = world.claude_outside(status="busy"), Loop()
    source = ClaudeSource(Services(loop, Watcher(loop)))
    settled(source)
    looks, merged = calls_of(monkeypatch, polling, "_picture"), calls_of(monkeypatch, jobs, "_job")
    began = time.monotonic()
    claude.ask()
    until(lambda: loop.wait(0.05) or settled(source).sessions[0].state, "waiting")
    rare = [watch for (watch,) in looks if watch.pace.name == "RARE"]
    assert not merged and len(rare) <= 25 + 20 * (time.monotonic() - began)
    loop.close()
