"""`ccmux timeline`"""

import os
import time
from argparse import Namespace

from ccmux.cli.output import print_lines, progress_bar, terminal_width
from ccmux.config import Settings
from ccmux.errors import CcmuxError
from ccmux.model.session import Session
from ccmux.model.timeline import with_open_wait
from ccmux.render.chart import Chart
from ccmux.render.theme import Theme
from ccmux.render.trace import trace
from ccmux.sources.base import ALL_FINISHED_JOBS, TimelineReading
from ccmux.sources.registry import PROGRAMS, agent_for_file

_PIPE_WIDTH = 100


def run(arguments: Namespace) -> None:
    if arguments.trace and arguments.trace.endswith(".jsonl"):
        raise CcmuxError(f"--trace would write over {arguments.trace}, which is named like a transcript")
    reading, session, settings = _find(arguments)
    with progress_bar("Reading") as show:
        size, done = reading.size(), 0

        def advance(step: int) -> None:
            nonlocal done
            show(done := done + step, size)

        now = time.time()
        timeline = with_open_wait(reading.read(now if session.is_at_work else None, advance), session, now)
    if arguments.trace:
        events = trace(timeline, PROGRAMS[session.program].full_name)
        _write_trace(events, arguments.trace, session.transcript or "")
    print_lines(Chart(timeline, terminal_width() or _PIPE_WIDTH, Theme(settings)).lines())


def _find(arguments: Namespace) -> tuple[TimelineReading, Session, Settings]:
    name: str = arguments.session
    if name.endswith(".jsonl") or name.startswith(("/", "./", "../")):
        return *_of_file(name), Settings()
    from ccmux.actions.reading import timeline_of  # a file needs no tmux
    from ccmux.actions.selecting import find_here, matching
    from ccmux.cli.context import open_live

    live = open_live(arguments)
    if not matching(live.look(), name):
        live = open_live(arguments, jobs=ALL_FINISHED_JOBS, quiet=True)
    if os.path.isfile(name) and not matching(live.look(quick=True), name):
        return *_of_file(name), live.settings
    session = find_here(live, name)
    return timeline_of(live, session), session, live.settings


def _of_file(path: str) -> tuple[TimelineReading, Session]:
    agent = agent_for_file(path)
    return agent.open_archive(()).timeline(path), Session(program=agent.name, transcript=path)


def _write_trace(events: object, path: str, transcript: str) -> None:
    import json

    if os.path.exists(path) and os.path.exists(transcript) and os.path.samefile(path, transcript):
        raise CcmuxError(f"--trace would write over the transcript itself, {path}")
    try:
        with open(path, "w", encoding="ascii") as file:
            json.dump(events, file)
    except OSError as error:
        raise CcmuxError(f"cannot write {path}: {error.strerror}") from error
