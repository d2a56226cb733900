"""Claude Code as a source: its processes and files in, a Report out.

Events only mark what is stale. `step` does the work, in three stages that each cost more and run
less often than the next: find the processes, list the sessions, read each session's files.
"""

import os
import time
from collections.abc import Iterator, Mapping

from ccmux.model.messages import Message
from ccmux.model.restore import Reopening
from ccmux.model.screen import OpenCall
from ccmux.model.session import Kind, Session, State
from ccmux.sources.base import Backlog, Diagnosis, Inputs, Report, Services, TimelineReading
from ccmux.sources.claude.find.claims import ExitLog
from ccmux.sources.claude.find.config_dir import ConfigDir
from ccmux.sources.claude.find.discovery import Discovery
from ccmux.sources.claude.find.listing import Listing
from ccmux.sources.claude.find.processes import ProcessScan
from ccmux.sources.claude.formats import paths
from ccmux.sources.claude.program import CLAUDE
from ccmux.sources.claude.reopening import as_it_ended, reopening, was_quit
from ccmux.sources.common.containers import Relays
from ccmux.sources.common.followers import SessionReaders
from ccmux.system.loop import Alarm
from ccmux.system.processes import ExitWatch, ProcessTable

_PROCESS_CHECK_BEATS = 3  # Ctrl-Z and `fg` raise no event
_USUAL_CONFIG_DIR = "~/.claude"


class ClaudeSource:
    program = CLAUDE

    def __init__(self, services: Services, table: ProcessTable | None = None) -> None:
        loop, self._watcher = services.loop, services.watcher
        self._follows_changes = loop is not None
        self._inputs = Inputs()
        self._processes = ProcessScan(table or ProcessTable(), self._config_dir_at)
        self._discoveries: dict[str, Discovery] = {}  # by config directory
        self._readers = SessionReaders(services)
        self._relays = Relays(services.read_clients)
        self._exits = ExitLog()
        self._title_times: dict[str, float] = {}  # by pane: when its title was last seen to change
        self._followed: set[str | None] = set()  # the transcripts of sessions that have a process
        self._finished_jobs: dict[str, str] = {}
        self._successors: dict[str, str] = {}
        self._report = Report()
        self._must_scan = self._must_list = self._has_new_process = True
        self._exit_watch = ExitWatch(loop, self.processes_changed)
        self._process_check = Alarm(loop, self._check_processes)
        self._expiry = Alarm(loop, self.files_changed)

    def tell(self, inputs: Inputs) -> None:
        before, self._inputs = self._inputs, inputs
        if inputs.settings != before.settings:
            self.verify()
        if inputs.panes != before.panes:
            self._must_scan = True
            self._note_title_changes(before)
        if self._exits.learn(inputs.exits) or inputs.finished_jobs != before.finished_jobs:
            self._must_list = True

    def step(self) -> Report:
        now = time.time()
        if self._must_scan or (self._must_list and self._processes.has_new_session_files(self._config_dirs)):
            self._scan()
        was_listed = self._must_list
        if was_listed:
            self._list(now)
        has_news = self._readers.step(now, self._inputs)
        if was_listed or has_news or self._backlog is not self._report.backlog:
            self._process_check.set_on_beat(_PROCESS_CHECK_BEATS)
            if (report := self._make_report()) != self._report:
                self._report = report
        return self._report

    def verify(self) -> None:
        self._must_scan = True
        self._readers.rescan()
        if not self._follows_changes:
            for config_dir in self._config_dirs:
                config_dir.reload()

    def close(self) -> None:
        self._exit_watch.follow(set())
        self._readers.follow({})
        for config_dir in self._config_dirs:
            config_dir.close()

    # Each is imported only by the commands that ask for it.

    def diagnose(self) -> Diagnosis:
        from ccmux.sources.claude.diagnosis import diagnose

        panes, readers = self._inputs.panes.values(), list(self._readers.by_key.values())
        return diagnose(panes, self._processes.in_panes, readers, self._config_dirs)

    def inspect(self, transcript: str) -> Session:
        from ccmux.sources.claude.archive import inspect

        return inspect(transcript)

    def messages(self, transcript: str, offset: int = 0) -> Iterator[Message]:
        from ccmux.sources.claude.archive import messages

        return messages(transcript, offset)

    def glance(self, transcript: str) -> Session | None:
        from ccmux.sources.claude.archive import glance

        return glance(transcript)

    def searchable(self, line: bytes) -> list[str]:
        from ccmux.sources.claude.archive import searchable

        return searchable(line)

    def timeline(self, transcript: str, *, growing: bool = False) -> TimelineReading:
        from ccmux.sources.claude.timeline import TimelineReader

        return TimelineReader(transcript, growing=growing)

    def open_calls(self, session: Session) -> list[OpenCall]:
        from ccmux.sources.claude.open_calls import open_calls

        reader = self._readers.by_key.get(session.key)
        conversation = reader.conversation if reader else None
        return open_calls(session, dict(conversation.folders.transcripts) if conversation else {})

    def variables_for(self, session: Session) -> Mapping[str, str]:
        reader = self._readers.by_key.get(session.key)
        config_dir = reader.listing.config_dir if reader else None
        if reader is None and session.transcript:
            config_dir = paths.config_dir_of(session.transcript)
        return (
            {}
            if config_dir is None or config_dir == _resolved(_USUAL_CONFIG_DIR)
            else {"CLAUDE_CONFIG_DIR": config_dir}
        )

    def reopening(self, session: Session) -> Reopening | None:
        reader = self._readers.by_key.get(session.key)
        if session.is_nested:  # the inner tmux has a record of its own
            return None
        if session.pid and not (reader and reader.listing.claude):  # it has just ended
            return None
        return reopening(session, reader.listing.claude if reader else None, self.variables_for(session))

    def as_it_ended(self, conversation: Reopening, earlier: Reopening | None) -> Reopening:
        return as_it_ended(conversation, earlier)

    def was_quit(self, conversation: Reopening, pane: str) -> bool:
        return was_quit(conversation)

    def find_transcripts(self, id_start: str) -> list[str]:
        every = (path for config_dir in self._config_dirs for path, _ in config_dir.index.written_since(None))
        return [path for path in every if paths.session_id(path).startswith(id_start)]

    # What a ConfigDir tells its listener

    def processes_changed(self) -> None:
        self._must_scan = self._has_new_process = True

    def files_changed(self) -> None:
        self._must_list = True

    def transcript_changed(self, path: str | None) -> None:
        if path is None:
            self.processes_changed()  # it may be the first sign of an old version in a pane
        elif path not in self._followed:
            self._must_list = True

    @property
    def _config_dirs(self) -> list[ConfigDir]:
        return [discovery.config_dir for discovery in self._discoveries.values()]

    @property
    def _backlog(self) -> Backlog:
        return Backlog.LATEST if self._must_scan or self._must_list else self._readers.backlog

    def _config_dir_at(self, path: str) -> ConfigDir:
        if path not in self._discoveries:
            config_dir = ConfigDir(path, self._watcher, self)
            self._discoveries[path] = Discovery(config_dir, self._processes, self._exits)
        return self._discoveries[path].config_dir

    def _note_title_changes(self, before: Inputs) -> None:
        panes = self._inputs.panes
        self._title_times = {key: at for key, at in self._title_times.items() if key in panes}
        for key in panes.keys() & before.panes.keys():
            if panes[key].title != before.panes[key].title:
                self._title_times[key] = time.time()

    def _scan(self) -> None:
        named = (
            os.environ.get("CLAUDE_CONFIG_DIR"),
            _USUAL_CONFIG_DIR,
            *self._inputs.settings.config_dirs,
        )
        wanted = {_resolved(path) for path in named if path}
        for path in wanted:
            self._config_dir_at(path)
        self._processes.scan(self._inputs.panes, self._config_dirs, has_new=self._has_new_process)
        wanted |= {claude.config_dir for claude in self._processes.in_panes.values() if claude.config_dir}
        for path in self._discoveries.keys() - wanted:
            self._discoveries.pop(path).config_dir.close()
        self._must_scan, self._must_list, self._has_new_process = False, True, False

    def _list(self, now: float) -> None:
        self._must_list = False
        listings: dict[str, Listing] = {}
        for discovery in list(self._discoveries.values()):
            for listing in discovery.sessions(self._inputs, self._title_times, now):
                listings.setdefault(listing.key, listing)
            if discovery.expires_at:
                self._expiry.set(discovery.expires_at - now + 0.05)
        free = [pane for key, pane in self._inputs.panes.items() if key not in self._processes.in_panes]
        listings = self._relays.place(listings, free)
        ends = (item for discovery in self._discoveries.values() for item in discovery.jobs.finished.items())
        self._finished_jobs = {f"job:{job_id}": state for job_id, state in ends}
        self._successors = {one.replaces: key for key, one in listings.items() if one.replaces}
        self._followed = {one.transcript for one in listings.values() if one.kind is not Kind.RECENT}
        self._readers.follow(listings)
        self._exit_watch.follow(set(self._processes.processes))

    def _make_report(self) -> Report:
        sessions = self._readers.sessions
        return Report(
            sessions=sessions,
            panes=frozenset((*self._processes.in_panes, *(one.pane for one in sessions if one.pane))),
            exits=self._exits.times,
            finished_jobs=self._finished_jobs,
            successors=self._successors,
            zombies=sum(discovery.zombies for discovery in self._discoveries.values()),
            backlog=self._backlog,
        )

    def _check_processes(self) -> None:
        """Look at those that could have been stopped or resumed, and those whose exit would go unseen."""
        scan = self._processes
        uncovered = [pid for pid in scan.processes if not self._exit_watch.covers(pid)]
        pids = {pid for pid, one in scan.processes.items() if one.stopped}
        pids |= {
            one.pid
            for one in self._report.sessions
            if one.pid and one.state not in (State.IDLE, State.UNKNOWN)
        }
        current = {pane.id for pane in self._inputs.panes.values() if pane.is_current}
        pids |= {one.process.pid for key, one in scan.in_panes.items() if key in current}
        if scan.has_gone(uncovered) or scan.has_changed(pids):
            self._must_scan = True
        self._must_list |= self._relays.look_again()
        if pids or uncovered or self._relays.has_inner_tmux:
            self._process_check.set_on_beat(_PROCESS_CHECK_BEATS)


def _resolved(path: str) -> str:
    return os.path.realpath(os.path.expanduser(path))
