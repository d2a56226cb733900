"""What every agent's source and archive must do. To add one, give it a row in STAND_INS."""

import os
import signal
from functools import partial

import pytest

from ccmux.errors import CcmuxError
from ccmux.model.finding import Level
from ccmux.model.screen import Screen
from ccmux.model.session import Session, as_json
from ccmux.sources.base import Inputs, Services
from ccmux.sources.opencode.store import Store
from ccmux.sources.registry import AGENTS, agent_for_file
from ccmux.system.loop import Loop
from ccmux.system.tail import Tail
from ccmux.system.watch.watcher import Watcher
from ccmux.tmux.capture import capture
from ccmux.tmux.server import Server
from ccmux.tmux.snapshot import take_snapshot
from tests.support import memo
from tests.support.codex import Codex
from tests.support.looks import settled
from tests.support.opencode import OpenCode
from tests.support.world import World, until

# By program: what starts a session in a new pane
STAND_INS = {"claude": World.claude, "codex": Codex, "opencode": OpenCode, "memo": memo.Memo}
INTEGRATIONS = AGENTS | {"memo": memo.INTEGRATION}
real_agents = pytest.mark.parametrize("bench", AGENTS, indirect=True)


def test_every_program_has_a_row():
    assert set(AGENTS) <= set(STAND_INS)


class Bench:
    def __init__(self, world, program):
        self.world, self.program, self.loop = world, program, Loop()
        self.watcher = Watcher(self.loop)
        services = Services(self.loop, self.watcher, partial(capture, Server(world.socket)))
        self.source = INTEGRATIONS[program].open_source(services)

    def start(self, project="shop"):
        agent = STAND_INS[self.program](self.world, project)
        self.tell()
        return agent

    def tell(self):
        panes = take_snapshot(Server(self.world.socket)).panes
        self.source.update(Inputs(panes={pane.id: pane for pane in panes}))

    def reports(self, *states):
        """With nothing but events to go by, and the titles that tmux's hooks would bring."""
        self.tell()

        return until(self.step, lambda report: tuple(one.state for one in report.sessions) == states)

    def step(self):
        self.loop.wait(0.02)
        return settled(self.source)

    def at_work(self):
        (agent := self.start()).work()
        return agent, until(lambda: self.reports("working").sessions[0], lambda session: session.transcript)

    @property
    def archive(self):
        return INTEGRATIONS[self.program].open_archive(self.source.config_dirs())


@pytest.fixture(params=STAND_INS)
def bench(request, tmux):
    bench = Bench(tmux, request.param)
    yield bench
    bench.source.close()
    bench.watcher.close()
    bench.loop.close()


@pytest.mark.parametrize("name", AGENTS)
def test_its_screen_readers_take_any_screen(name):
    program, blank = AGENTS[name].program, Screen(rows=("",), width=80)
    assert program.read_dialog is None or program.read_dialog(blank, ()).obstacle
    assert program.read_box is None or program.read_box(blank, Session()) is None


def test_with_no_session_it_reports_none_and_creates_nothing(bench):
    bench.tell()
    report = settled(bench.source)
    assert (report.sessions, report.panes, list(bench.world.home.iterdir())) == ((), frozenset(), [])


def test_a_session_is_followed_under_one_key_from_its_start_to_its_exit(bench):
    agent, keys = bench.start(), set()
    for act, state in ((agent.work, "working"), (agent.ask, "waiting"), (agent.rest, "idle")):
        act()
        report = bench.reports(state)
        [session] = report.sessions
        keys.add(session.key)
        assert (session.program, session.id, session.cwd) == (bench.program, agent.session_id, agent.cwd)
        assert (session.pid, session.pane, session.panes) == (agent.pid, agent.pane, (agent.pane,))
        assert report.panes == {agent.pane}
        assert not (session.unseen or session.hidden or session.label)
    assert len(keys) == 1
    agent.kill()
    bench.tell()
    assert not bench.reports().panes


def test_a_report_is_never_changed_and_is_the_same_object_until_something_changes(bench):
    agent = bench.start()
    agent.work()
    report = bench.reports("working")
    copy = [as_json(session) for session in report.sessions]
    bench.tell()
    bench.source.verify()
    assert settled(bench.source) == report and bench.source.step() is bench.source.step()
    agent.ask()
    bench.reports("waiting")
    assert [as_json(session) for session in report.sessions] == copy


def test_two_sessions_of_one_directory_keep_their_own_panes(bench):
    first, second = bench.start(), bench.start()
    first.work()
    second.work()
    sessions = bench.reports("working", "working").sessions
    assert {one.id: one.pane for one in sessions} == {one.session_id: one.pane for one in (first, second)}
    assert len({one.key for one in sessions}) == 2


def test_its_findings_name_no_project(bench):
    agent = bench.start("secret-project")
    agent.work()
    bench.reports("working")
    diagnosis = bench.source.diagnose()
    assert diagnosis.panes[agent.pane].level is Level.OK and "secret" not in str(diagnosis)


def test_its_archive_lists_inspects_and_charts_a_conversation(bench):
    agent, session = bench.at_work()
    assert [ref for ref, _ in bench.archive.conversations(agent.session_id[:-1])] == [session.transcript]
    assert list(bench.archive.conversations("zzz")) == []
    inspected = bench.archive.inspect(session.transcript)
    assert (inspected.program, inspected.id, inspected.state) == (bench.program, session.id, "working")
    reading = bench.archive.timeline(session.transcript)
    assert reading.size() > 0 and reading.read().lanes[0].stretches


@real_agents
def test_its_transcript_is_recognised_as_status_gives_it(bench):
    _, session = bench.at_work()
    assert agent_for_file(session.transcript).name == bench.program


@real_agents
def test_its_archive_has_what_was_said(bench):
    agent, session = bench.at_work()
    archive, ref = bench.archive, session.transcript
    agent.say("First reply.")
    position = archive.position(ref)
    agent.prompt("Look around. Find the Quokka. Then stop.")
    agent.say("Found.")
    exchange = "Look around. Find the Quokka. Then stop.", "Found."
    assert tuple(message.text for message in archive.messages(ref, position)) == exchange
    assert archive.last_exchange(ref) == exchange
    assert [archive.search(ref, word, bool) for word in ("QUOKKA", "wombat")] == ["Find the Quokka.", None]
    summary = archive.summary(ref)
    assert (summary.id, summary.state, summary.cwd, summary.reply) == (
        session.id,
        "ended",
        agent.cwd,
        "Found.",
    )
    assert summary.config_dir == session.config_dir and session.config_dir in bench.source.config_dirs()
    assert archive.exists(ref) and not archive.exists(ref + "x")


@real_agents
def test_a_session_can_be_opened_again_and_was_cut_off_in_mid_turn(bench):
    agent, session = bench.at_work()
    conversation = bench.source.reopening(session)
    assert (conversation.id, conversation.directory, conversation.was_seen) == (session.id, agent.cwd, True)
    assert bench.archive.as_it_ended(conversation, None).was_cut_off
    agent.rest()
    assert not bench.archive.as_it_ended(conversation, None).was_cut_off


@real_agents
def test_a_fault_in_reading_one_session_spares_the_others(bench, monkeypatch):
    (broken, session), read, stamp = bench.at_work(), Tail.read, Store.stamp

    def read_or_fail(tail, limit=None):
        return 1 / 0 if tail.path == session.transcript else read(tail, limit)

    def stamp_or_fail(store, key):
        return 1 / 0 if key == broken.session_id else stamp(store, key)

    monkeypatch.setattr(Tail, "read", read_or_fail)
    monkeypatch.setattr(Store, "stamp", stamp_or_fail)
    broken.work()
    bench.source.verify()
    settled(bench.source)
    other = bench.start("other")
    other.prompt("Still here")
    bench.tell()
    until(
        lambda: {session.pane: session.prompt for session in bench.step().sessions}.get(other.pane),
        "Still here",
    )
    assert "ZeroDivisionError" in bench.source.diagnose().panes[broken.pane].text


@real_agents
def test_a_stopped_process_is_suspended_until_it_goes_on(bench):
    agent, _ = bench.at_work()
    os.kill(agent.pid, signal.SIGSTOP)
    bench.reports("suspended")
    os.kill(agent.pid, signal.SIGCONT)
    bench.reports("working")


def test_a_file_that_is_no_transcript_is_refused_by_name(bench):
    bench.at_work()
    (path := bench.world.home / "notes.jsonl").write_text("not a record\n")
    for read in (bench.archive.inspect, lambda name: bench.archive.timeline(name).read()):
        with pytest.raises(CcmuxError, match=r"notes\.jsonl"):
            read(str(path))
