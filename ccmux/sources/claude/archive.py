"""What was said in a transcript, read on request and apart from any session that is followed."""

import math
import os
from collections.abc import Iterator
from contextlib import suppress

from msgspec.structs import replace

from ccmux.model.messages import Message
from ccmux.model.session import Kind, Session, State
from ccmux.sources.base import Services
from ccmux.sources.claude.find.listing import Listing
from ccmux.sources.claude.follow.reader import SessionReader
from ccmux.sources.claude.formats import paths
from ccmux.sources.claude.formats.transcript import events as ev
from ccmux.sources.claude.formats.transcript.parser import TranscriptParser
from ccmux.sources.claude.formats.transcript.tracker import Tracker
from ccmux.sources.claude.program import CLAUDE
from ccmux.sources.claude.transcript import peek_opening
from ccmux.sources.claude.wholefile import WholeFile
from ccmux.system.tail import Rewritten, Tail

_GLANCES = (64 << 10, 1 << 20)  # the second is for a file whose end holds no words


def messages(path: str, offset: int) -> Iterator[Message]:
    tail, parser = Tail(path, offset), TranscriptParser()
    with suppress(OSError, Rewritten):
        while (lines := tail.read()) or tail.is_behind:
            said = (event for event in parser.parse(lines) if isinstance(event, ev.Said))
            yield from (Message(event.at, event.text, event.is_prompt) for event in said)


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
        is_named=bool(end.custom_name),
    )


def _track_from(path: str, offset: int) -> Tracker:
    tail, parser, tracker = Tail(path, offset), TranscriptParser(), Tracker()
    with suppress(Rewritten):
        while (lines := tail.read()) or tail.is_behind:
            tracker.apply(parser.parse(lines))
    return tracker


def inspect(path: str) -> Session:
    """Its subagents' files count too, where they lie beside it."""
    path = os.path.abspath(path)
    listing = Listing(key=f"file:{paths.session_id(path)}", kind=Kind.RECENT, transcript=path)
    reader = SessionReader(listing, Services(), lambda: None)
    assert reader.conversation
    whole, main = WholeFile(path), reader.conversation.main
    for events in whole.slices():
        main.tracker.apply(events)
    whole.require_transcript()
    main.freeze()
    reader.conversation.opening = whole.opening
    reader.update(math.inf, {})
    while reader.is_behind or reader.needs_earlier:
        if reader.needs_earlier:
            reader.read_earlier()
        reader.update(math.inf, {})
    session = reader.session
    return replace(
        session,
        id=main.tracker.session_id or paths.session_id(path),
        started=whole.opening.created,
        skipped_lines=whole.skipped_lines,
    )
