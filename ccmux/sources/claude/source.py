"""Claude Code as a source: its processes and files in, a Report out.

Events only mark what is stale. `step` does the work, in three stages that each cost more and run
less often than the next: find the processes, list the sessions, read each session's files.
"""

import time
from collections.abc import Callable

from msgspec.structs import replace

from ccmux.model.restore import Reopening
from ccmux.model.screen import OpenCall, Pane
from ccmux.model.session import Kind, Session
from ccmux.sources.base import Backlog, Diagnosis, Inputs, Report, Services, Source
from ccmux.sources.claude.find.claims import ExitLog
from ccmux.sources.claude.find.config_dir import ConfigDir
from ccmux.sources.claude.find.discovery import Discovery
from ccmux.sources.claude.find.listing import Listing, with_sharers
from ccmux.sources.claude.find.processes import ProcessScan
from ccmux.sources.claude.follow.reader import SessionReader, blocked_teammates
from ccmux.sources.claude.program import CLAUDE
from ccmux.sources.claude.usage import Usage
from ccmux.sources.common.config_dirs import named_dirs
from ccmux.sources.common.containers import Pairing
from ccmux.sources.common.followers import Followers
from ccmux.system.loop import Alarm

_GRAPHICS_QUERY = "Gi="  # tmux takes it for a title, which stays until the first prompt


class ClaudeSource(Source):
    def __init__(self, services: Services) -> None:
        self._services = services
        self._inputs = Inputs()
        self._processes = ProcessScan(services.loop, self._config_dir_at, self._scan_again)
        self._discoveries: dict[str, Discovery] = {}  # by config directory
        self._readers = Followers[SessionReader](services.loop)
        self._containers = Pairing()
        self._exits = ExitLog()
        self._title_times: dict[str, float] = {}  # by pane: when its title was last seen to change
        self._followed: set[str | None] = set()  # the transcripts of sessions that have a process
        self._finished_jobs: dict[str, str] = {}
        self._successors: dict[str, str] = {}
        self._usage = Usage(services.watcher, self._usage_changed)
        self._report = Report()
        self._must_scan = self._must_list = self._has_new_process = True
        self._expiry = Alarm(services.loop, self.files_changed)

    def update(self, inputs: Inputs) -> None:
        before, self._inputs = self._inputs, inputs
        if inputs.settings != before.settings:
            self.verify()
            self._readers.hurry(*self._readers.by_key)
        if inputs.panes != before.panes:
            self._must_scan = True
            self._note_title_changes(before)
        if self._exits.learn(inputs.exits) or inputs.finished_jobs != before.finished_jobs:
            self._must_list = True

    def step(self) -> Report:
        now = time.time()
        if self._must_scan or (self._must_list and self._processes.has_new_session_files(self._config_dirs)):
            self._scan()
        if was_listed := self._must_list:
            self._list(now)
        if self._readers.step(now, self._inputs) or was_listed or self._backlog is not self._report.backlog:
            if (report := self._make_report()) != self._report:
                self._report = report
            self._processes.finder.watch(self._processes.processes.values(), report.sessions)
        return self._report

    def verify(self) -> None:
        self._must_scan = True
        for key, reader in self._readers.by_key.items():
            if not (self._services.is_monitor and reader.is_resting):  # the monitor draws no branch
                self._readers.hurry(key)
                reader.rescan()
        for config_dir in () if self._services.loop else self._config_dirs:
            config_dir.reload()

    def close(self) -> None:
        self._processes.finder.watch(())
        self._readers.close()
        self._usage.close()
        for config_dir in self._config_dirs:
            config_dir.close()

    def config_dirs(self) -> list[str]:
        return list(self._discoveries)

    def diagnose(self) -> Diagnosis:
        from ccmux.sources.claude.diagnosis import diagnose  # only `doctor` pays for it

        panes, readers = self._inputs.panes.values(), list(self._readers.by_key.values())
        return diagnose(panes, self._processes.in_panes, readers, self._config_dirs)

    def open_calls(self, session: Session) -> list[OpenCall]:
        from ccmux.sources.claude.open_calls import open_calls  # only a request pays for it

        reader = self._readers.by_key.get(session.key)
        conversation = reader.conversation if reader else None
        return open_calls(session, conversation.folders.transcripts if conversation else {})

    def reopening(self, session: Session) -> Reopening | None:
        from ccmux.sources.claude.reopening import reopening  # no list pays for it

        reader = self._readers.by_key.get(session.key)
        return reopening(session, reader.listing.claude) if reader and reader.listing.claude else None

    def was_quit(self, conversation: Reopening, pane: str) -> bool:
        from ccmux.sources.claude.reopening import was_quit

        return was_quit(conversation)

    def ending(self, session: Session) -> Callable[[], None]:
        from ccmux.sources.claude.ending import ending  # only `close` pays for it

        return ending(session)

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
            config_dir = ConfigDir(path, self._services.watcher, self)
            self._discoveries[path] = Discovery(config_dir, self._processes, self._exits)
        return self._discoveries[path].config_dir

    def _note_title_changes(self, before: Inputs) -> None:
        panes = self._inputs.panes
        self._title_times = {key: at for key, at in self._title_times.items() if key in panes}
        for key in panes.keys() & before.panes.keys():
            if panes[key].title != before.panes[key].title:
                self._title_times[key] = time.time()

    def _usage_changed(self, session_id: str | None) -> None:
        readers = self._readers.by_key.items()
        self._readers.hurry(
            *(key for key, reader in readers if session_id in (None, reader.listing.session_id))
        )
        self._must_list |= session_id is None

    def _scan_again(self) -> None:
        self._must_scan = True

    def _scan(self) -> None:
        wanted = named_dirs(CLAUDE, *self._inputs.settings.config_dirs)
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
        listings |= self._in_containers(listings)
        listings |= {listing.key: listing for listing in with_sharers(listings.values())}
        ends = (item for discovery in self._discoveries.values() for item in discovery.jobs.finished.items())
        self._finished_jobs = {f"job:{job_id}": state for job_id, state in ends}
        self._successors = {listing.replaces: key for key, listing in listings.items() if listing.replaces}
        self._followed = {
            listing.transcript for listing in listings.values() if listing.kind is not Kind.RECENT
        }
        self._usage.keep_only({listing.session_id for listing in listings.values()})
        self._readers.follow(
            listings, lambda key, changed: SessionReader(listings[key], self._services, self._usage, changed)
        )
        for key, reader in self._readers.by_key.items():
            if reader.listing != listings[key]:
                reader.follow(listings[key])
                self._readers.hurry(key)

    def _in_containers(self, listings: dict[str, Listing]) -> dict[str, Listing]:
        names = {
            key: listing.name or CLAUDE.full_name
            for key, listing in listings.items()
            if listing.kind is Kind.INTERACTIVE
            and not listing.panes
            and listing.claude
            and listing.claude.is_contained
        }
        free = (
            pane for key, pane in self._inputs.panes.items() if names and key not in self._processes.in_panes
        )
        pairs = self._containers.pair(names, [(pane, name) for pane in free if (name := _name_in(pane))])
        return {key: replace(listings[key], panes=(pane,)) for key, pane in pairs.items()}

    def _make_report(self) -> Report:
        readers = self._readers.by_key
        sessions = {key: reader.session for key, reader in readers.items() if not reader.was_closed}
        sessions |= blocked_teammates(readers.values())
        shown = (session.pane for session in sessions.values() if session.pane)
        return Report(
            sessions=tuple(sessions.values()),
            panes=frozenset((*self._processes.in_panes, *shown)),
            exits=self._exits.times,
            finished_jobs=self._finished_jobs,
            successors=self._successors,
            readings={path: heard for path in self._discoveries if (heard := self._usage.readings(path))},
            zombies=sum(discovery.zombies for discovery in self._discoveries.values()),
            backlog=self._backlog,
        )


def _name_in(pane: Pane) -> str | None:
    if pane.title.startswith(_GRAPHICS_QUERY):
        return CLAUDE.full_name
    match = CLAUDE.match_relayed(pane)
    return match["name"] if match else None
