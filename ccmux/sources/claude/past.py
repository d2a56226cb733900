"""What was said in a transcript, read on request and apart from any session that is followed."""

import os
from collections.abc import Iterator
from contextlib import suppress

from ccmux.model import Internal, Kind, Session, State
from ccmux.sources.claude.formats import events as ev
from ccmux.sources.claude.formats import paths
from ccmux.sources.claude.formats.parser import TranscriptParser
from ccmux.sources.claude.formats.tracker import Tracker
from ccmux.sources.claude.program import CLAUDE
from ccmux.sources.claude.transcript import peek_opening
from ccmux.speech import Saying
from ccmux.system.tail import Rewritten, Tail

_GLANCES = (64 << 10, 1 << 20)  # the second is for a file whose end holds no words


def sayings(path: str, offset: int) -> Iterator[Saying]:
    tail, parser = Tail(path, offset), TranscriptParser()
    with suppress(OSError, Rewritten):
        while (lines := tail.read()) or tail.is_behind:
            said = (event for event in parser.parse(lines) if isinstance(event, ev.Said))
            yield from (Saying(event.at, event.text, event.is_prompt) for event in said)


def searchable(line: bytes) -> list[str]:
    events = TranscriptParser().parse(line)
    said = [event.text for event in events if isinstance(event, ev.Said)]
    return [*said, *(event.name for event in events if isinstance(event, ev.Named))]


def glance(path: str) -> Session | None:
    status, opening = os.stat(path), peek_opening(path)
    for length in _GLANCES:
        end = _track_from(path, max(status.st_size - length, 0))
        if end.prompt or end.reply or length >= status.st_size:
            break
    if not (end.prompt or end.reply) and length >= status.st_size:
        return None
    return Session(
        key=f"file:{paths.session_id(path)}",
        id=paths.session_id(path),
        program=CLAUDE.name,
        label=paths.name_from_folder(paths.project_folder(path)) or "",
        name=end.custom_name or end.generated_name,
        cwd=paths.project_directory(path, opening.cwd, end.cwd),
        branch=end.branch,
        pull_request=end.pull_request,
        kind=Kind.RECENT,
        state=State.ENDED,
        prompt=end.prompt,
        reply=end.reply,
        model=end.model,
        started=opening.created,
        active=end.last_at or status.st_mtime,
        transcript=path,
        internal=Internal(is_named=bool(end.custom_name)),
    )


def _track_from(path: str, offset: int) -> Tracker:
    tail, parser, tracker = Tail(path, offset), TranscriptParser(), Tracker()
    with suppress(Rewritten):
        while (lines := tail.read()) or tail.is_behind:
            tracker.apply(parser.parse(lines))
    return tracker
