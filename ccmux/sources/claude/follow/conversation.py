"""One session id's files, read together: its transcript and those of its running subagents."""

import math
import os
from collections.abc import Callable, Iterator

from ccmux.model.session import Agent, Tool
from ccmux.sources.claude.follow.subagents import SubagentFolders, find_earlier_transcript
from ccmux.sources.claude.formats import paths
from ccmux.sources.claude.formats.activity import Family, carried_calls, open_calls
from ccmux.sources.claude.formats.transcript.opening import Opening
from ccmux.sources.claude.formats.transcript.tracker import Tracker
from ccmux.sources.claude.formats.versions import OWN_FOLDER_SINCE, release
from ccmux.sources.claude.transcript import LONGEST_OPENING, TranscriptReader, peek_opening
from ccmux.system.watch.request import Watch
from ccmux.system.watch.watcher import Watcher

_ONLY_THE_TURN = math.inf  # as a cutoff: an agent's older work is known from other files


class Conversation:
    """`started` is that of the session's process, if it has one."""

    def __init__(
        self, path: str, started: float | None, watcher: Watcher, on_change: Callable[[], object]
    ) -> None:
        self.main = TranscriptReader(path, sidechain=paths.is_subagent_file(path), started=started)
        self.agents: list[Agent] = []
        self.tools: list[Tool] = []
        self.paused: set[str] = set()
        self.folders = SubagentFolders(path, watcher, on_change)
        self._watcher = watcher
        self._on_change = on_change
        self._readers: dict[str, TranscriptReader] = {}
        self._before_clear: dict[str, TranscriptReader | None] = {}
        self._left_a_command: dict[str, bool] = {}  # by agent id, before a /clear
        self._has_doubt = False
        self._opening: Opening | None = None
        self._stale = {self.main}
        self._watches: dict[TranscriptReader, Watch] = {}
        self._watch(self.main)

    @property
    def is_behind(self) -> bool:
        return bool(self._stale)

    @property
    def opening(self) -> Opening:
        """Read when it is first needed: a session at rest, with a session file, does without."""
        if self._opening is None:
            self._opening = peek_opening(self.main.path, sidechain=paths.is_subagent_file(self.main.path))
        return self._opening

    @property
    def cwd(self) -> str | None:
        return paths.project_directory(self.main.path, self.opening.cwd, self.main.tracker.cwd)

    @property
    def is_far_back(self) -> bool:
        return self.main.is_far_back and not self._has_doubt and self._unsure_agent() is None

    def tracker_of(self, agent_id: str) -> Tracker | None:
        reader = self._readers.get(agent_id)
        return reader.tracker if reader else None

    def close(self) -> None:
        self.folders.close()
        for watch in self._watches.values():
            watch.close()

    def rescan(self) -> None:
        self._stale.update((self.main, *self._readers.values()))
        self.folders.rescan()

    def update(self, cutoff: float | None) -> None:
        if self.main in self._stale:
            self._read_main()
        touched = self.folders.update(cutoff)
        unread_until = self.main.unread_until(cutoff)
        family = Family(
            self.main.tracker, self.folders.files, cutoff, unread_until, self._paused_before_clear()
        )
        self.paused, self._has_doubt = family.paused, family.has_doubt()
        self._keep_readers(family.worth_reading())
        self._stale.update(self._readers[agent_id] for agent_id in touched & self._readers.keys())
        for reader in self._stale - {self.main}:
            self._read(reader)
        self.agents = family.running({key: reader.tracker for key, reader in self._readers.items()})
        self.tools = [*open_calls(self.main.tracker, None, cutoff), *self._agents_calls(cutoff)]
        if unread_until is None and not self.main.is_behind:
            self.folders.retire(set(self._readers))

    def needs_earlier(self, cutoff: float | None, *, name: bool) -> bool:
        return self.main.needs_earlier(cutoff, name=name) or self._unsure_agent() is not None

    def read_earlier(self, cutoff: float | None, *, name: bool) -> bool:
        if reader := self._unsure_agent():
            return reader.read_earlier(_ONLY_THE_TURN)
        return self.main.read_earlier(cutoff, name=name)

    def _unsure_agent(self) -> TranscriptReader | None:
        readers = (*self._readers.values(), *self._before_clear.values())
        return next((reader for reader in readers if reader and reader.needs_earlier(_ONLY_THE_TURN)), None)

    def _read(self, reader: TranscriptReader) -> None:
        reader.read()
        if not reader.is_behind:
            self._stale.discard(reader)

    def _read_main(self) -> None:
        before = self.main.tracker
        self._read(self.main)
        tracker = self.main.tracker
        may_change = self._opening and not self._opening.complete and self.main.size < LONGEST_OPENING
        if tracker is not before or may_change:
            self._opening = None
        if tracker.work.running and release(tracker.version) < OWN_FOLDER_SINCE:
            self.folders.include_project_folder()

    def _watch(self, reader: TranscriptReader) -> None:
        def changed(_: str) -> None:
            self._stale.add(reader)
            self._on_change()

        # Not for a plain file: a path into a sandbox, through /proc, would resolve to the wrong place.
        path = os.path.realpath(reader.path) if os.path.islink(reader.path) else reader.path
        self._watches[reader] = self._watcher.file(path, changed)

    def _keep_readers(self, agent_ids: set[str]) -> None:
        for agent_id in self._readers.keys() - agent_ids:
            reader = self._readers.pop(agent_id)
            self._before_clear.pop(agent_id, None)
            self._stale.discard(reader)
            if watch := self._watches.pop(reader, None):
                watch.close()
        for agent_id in agent_ids:
            if agent_id not in self._readers:
                self._readers[agent_id] = TranscriptReader(self.folders.transcripts[agent_id], sidechain=True)
                self._stale.add(self._readers[agent_id])
            reader = self._readers[agent_id]
            # In a background worker the file is a link, whose writes the folder's watch cannot see.
            if reader not in self._watches and not reader.exists and os.path.islink(reader.path):
                self._watch(reader)

    def _agents_calls(self, cutoff: float | None) -> Iterator[Tool]:
        for agent in self.agents:
            tracker = self.tracker_of(agent.id)
            if self.opening.after_clear and (before := self._earlier_reader(agent.id)):
                yield from carried_calls(before.tracker, tracker, agent.id, cutoff)
            if tracker:
                yield from open_calls(tracker, agent.id, cutoff)

    def _paused_before_clear(self) -> Iterator[str]:
        """The notice that an agent waits for its command stays in the old transcript."""
        if not (self.folders.files and self.opening.after_clear):
            return
        for agent_id, files in self.folders.files.items():
            has_written_here = files.digest is not None
            if files.says_ended and not has_written_here and agent_id not in self.main.tracker.work.ends:
                if agent_id not in self._left_a_command:
                    earlier = self._open_earlier(agent_id)
                    self._left_a_command[agent_id] = bool(earlier and earlier.tracker.work.commands)
                if self._left_a_command[agent_id]:
                    yield agent_id

    def _open_earlier(self, agent_id: str) -> TranscriptReader | None:
        if (path := find_earlier_transcript(self.main.path, agent_id)) is None:
            return None
        reader = TranscriptReader(path, sidechain=True)
        reader.read()
        return reader

    def _earlier_reader(self, agent_id: str) -> TranscriptReader | None:
        if agent_id in self._readers and agent_id not in self._before_clear:
            self._before_clear[agent_id] = self._open_earlier(agent_id)
        return self._before_clear.get(agent_id)
