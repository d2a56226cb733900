"""The engine: files and processes in, a list of frozen Sessions out.

Events only mark what is stale; `refresh` does the work, in three stages that each cost more and
run less often than the next: find the processes, list the sessions, read each session's files.
"""

import logging
import os
import time
from collections.abc import Callable, Iterable, Mapping
from functools import lru_cache, partial

from msgspec.structs import replace

from ccmux.claude import labels, paths
from ccmux.config import Settings
from ccmux.model import AT_REST, Kind, Pane, Session, State
from ccmux.monitor.census import Census
from ccmux.monitor.discovery import Discovery
from ccmux.monitor.home import Home
from ccmux.monitor.listing import Listing
from ccmux.monitor.session import SessionMonitor
from ccmux.system.hidden import HiddenList, is_hidden
from ccmux.system.loop import Alarm, Loop
from ccmux.system.processes import ExitWatch, ProcessTable
from ccmux.system.watch import Watcher

SAFETY_TICK = 30.0  # how often to `verify`
PROCESS_CHECK = 2.0  # Ctrl-Z and `fg` raise no event
_log = logging.getLogger(__name__)
_labels = lru_cache(maxsize=2)(labels.labels)


@lru_cache(maxsize=1024)
def _project(cwd: str | None, transcript: str | None) -> tuple[str, ...]:
    return labels.project_parts(cwd, transcript and paths.project_folder(transcript))


class Engine:
    """With a loop it follows changes; without one it is for a single `look`.

    `history` includes the finished jobs that have no process.
    """

    def __init__(
        self,
        settings: Settings,
        loop: Loop | None = None,
        *,
        history: bool = False,
        warn: Callable[[str], object] = _log.warning,
        table: ProcessTable | None = None,
    ) -> None:
        self.census = Census(table or ProcessTable(), self._home_at)
        self.homes: dict[str, Discovery] = {}
        self.monitors: dict[str, SessionMonitor] = {}
        self.departures: dict[str, float] = {}  # session id: when it was seen to lose its process
        self.outcomes: dict[str, str] = {}  # of the finished jobs with no process, by key
        self._settings = settings
        self._history = history
        self._watcher = Watcher(loop)
        self._panes: dict[str, Pane] = {}
        self._title_times: dict[str, float] = {}
        self._followed: set[str | None] = set()
        self._sessions: list[Session] = []
        self._must_scan = self._must_list = self._must_assemble = True
        self._stale: set[str] = set()
        self._in_the_past: dict[str, None] = {}  # a queue of the sessions that have more to read
        self._hidden_list = HiddenList(warn)
        self._hidden = self._hidden_list.load()
        self._watcher.file(str(self._hidden_list.path), self._reload_hidden)
        self._loop = loop
        if loop:
            self._exits = ExitWatch(loop, self.processes_changed)
            self._process_check = Alarm(loop, self._check_processes)
            self._recheck = Alarm(loop, self._recheck_sessions)
            self._expiry = Alarm(loop, self.files_changed)

    @property
    def is_busy(self) -> bool:
        """True while `refresh` has work that needs no further event."""
        return self._must_scan or self._must_list or bool(self._stale or self._in_the_past)

    @property
    def zombies(self) -> int:
        return sum(discovery.zombies for discovery in self.homes.values())

    def heir_of(self, pid: int | None) -> str | None:
        """The key of the job to which a process has handed its session."""
        jobs = {key: monitor.listing.job for key, monitor in self.monitors.items()}
        return next((key for key, job in jobs.items() if pid and job and job.parked_pid == pid), None)

    def close(self) -> None:
        self._watcher.close()
        if self._loop:
            self._exits.follow(set())

    def configure(self, settings: Settings) -> None:
        if settings != self._settings:
            self._settings = settings
            self.verify()

    def set_panes(self, panes: Iterable[Pane]) -> None:
        before, self._panes = self._panes, {pane.id: pane for pane in panes}
        if before != self._panes:
            self._must_scan = True
            self._title_times = {
                key: self._title_times[key] if before[key].title == pane.title else time.time()
                for key, pane in self._panes.items()
                if key in before
            } | dict.fromkeys(self._panes.keys() - before.keys(), 0.0)

    def learn_departures(self, departures: Mapping[str, float]) -> None:
        """From a monitor. An exit may leave no trace on disk, and then only a witness knows of it."""
        for session_id, at in departures.items():
            if at > self.departures.get(session_id, 0):
                self.departures[session_id], self._must_list = at, True

    def verify(self) -> None:
        """The safety net under the events: look again at everything that is being followed."""
        self._must_scan = True
        self._watcher.verify()
        for key, monitor in self.monitors.items():
            self._stale.add(key)
            if monitor.conversation:
                monitor.conversation.rescan()

    def processes_changed(self) -> None:
        self._must_scan = True

    def files_changed(self) -> None:
        self._must_list = True

    def transcript_changed(self, path: str | None) -> None:
        if path is None:
            self._must_scan = True  # it may be the first sign of an old version in a pane
        elif path not in self._followed:
            self._must_list = True

    def look(self, *, past: bool = True) -> list[Session]:
        """Every session, with nothing left to read. States and labels need no more than the files' ends."""
        self.refresh()
        while self.is_busy if past else self._stale:
            self.refresh()
        return self._sessions

    def refresh(self) -> list[Session]:
        """One bounded step of work. The list is the same object for as long as nothing changes."""
        now = time.time()
        if self._must_list and self.census.has_newcomers(one.home for one in self.homes.values()):
            self._must_scan = True
        if self._must_scan:
            self._scan()
        if self._must_list:
            self._list(now)
        if self._in_the_past:
            self._read_past()
        for key in list(self._stale):
            self._update(key, now)
        if self._must_assemble:
            self._assemble()
        return self._sessions

    def _home_at(self, path: str) -> Home:
        if path not in self.homes:
            self.homes[path] = Discovery(Home(path, self._watcher, self), self.census, self.departures)
        return self.homes[path].home

    def _scan(self) -> None:
        own = (os.environ.get("CLAUDE_CONFIG_DIR"), "~/.claude", *self._settings.config_dirs)
        wanted = {os.path.realpath(os.path.expanduser(path)) for path in own if path}
        for path in wanted:
            self._home_at(path)
        self.census.scan(self._panes, [discovery.home for discovery in self.homes.values()])
        wanted |= {claude.home for claude in self.census.in_panes.values() if claude.home}
        for path in self.homes.keys() - wanted:
            self.homes.pop(path).home.close()
        self._must_scan, self._must_list = False, True

    def _list(self, now: float) -> None:
        self._must_list, self._must_assemble = False, True
        listings: dict[str, Listing] = {}
        self.outcomes = {}
        for discovery in list(self.homes.values()):
            for listing in discovery.sessions(
                self._panes, self._title_times, now, self._settings.idle_timeout
            ):
                if listing.job and listing.is_history:
                    self.outcomes[listing.key] = listing.job.state
                if self._history or not listing.is_history:
                    listings.setdefault(listing.key, listing)
            if self._loop and discovery.expires_at:
                self._expiry.set(discovery.expires_at - now + 0.05)
        for key in self.monitors.keys() - listings.keys():
            self.monitors.pop(key).close()
            self._stale.discard(key)
            self._in_the_past.pop(key, None)
        monitors = {}
        for listing in sorted(listings.values(), key=lambda listing: listing.seniority):
            monitor = self.monitors.get(listing.key)
            if monitor is None:
                monitor = SessionMonitor(listing, self._watcher, partial(self._stale.add, listing.key))
                self._stale.add(listing.key)
            elif monitor.listing != listing:
                monitor.follow(listing)
                self._stale.add(listing.key)
            monitors[listing.key] = monitor
        self.monitors = monitors
        self._followed = {one.transcript for one in listings.values() if one.kind is not Kind.RECENT}
        if self._loop:
            self._exits.follow(set(self.census.processes))
            self._process_check.set(PROCESS_CHECK)

    def _update(self, key: str, now: float) -> None:
        self._stale.discard(key)
        monitor = self.monitors[key]
        before = monitor.session
        try:
            monitor.update(now, self._settings.windows)
        except Exception:  # one session's trouble must not reach another
            _log.exception("cannot update session %s", key)
            return
        self._must_assemble |= monitor.session != before
        if monitor.is_behind:
            self._stale.add(key)
        if monitor.wants_past:
            self._in_the_past[key] = None
        if self._loop and monitor.recheck_at:
            self._recheck.set(monitor.recheck_at - now)
        if self._loop and monitor.session.state is not State.IDLE:
            self._process_check.set(PROCESS_CHECK)

    def _read_past(self) -> None:
        key = next(iter(self._in_the_past))
        del self._in_the_past[key]
        monitor = self.monitors[key]
        try:
            has_news = monitor.wants_past and (monitor.read_past() or not monitor.wants_past)
        except Exception:  # as in `_update`
            _log.exception("cannot read the past of session %s", key)
            return
        if has_news:
            self._stale.add(key)
        elif monitor.wants_past:
            self._in_the_past[key] = None

    def _assemble(self) -> None:
        self._must_assemble = False
        shown = [monitor for monitor in self.monitors.values() if not monitor.was_closed]
        projects = tuple(_project(one.session.cwd, one.listing.transcript) for one in shown)
        # Finished jobs come last, and must not change what the others are called.
        current = len(shown) - sum(one.listing.is_history for one in shown)
        names = _labels(projects[:current]) + _labels(projects)[current:]
        sessions = [
            replace(
                one.session,
                label=label,
                unseen=self._is_unseen(one.session),
                hidden=is_hidden(one.session, self._hidden),
            )
            for one, label in zip(shown, names, strict=True)
        ]
        if sessions != self._sessions:
            self._sessions = sessions

    def _is_unseen(self, session: Session) -> bool:
        return session.state in AT_REST and any(self._panes[pane_id].unseen for pane_id in session.panes)

    def _reload_hidden(self, _: str) -> None:
        self._hidden, self._must_assemble = self._hidden_list.load(), True

    def _recheck_sessions(self) -> None:
        self._stale.update(key for key, monitor in self.monitors.items() if monitor.recheck_at)

    def _check_processes(self) -> None:
        """Look at those that could have been stopped or resumed, and those whose exit would go unseen."""
        pids = {
            pid for pid, one in self.census.processes.items() if one.stopped or not self._exits.covers(pid)
        }
        pids |= {one.pid for one in self._sessions if one.pid and one.state is not State.IDLE}
        current = {pane.id for pane in self._panes.values() if pane.is_current}
        pids |= {one.process.pid for key, one in self.census.in_panes.items() if key in current}
        if self.census.has_changed(pids):
            self._must_scan = True
        if pids:
            self._process_check.set(PROCESS_CHECK)
