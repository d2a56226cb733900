"""Memo, a made-up agent, and its source: all that the engine needs of a program.

Each session is a file in ~/.memo, with a line "TIME STATE PID DIRECTORY" for each change.
"""

import os
import time
from pathlib import Path

from ccmux.errors import CcmuxError
from ccmux.model.finding import ok
from ccmux.model.program import Program
from ccmux.model.session import Session, State
from ccmux.model.timeline import Lane, Stretch, Timeline
from ccmux.sources.base import Diagnosis, Inputs, Report
from ccmux.system.processes import ExitWatch, ProcessTable

MEMO = Program(name="memo", full_name="Memo", command_pattern="^memo", title_pattern="^memo")


class Memo:
    """A session that runs as its pane's own process."""

    def __init__(self, world, project="notes", pane=None):
        self.pane = pane or world.new_pane()
        self.pid = int(world.format("#{pane_pid}", self.pane))
        self.cwd, self.session_id = str(world.home / project), f"memo-{self.pid}"
        self.transcript = world.home / ".memo" / self.session_id
        self.transcript.parent.mkdir(exist_ok=True)
        self.rest()

    def _write(self, state):
        with self.transcript.open("a") as file:
            file.write(f"{time.time()} {state} {self.pid} {self.cwd}\n")

    def work(self):
        self._write("working")

    def ask(self):
        self._write("waiting")

    def rest(self):
        self._write("idle")

    def kill(self):
        os.kill(self.pid, 9)


def _changes(path):
    try:
        lines = (line.split(" ", 3) for line in Path(path).read_text().splitlines())
        return [(float(at), State(state), int(pid), cwd) for at, state, pid, cwd in lines]
    except (OSError, ValueError) as error:
        raise CcmuxError(f"{path} is not a Memo transcript") from error


class _Reading:
    def __init__(self, path):
        self._path = path

    def size(self):
        return os.path.getsize(self._path)

    def read(self, now=None, on_progress=lambda _: None):
        times = [at for at, *_ in _changes(self._path)]
        return Timeline([Lane(None, [Stretch(times[0], now or times[-1])], [])], [], [])


class MemoSource:
    program = MEMO

    def __init__(self, services):
        self._folder = Path.home() / ".memo"
        self._inputs, self._report, self._is_stale = Inputs(), Report(), True
        self._watch = services.watcher.directory(str(self._folder), lambda _: self.verify())
        self._exits = ExitWatch(services.loop, self.verify)

    def tell(self, inputs):
        self._inputs, self._is_stale = inputs, True

    def verify(self):
        self._is_stale = True

    def step(self):
        if self._is_stale:
            self._is_stale = False
            every = [self.inspect(path) for path in self.find_transcripts("") if os.path.getsize(path)]
            sessions = tuple(one for one in every if ProcessTable().read(one.pid))
            self._exits.follow({one.pid for one in sessions})
            report = Report(sessions=sessions, panes=frozenset(one.pane for one in sessions if one.pane))
            if report != self._report:
                self._report = report
        return self._report

    def close(self):
        self._watch.close()
        self._exits.follow(set())

    def diagnose(self):
        return Diagnosis({pane: ok(f"{pane}: Memo") for pane in self._report.panes})

    def variables_for(self, session):
        return {}

    def open_calls(self, session):
        return []

    def find_transcripts(self, id_start):
        return [str(path) for path in sorted(self._folder.glob(f"{id_start}*"))]

    def inspect(self, transcript):
        changes, name = _changes(transcript), Path(transcript).name
        at, state, pid, cwd = changes[-1]
        panes = tuple(pane.id for pane in self._inputs.panes.values() if pane.pid == pid)
        place = {"pid": pid, "cwd": cwd, "panes": panes, "pane": panes[0] if panes else None}
        times = {"since": at, "active": at, "started": changes[0][0]}
        return Session(
            program="memo", id=name, key=name, state=state, transcript=transcript, **place, **times
        )

    def glance(self, transcript):
        return self.inspect(transcript)

    def searchable(self, line):
        return []

    def reopening(self, session):
        return None

    def as_it_ended(self, conversation, earlier):
        return conversation

    def was_quit(self, conversation, pane):
        return False

    def messages(self, transcript, offset=0):
        return iter(())

    def timeline(self, transcript, *, growing=False):
        return _Reading(transcript)
