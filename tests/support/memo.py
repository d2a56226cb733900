"""Memo, a made-up agent, and its source: all that the engine needs of a program.

Each session is a file in ~/.memo, with a line "TIME STATE PID DIRECTORY" for each change.
"""

import os
import time
from pathlib import Path

from msgspec.structs import replace

from ccmux.errors import CcmuxError
from ccmux.model.finding import ok
from ccmux.model.program import Program
from ccmux.model.session import Session, State
from ccmux.model.timeline import Lane, Stretch, Timeline
from ccmux.sources.base import Archive, Diagnosis, Inputs, Integration, Report, Source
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


class MemoArchive(Archive):
    def conversations(self, id_start=""):
        return [(str(path), path.stat().st_mtime) for path in sorted(_folder().glob(f"{id_start}*"))]

    def inspect(self, ref):
        changes, name = _changes(ref), Path(ref).name
        at, state, pid, cwd = changes[-1]
        times = {"since": at, "active": at, "started": changes[0][0]}
        return Session(
            program="memo", id=name, key=name, state=state, transcript=ref, pid=pid, cwd=cwd, **times
        )

    def timeline(self, ref, *, growing=False):
        return _Reading(ref)


class MemoSource(Source):
    def __init__(self, services):
        self._inputs, self._report, self._is_stale = Inputs(), Report(), True
        self._watch = services.watcher.directory(str(_folder()), lambda _: self.verify())
        self._exits = ExitWatch(services.loop, self.verify)

    def update(self, inputs):
        self._inputs, self._is_stale = inputs, True

    def verify(self):
        self._is_stale = True

    def step(self):
        if self._is_stale:
            self._is_stale, archive = False, MemoArchive()
            every = [archive.inspect(path) for path, _ in archive.conversations() if os.path.getsize(path)]
            sessions = tuple(self._placed(session) for session in every if ProcessTable().read(session.pid))
            self._exits.follow({session.pid for session in sessions})
            report = Report(
                sessions=sessions, panes=frozenset(session.pane for session in sessions if session.pane)
            )
            if report != self._report:
                self._report = report
        return self._report

    def close(self):
        self._watch.close()
        self._exits.follow(set())

    def diagnose(self):
        return Diagnosis({pane: ok(f"{pane}: Memo") for pane in self._report.panes})

    def _placed(self, session):
        panes = tuple(pane.id for pane in self._inputs.panes.values() if pane.pid == session.pid)
        return replace(session, panes=panes, pane=panes[0] if panes else None)


def _folder():
    return Path.home() / ".memo"


INTEGRATION = Integration(
    name="memo",
    program=MEMO,
    is_present=lambda inputs: True,
    open_source=MemoSource,
    open_archive=MemoArchive,
)
