"""Claude Code's transcripts, read on request and apart from any session that is followed."""

import math
import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from glob import escape, iglob
from itertools import chain

from msgspec.structs import replace

from ccmux.errors import CcmuxError
from ccmux.model.messages import Message
from ccmux.model.restore import Reopening
from ccmux.model.session import Kind, Session, State
from ccmux.model.timeline import Timeline
from ccmux.sources.base import Inputs, Services, TimelineReading
from ccmux.sources.claude.find.listing import Listing
from ccmux.sources.claude.follow.reader import SessionReader
from ccmux.sources.claude.follow.subagents import SubagentFolders
from ccmux.sources.claude.formats import paths
from ccmux.sources.claude.formats.lanes import LaneRecorder, assemble
from ccmux.sources.claude.formats.transcript import events as ev
from ccmux.sources.claude.formats.transcript.parser import TranscriptParser
from ccmux.sources.claude.formats.transcript.tracker import Tracker
from ccmux.sources.claude.formats.versions import OWN_FOLDER_SINCE, release
from ccmux.sources.claude.program import CLAUDE
from ccmux.sources.claude.reopening import as_it_ended
from ccmux.sources.claude.transcript import Pass, peek_opening
from ccmux.sources.claude.usage import Usage, figures_of
from ccmux.sources.common.jsonl import JsonlArchive
from ccmux.system.tail import Rewritten, Tail
from ccmux.system.watch.watcher import Watcher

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
        """By the rules for a live session. Its subagents' files count too, where they lie beside it."""
        path = os.path.abspath(ref)
        listing = Listing(key=f"file:{paths.session_id(path)}", kind=Kind.RECENT, transcript=path)
        services = Services()
        reader = SessionReader(listing, services, Usage(services.watcher, lambda _: None), lambda: None)
        assert reader.conversation
        reader.conversation.main.read_whole()
        reader.conversation.opening = opening = peek_opening(path, sidechain=paths.is_subagent_file(path))
        while reader.is_behind or reader.needs_earlier:
            if reader.needs_earlier:
                reader.read_earlier()
            reader.read(math.inf, Inputs())
        main = reader.conversation.main.tracker
        return replace(
            reader.session,
            id=main.session_id or paths.session_id(path),
            started=opening.created or main.first_at,
        )

    def timeline(self, ref: str, *, growing: bool = False) -> TimelineReading:
        return TimelineReader(ref, growing=growing)

    def as_it_ended(self, conversation: Reopening, earlier: Reopening | None) -> Reopening:
        return as_it_ended(conversation, earlier)


def _track_from(path: str, offset: int) -> Tracker:
    parser, tracker = TranscriptParser(), Tracker()
    with suppress(Rewritten):
        for lines in Tail(path, offset).slices():
            tracker.apply(parser.parse(lines))
    return tracker


class TimelineReader:
    def __init__(self, path: str, *, growing: bool = False) -> None:
        self._path = os.path.abspath(path)
        self._growing = growing
        self._folders = SubagentFolders(self._path, Watcher(None), lambda: None)
        self._passes: dict[str, Pass] = {}  # by path
        self._main = LaneRecorder()
        self._agents: dict[str, LaneRecorder] = {}

    def size(self) -> int:
        self._folders.update(None)
        files = (self._path, *self._folders.transcripts.values())
        return sum(os.path.getsize(path) for path in files if os.path.isfile(path))

    def read(
        self, now: float | None = None, on_progress: Callable[[int], object] = lambda _: None
    ) -> Timeline:
        def record(path: str, recorder: LaneRecorder) -> None:
            reading = self._passes.setdefault(path, Pass(path, 0, paths.is_subagent_file(path)))
            for events, size in reading.to_the_end(growing=self._growing):
                recorder.apply(events)
                on_progress(size)

        record(self._path, self._main)
        if self._main.launches and release(self._main.tracker.version) < OWN_FOLDER_SINCE:
            self._folders.include_project_folder()
        self._folders.rescan()
        self._folders.update(None)
        for agent_id, path in self._folders.transcripts.items():
            with suppress(CcmuxError):  # its lane is still drawn, from what the main transcript says
                record(path, self._agents.setdefault(agent_id, LaneRecorder()))
        timeline = assemble(self._main, self._folders.files, self._agents, now)
        timeline.skipped_lines = sum(reading.skipped_lines for reading in self._passes.values())
        return timeline
