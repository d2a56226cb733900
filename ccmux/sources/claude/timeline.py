"""Reading a session's files into a Timeline."""

import os
from collections.abc import Callable
from contextlib import suppress

from ccmux.errors import CcmuxError
from ccmux.model.timeline import Timeline
from ccmux.sources.claude.follow.subagents import SubagentFolders
from ccmux.sources.claude.formats.lanes import LaneRecorder, assemble
from ccmux.sources.claude.formats.versions import OWN_FOLDER_SINCE, release
from ccmux.sources.claude.wholefile import WholeFile
from ccmux.system.watch.watcher import Watcher


class TimelineReader:
    """For a `growing` transcript, each `read` takes in only what is new."""

    def __init__(self, path: str, *, growing: bool = False) -> None:
        self.path = os.path.abspath(path)
        self._growing = growing
        self._file, self._main = WholeFile(self.path, growing=growing), LaneRecorder()
        self._folders = SubagentFolders(self.path, Watcher(None), lambda: None)
        self._agent_files: dict[str, WholeFile] = {}
        self._agents: dict[str, LaneRecorder] = {}

    def size(self) -> int:
        self._folders.update(None)
        paths = (self.path, *self._folders.transcripts.values())
        return sum(os.path.getsize(path) for path in paths if os.path.isfile(path))

    def read(
        self, now: float | None = None, on_progress: Callable[[int], object] = lambda _: None
    ) -> Timeline:
        for events in self._file.slices(on_progress):
            self._main.apply(events)
        self._file.require_transcript()
        if self._main.launches and release(self._main.tracker.version) < OWN_FOLDER_SINCE:
            self._folders.include_project_folder()
        self._folders.rescan()
        self._folders.update(None)
        for agent_id, path in self._folders.transcripts.items():
            file = self._agent_files.setdefault(agent_id, WholeFile(path, growing=self._growing))
            recorder = self._agents.setdefault(agent_id, LaneRecorder())
            with suppress(CcmuxError):  # its lane is still drawn, from what the main transcript says
                for events in file.slices(on_progress):
                    recorder.apply(events)
        timeline = assemble(self._main, self._folders.files, self._agents, now)
        timeline.skipped_lines = sum(file.skipped_lines for file in (self._file, *self._agent_files.values()))
        return timeline
