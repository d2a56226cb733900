"""What every source must do. To add one, give it a row in STAND_INS."""

from functools import partial

import pytest

from ccmux.errors import CcmuxError
from ccmux.model.finding import Level
from ccmux.model.session import as_json
from ccmux.sources.base import Inputs, Services
from ccmux.sources.claude.source import ClaudeSource
from ccmux.sources.codex.source import CodexSource
from ccmux.sources.registry import CODEX, PROGRAMS
from ccmux.system.loop import Loop
from ccmux.system.watch.watcher import Watcher
from ccmux.tmux.server import Server
from ccmux.tmux.snapshot import take_snapshot
from tests.support.codex import Codex
from tests.support.looks import settled
from tests.support.memo import Memo, MemoSource
from tests.support.world import World, until

# By program: its source, and what starts a session in a new pane
STAND_INS = {
    "claude": (ClaudeSource, World.claude),
    "codex": (partial(CodexSource, program=CODEX), Codex),
    "memo": (MemoSource, Memo),
}


def test_every_program_has_a_row():
    assert set(PROGRAMS) <= set(STAND_INS)


class Bench:
    def __init__(self, world, program):
        self.world, self.program, self.loop = world, program, Loop()
        self.watcher = Watcher(self.loop)
        self.source = STAND_INS[program][0](Services(self.loop, self.watcher))

    def start(self, project="shop"):
        agent = STAND_INS[self.program][1](self.world, project)
        self.tell()
        return agent

    def tell(self):
        panes = take_snapshot(Server(self.world.socket)).panes
        self.source.tell(Inputs(panes={pane.id: pane for pane in panes}))

    def reports(self, *states):
        """With nothing but events to go by, and the titles that tmux's hooks would bring."""
        self.tell()

        def step():
            self.loop.wait(0.02)
            return settled(self.source)

        return until(step, lambda report: tuple(one.state for one in report.sessions) == states)


@pytest.fixture(params=STAND_INS)
def bench(request, tmux):
    bench = Bench(tmux, request.param)
    yield bench
    bench.source.close()
    bench.watcher.close()
    bench.loop.close()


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


def test_a_report_is_frozen_and_is_the_same_object_until_something_changes(bench):
    agent = bench.start()
    agent.work()
    report = bench.reports("working")
    copy = [as_json(session) for session in report.sessions]
    bench.tell()
    bench.source.verify()
    assert settled(bench.source) == report and bench.source.step() is bench.source.step()
    with pytest.raises(AttributeError):
        report.sessions = ()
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


def test_it_hands_out_its_findings_its_transcripts_and_their_timelines(bench):
    agent = bench.start("secret-project")
    agent.work()
    [session] = until(lambda: bench.reports("working").sessions, lambda sessions: sessions[0].transcript)
    diagnosis = bench.source.diagnose()
    assert diagnosis.panes[agent.pane].level is Level.OK and "secret" not in str(diagnosis)
    assert bench.source.find_transcripts(agent.session_id[:-1]) == [session.transcript]
    assert bench.source.variables_for(session) == {}
    inspected = bench.source.inspect(session.transcript)
    assert (inspected.program, inspected.id, inspected.state) == (bench.program, session.id, "working")
    reading = bench.source.timeline(session.transcript)
    assert reading.size() > 0 and reading.read().lanes[0].stretches


def test_a_file_that_is_no_transcript_is_refused_by_name(bench):
    (path := bench.world.home / "notes.jsonl").write_text("not a record\n")
    for read in (bench.source.inspect, lambda name: bench.source.timeline(name).read()):
        with pytest.raises(CcmuxError, match=r"notes\.jsonl"):
            read(str(path))
