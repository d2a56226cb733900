"""`ccmux timeline`"""

import json
import os
import sys
import time
from argparse import Namespace
from typing import NamedTuple

from ccmux.cli.output import print_lines, terminal_width
from ccmux.config import Settings
from ccmux.errors import CcmuxError
from ccmux.model.timeline import Timeline
from ccmux.render.chart import Chart
from ccmux.render.theme import Theme
from ccmux.render.trace import trace
from ccmux.sources.base import ALL_FINISHED_JOBS, Backlog, Source, TimelineReading
from ccmux.sources.registry import source_for_file

_LONG_READ = 30 << 20
_PIPE_WIDTH = 100


class _Subject(NamedTuple):
    source: Source
    transcript: str
    settings: Settings
    now: float | None = None  # for a session that is at work


def run(arguments: Namespace) -> None:
    source, transcript, settings, now = _find(arguments)
    if arguments.trace and arguments.trace.endswith(".jsonl"):
        raise CcmuxError(f"--trace would write over {arguments.trace}, which is named like a transcript")
    timeline = _read(source.timeline(transcript), now)
    if arguments.trace:
        _write_trace(trace(timeline, source.program.full_name), arguments.trace, transcript)
    print_lines(Chart(timeline, terminal_width() or _PIPE_WIDTH, Theme(settings)).lines())


def _find(arguments: Namespace) -> _Subject:
    name: str = arguments.session
    if name.endswith(".jsonl") or name.startswith(("/", "./", "../")):
        return _Subject(source_for_file(name), name, Settings())
    from ccmux.actions.selecting import (
        matching,  # a file needs no tmux
        open_live,
        select_also_past,
    )

    live = open_live(arguments)
    if not matching(live.look(), name):
        live = open_live(arguments, jobs=ALL_FINISHED_JOBS, quiet=True)
    sessions = live.look(Backlog.EARLIER)
    if os.path.isfile(name) and not matching(sessions, name):
        return _Subject(source_for_file(name), name, live.settings)
    session = select_also_past(live, name)
    source = live.source_of(session)
    if session.transcript is None:
        raise CcmuxError(f"{session.label} has no transcript yet; it gets one with its first prompt")
    now = time.time() if session.is_at_work else None
    return _Subject(source, session.transcript, live.settings, now)


def _read(reader: TimelineReading, now: float | None) -> Timeline:
    if not sys.stderr.isatty() or (size := reader.size()) < _LONG_READ:
        return reader.read(now)
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True) as progress:
        task = progress.add_task("Reading", total=size)
        return reader.read(now, lambda step: progress.advance(task, step))


def _write_trace(events: object, path: str, transcript: str) -> None:
    if os.path.exists(path) and os.path.samefile(path, transcript):
        raise CcmuxError(f"--trace would write over the transcript itself, {path}")
    try:
        with open(path, "w", encoding="ascii") as file:
            json.dump(events, file)
    except OSError as error:
        raise CcmuxError(f"cannot write {path}: {error.strerror}") from error
