"""Reading a session's files into a Timeline."""

import os
from collections.abc import Callable
from contextlib import suppress

from ccmux.claude.history import History, assemble
from ccmux.claude.state import release
from ccmux.errors import CcmuxError
from ccmux.monitor.subagents import OWN_FOLDER_SINCE, SubagentFolders
from ccmux.monitor.wholefile import WholeFile
from ccmux.system.watch import Watcher
from ccmux.timeline import Timeline


class PastReader:
    """For a `growing` transcript, each `read` takes in only what is new."""

    def __init__(self, path: str, *, growing: bool = False) -> None:
        self.path = os.path.abspath(path)
        self._growing = growing
        self._file, self._history = WholeFile(self.path, growing=growing), History()
        self._folders = SubagentFolders(self.path, Watcher(None), lambda: None)
        self._agent_files: dict[str, WholeFile] = {}
        self._agents: dict[str, History] = {}

    def size(self) -> int:
        self._folders.update(0)
        paths = (self.path, *self._folders.transcripts.values())
        return sum(os.path.getsize(path) for path in paths if os.path.isfile(path))

    def read(
        self, now: float | None = None, on_progress: Callable[[int], object] = lambda _: None
    ) -> Timeline:
        for events in self._file.slices(on_progress):
            self._history.apply(events)
        self._file.require_transcript()
        if self._history.launches and release(self._history.tracker.version) < OWN_FOLDER_SINCE:
            self._folders.include_project_folder()
        self._folders.rescan()
        self._folders.update(0)
        for agent_id, path in self._folders.transcripts.items():
            file = self._agent_files.setdefault(agent_id, WholeFile(path, growing=self._growing))
            history = self._agents.setdefault(agent_id, History())
            with suppress(CcmuxError):  # its lane is still drawn, from what the main transcript says
                for events in file.slices(on_progress):
                    history.apply(events)
        timeline = assemble(self._history, self._folders.files, self._agents, now)
        timeline.skipped_lines = sum(file.skipped_lines for file in (self._file, *self._agent_files.values()))
        return timeline
