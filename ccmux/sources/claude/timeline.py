"""Reading a transcript whole, with those of its subagents, into a timeline."""

import os
from collections.abc import Callable
from contextlib import suppress

from ccmux.errors import CcmuxError
from ccmux.model.timeline import Timeline
from ccmux.sources.claude.follow.subagents import SubagentFolders
from ccmux.sources.claude.formats import paths
from ccmux.sources.claude.formats.lanes import LaneRecorder, assemble
from ccmux.sources.claude.formats.versions import OWN_FOLDER_SINCE, release
from ccmux.sources.claude.transcript import Pass
from ccmux.system.watch.watcher import Watcher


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
