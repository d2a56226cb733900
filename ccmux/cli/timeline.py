"""`ccmux timeline`"""

import json
import os
import sys
import time
from argparse import Namespace

from ccmux.cli.output import print_lines, terminal_width
from ccmux.config import Settings
from ccmux.errors import CcmuxError
from ccmux.monitor.past import PastReader
from ccmux.render.chart import Chart
from ccmux.render.theme import Theme
from ccmux.render.trace import trace
from ccmux.timeline import Timeline

_LONG_READ = 30 << 20
_PIPE_WIDTH = 100


def run(arguments: Namespace) -> None:
    path, now, settings = _find(arguments)
    if arguments.trace and arguments.trace.endswith(".jsonl"):
        raise CcmuxError(f"--trace would write over {arguments.trace}, which is named like a transcript")
    timeline = _read(PastReader(path), now)
    if arguments.trace:
        _write_trace(timeline, arguments.trace, path)
    print_lines(Chart(timeline, terminal_width() or _PIPE_WIDTH, Theme(settings)).lines())


def _find(arguments: Namespace) -> tuple[str, float | None, Settings]:
    """The transcript, the present time if its session is at work, and the user's settings."""
    name: str = arguments.session
    if os.path.isfile(name) or name.endswith(".jsonl") or name.startswith(("/", "./", "../")):
        return name, None, Settings()
    from ccmux.cli.selection import matching, open_feed, select  # a file needs neither tmux nor processes

    feed = open_feed(arguments, history=True)
    sessions = feed.look()
    if name and not matching(sessions, name):
        indexes = [discovery.home.index for discovery in feed.engine.homes.values()]
        finished = [path for index in indexes for path, _ in index.written_since(0)]
        found = [path for path in finished if os.path.basename(path).startswith(name)]
        if len(found) == 1:
            return found[0], None, feed.settings
        if found:
            raise CcmuxError(
                f"{name!r} matches several transcripts: {', '.join(map(os.path.basename, found[:8]))}"
            )
    session = select(sessions, name)
    if session.transcript is None:
        raise CcmuxError(f"{session.label} has no transcript yet; it gets one with its first prompt")
    return session.transcript, time.time() if session.is_at_work else None, feed.settings


def _read(reader: PastReader, now: float | None) -> Timeline:
    if not sys.stderr.isatty() or (size := reader.size()) < _LONG_READ:
        return reader.read(now)
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True) as progress:
        task = progress.add_task("Reading", total=size)
        return reader.read(now, lambda step: progress.advance(task, step))


def _write_trace(timeline: Timeline, path: str, transcript: str) -> None:
    if os.path.exists(path) and os.path.samefile(path, transcript):
        raise CcmuxError(f"--trace would write over the transcript itself, {path}")
    try:
        with open(path, "w", encoding="ascii") as file:
            json.dump(trace(timeline), file)
    except OSError as error:
        raise CcmuxError(f"cannot write {path}: {error.strerror}") from error
