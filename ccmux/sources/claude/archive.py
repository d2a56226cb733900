"""Claude Code's transcripts, read on request and apart from any session that is followed."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from glob import escape, iglob
from itertools import chain

from ccmux.model.messages import Message
from ccmux.model.restore import Reopening
from ccmux.model.session import Kind, Session, State
from ccmux.sources.base import TimelineReading
from ccmux.sources.claude.formats import paths
from ccmux.sources.claude.formats.transcript import events as ev
from ccmux.sources.claude.formats.transcript.parser import TranscriptParser
from ccmux.sources.claude.formats.transcript.tracker import Tracker
from ccmux.sources.claude.program import CLAUDE
from ccmux.sources.claude.timeline import TimelineReader
from ccmux.sources.claude.transcript import peek_opening
from ccmux.sources.claude.usage import figures_of
from ccmux.sources.common.jsonl import JsonlArchive
from ccmux.system.tail import Rewritten, Tail

_ENDS = (64 << 10, 1 << 20)  # how much a summary reads; the second is for a file whose end holds no words


class ClaudeArchive(JsonlArchive):
    def files_in(self, config_dir: str) -> Iterator[tuple[str, str]]:
        for path in iglob(f"{escape(config_dir)}/projects/*/*.jsonl", include_hidden=True):
            if paths.is_transcript(os.path.basename(path)):
                yield paths.session_id(path), path

    def messages_in(self, slices: Iterable[bytes]) -> Iterator[Message]:
        for events in map(TranscriptParser().parse, slices):
            said = (event for event in events if isinstance(event, ev.MessageWritten))
            yield from (Message(event.at, event.text, event.is_prompt) for event in said)

    def put_back(self, ref: str, since: int) -> list[str]:
        with suppress(OSError, Rewritten):
            events = chain.from_iterable(map(TranscriptParser().parse, Tail(ref, since).slices()))
            return [event.put_back for event in events if isinstance(event, ev.Unqueued) and event.put_back]
        return []

    def searchable(self, line: bytes) -> list[str]:
        events = TranscriptParser().parse(line)
        said = [event.text for event in events if isinstance(event, ev.MessageWritten)]
        return [*said, *(event.name for event in events if isinstance(event, ev.Named))]

    def summary(self, ref: str) -> Session | None:
        status, opening = os.stat(ref), peek_opening(ref)
        for length in _ENDS:
            end = _track_from(ref, max(status.st_size - length, 0))
            if end.prompt or end.reply:
                break
            if length >= status.st_size:
                return None
        return Session(
            key=f"file:{paths.session_id(ref)}",
            id=paths.session_id(ref),
            cost=figures_of(paths.session_id(ref)).cost,
            program=CLAUDE.name,
            label=paths.name_from_folder(paths.project_folder(ref)) or "",
            name=end.custom_name or end.generated_name,
            cwd=paths.project_directory(ref, opening.cwd, end.cwd),
            branch=end.branch,
            pull_request=end.pull_request,
            kind=Kind.RECENT,
            state=State.ENDED,
            prompt=end.prompt,
            reply=end.reply,
            model=end.model,
            started=opening.created,
            active=end.last_at or status.st_mtime,
            transcript=ref,
            config_dir=paths.config_dir_of(ref),
            is_named=bool(end.custom_name),
        )

    def inspect(self, ref: str) -> Session:
        from ccmux.sources.claude.inspection import inspect  # only the command of that name pays for it

        return inspect(ref)

    def timeline(self, ref: str, *, growing: bool = False) -> TimelineReading:
        return TimelineReader(ref, growing=growing)

    def as_it_ended(self, conversation: Reopening, earlier: Reopening | None) -> Reopening:
        from ccmux.sources.claude.reopening import as_it_ended  # only resuming pays for it

        return as_it_ended(conversation, earlier)


def _track_from(path: str, offset: int) -> Tracker:
    parser, tracker = TranscriptParser(), Tracker()
    with suppress(Rewritten):
        for lines in Tail(path, offset).slices():
            tracker.apply(parser.parse(lines))
    return tracker
