"""Codex as a source: its processes, titles and rollouts in, a Report out."""

import os
import re
import time
from collections.abc import Callable
from functools import partial
from itertools import chain

from ccmux.model.finding import note, ok, problem
from ccmux.model.limits import Reading
from ccmux.model.restore import Reopening
from ccmux.model.screen import OpenCall
from ccmux.model.session import Session, State
from ccmux.sources.base import UPGRADE_OR_REPORT, Diagnosis, Inputs, Report, Services, Source
from ccmux.sources.codex.directory import titled
from ccmux.sources.codex.fleet import Fleet
from ccmux.sources.codex.formats.commandline import NAME_PATTERN, is_launcher
from ccmux.sources.codex.formats.paths import thread_id
from ccmux.sources.codex.home import Home
from ccmux.sources.codex.processes import daemon_of, is_interactive, paired, search, viewer_of
from ccmux.sources.codex.program import CODEX
from ccmux.sources.codex.reopening import reopening
from ccmux.sources.codex.rollout import Rollout
from ccmux.sources.codex.sessions import Sessions
from ccmux.sources.codex.usage import past_readings
from ccmux.sources.common.config_dirs import named_dirs
from ccmux.sources.common.containers import Pairing, is_container_client
from ccmux.sources.common.finder import Finder
from ccmux.sources.common.followers import Followers
from ccmux.system.loop import Alarm
from ccmux.system.process_readers.base import Process
from ccmux.system.processes import ProcessTable
from ccmux.text import count
from ccmux.unwrap import squeezed

_SOON = 0.25
_FAREWELL = 300  # characters at the screen's end; an earlier one may stand further up


class CodexSource(Source):
    def __init__(self, services: Services) -> None:
        self._services = services
        self._table = ProcessTable()
        self._inputs = Inputs()
        self._fleet = Fleet()
        self._finder = Finder(services.loop, self._table, partial(search, self._table), self._scan_again)
        self._containers = Pairing()
        self._contained: list[Process] = []
        self._client_titles: dict[str, str] = {}
        self._rollouts = Followers[Rollout](services.loop)
        self._sessions = Sessions(self._rollouts, services.read_screen)
        self._report = Report()
        self._starts = 0
        self._past_readings: dict[str, tuple[Reading, ...]] = {}  # by home
        self._must_scan = self._has_new_process = True
        self._is_stale = False
        self._soon = Alarm(services.loop, self._scan_again)
        self._recheck = Alarm(services.loop, self._expire)

    def update(self, inputs: Inputs) -> None:
        self._must_scan |= inputs.panes != self._inputs.panes
        self._inputs = inputs

    def step(self) -> Report:
        now = time.time()
        if self._must_scan:
            self._scan()
        if self._rollouts.step(now, self._inputs) or self._is_stale:
            self._is_stale = False
            report = Report(
                sessions=self._sessions.now(self._fleet, now),
                panes=frozenset(self._fleet.viewers),
                successors=self._sessions.successors,
                readings=self._readings(),
                starts=self._starts,
                backlog=self._rollouts.backlog,
            )
            if report != self._report:
                self._report = report
            workers = (worker.process for worker in self._fleet.workers)
            self._finder.watch(chain(workers, *self._sessions.commands.values()), report.sessions)
            if due := self._sessions.clock.recheck_at:
                self._recheck.set(due - now)
        return self._report

    def verify(self) -> None:
        self._must_scan = True
        # Another Codex, in no pane, may have heard more.
        self._past_readings = {}
        self._rollouts.hurry(*self._rollouts.by_key)

    def close(self) -> None:
        self._finder.watch(())
        self._rollouts.close()
        for home in self._fleet.homes.values():
            home.close()

    def config_dirs(self) -> list[str]:
        return list(self._fleet.homes)

    def diagnose(self) -> Diagnosis:
        exact = 'add "thread-id" to tui.terminal_title in Codex\'s config.toml'
        panes = {}
        for session in self._report.sessions:
            text = f"{session.pane}: pid {session.pid} (codex), {session.state}"
            if session.pane and (rollout := self._rollouts.by_key.get(session.id or "")) and rollout.failure:
                panes[session.pane] = problem(
                    f"{text}; reading its transcript failed with {rollout.failure}", UPGRADE_OR_REPORT
                )
            elif session.pane and not self._fleet.viewers[session.pane].layout.has_activity:
                remedy = 'add "activity" to tui.terminal_title in Codex\'s config.toml'
                panes[session.pane] = problem(f"{text}; its title cannot say that it needs you", remedy)
            elif session.pane and session.id:
                panes[session.pane] = ok(f"{text}; thread {session.id}")
            elif session.pane and (session.is_unrecorded or session.state is State.UNKNOWN):
                panes[session.pane] = note(f"{text}; its title does not say which thread it shows", exact)
            elif session.pane:
                panes[session.pane] = ok(f"{text}; no transcript yet")
        files = [ok(path) for path in self._fleet.homes]
        if skipped := sum(session.skipped_lines for session in self._report.sessions):
            files.append(
                note(f"{count(skipped, 'line')} skipped", "a crash or a full disk leaves such lines")
            )
        return Diagnosis(panes, files)

    def reopening(self, session: Session) -> Reopening | None:
        viewer = self._fleet.viewers.get(session.pane or "")
        return reopening(session, viewer, self._fleet.daemons.get(viewer.home)) if viewer else None

    def was_quit(self, conversation: Reopening, pane: str) -> bool:
        """It then says how to come back. After a signal it says nothing."""
        screen = self._services.read_screen(pane)
        farewell = re.compile(rf"run:?codexresume{conversation.id}")
        return screen is not None and farewell.search(squeezed("".join(screen.rows))[-_FAREWELL:]) is not None

    def began_in(self, session: Session) -> str | None:
        viewer = self._fleet.viewers.get(session.pane or "")
        return viewer.began_in if viewer else None

    def may_have_moved_to(self, session: Session, top: str) -> bool:
        """Only a title that is its own, and has the project, rules a place out."""
        fleet, pane = self._fleet, session.pane or ""
        viewer = fleet.viewers.get(pane)
        if viewer is None or viewer.worker.process.stopped or not viewer.layout.has_project:
            return True
        return bool(titled(fleet.panes[pane].title, [top]))

    def ending(self, session: Session) -> Callable[[], None]:
        from ccmux.sources.codex.ending import ending  # only `close` pays for it

        daemon = self._fleet.daemons.get(session.config_dir or "")
        viewer = None if session.job else self._fleet.viewers[session.pane or ""]
        return ending(session, viewer, daemon, self._sessions.possible_threads(session.pane))

    def open_calls(self, session: Session) -> list[OpenCall]:
        from ccmux.sources.codex.open_calls import open_calls  # only a request pays for it

        return open_calls(self._rollouts.by_key, session.id)

    def _readings(self) -> dict[str, tuple[Reading, ...]]:
        """Of the homes that have a session."""
        fleet, found = self._fleet, dict[str, tuple[Reading, ...]]()
        for home in {*(viewer.home for viewer in fleet.viewers.values()), *fleet.daemons}:
            if home not in self._past_readings:
                self._past_readings[home] = past_readings(home)
            rollouts = (one for one in self._rollouts.by_key.values() if one.path.startswith(f"{home}/"))
            found[home] = (
                *self._past_readings[home],
                *(one for rollout in rollouts for one in rollout.thread.readings),
            )
        return {home: heard for home, heard in found.items() if heard}

    def _scan_again(self) -> None:
        self._must_scan = self._has_new_process = True

    def _expire(self) -> None:
        self._is_stale = True

    def _file_changed(self, path: str) -> None:
        key = thread_id(path)
        followed = self._rollouts.by_key.get(key or "")
        if key and followed is None:  # a new thread's lock or rollout
            self._starts += 1
        if followed is None or followed.path != path:
            self._scan_again()

    def _scan(self) -> None:
        before = self._fleet
        fleet = Fleet(self._rollouts.by_key, self._inputs.panes, number=before.number + 1)
        found, contained = self._find_processes()
        fleet.viewers = {pane: viewer_of(self._table, process) for pane, process in found.items()}
        in_use = {*(viewer.home for viewer in fleet.viewers.values()), *before.daemons}
        for path in {*filter(os.path.isdir, named_dirs(CODEX)), *in_use}:
            home = before.homes.pop(path, None) or Home(path, self._services.watcher, self._file_changed)
            home.update()
            fleet.homes[path] = home
            fleet.last_prompts.update([home.last_prompt()])
            if daemon := daemon_of(self._table, home, contained):
                fleet.daemons[path] = daemon
        for home in before.homes.values():
            home.close()
        paths = {key: path for worker in fleet.workers for key, path in worker.threads.items() if path}
        for key, rollout in list(self._rollouts.by_key.items()):
            if paths.get(key) != rollout.path:  # after a rewind, the thread goes on in another file
                self._rollouts.drop(key)
                self._past_readings = {}
        self._rollouts.follow(
            paths, lambda key, changed: Rollout(paths[key], self._services.watcher, changed)
        )
        self._fleet, self._is_stale = fleet, True
        self._must_scan = self._has_new_process = False

    def _find_processes(self) -> tuple[dict[str, Process], list[Process]]:
        """The Codex of each pane; and those in containers, if any pane leads to one."""
        table, panes = self._table, self._inputs.panes
        below = self._finder.scan(panes, has_new=self._has_new_process, is_final=is_interactive)
        found = {pane: process for pane, process in below.items() if not is_launcher(process.argv)}
        if found != below:
            self._soon.set(_SOON)
        clients = [pane for pane in panes.values() if is_container_client(pane) and pane.id not in found]
        has_container = clients or any(table.is_contained(process.pid) for process in found.values())
        titles = {pane.id: pane.title for pane in clients}
        if has_container and (self._has_new_process or titles != self._client_titles or not clients):
            # A mere switch of windows is not worth the walk.
            self._contained = table.in_containers(NAME_PATTERN)
        self._client_titles = titles
        contained = [
            now for known in self._contained if (now := table.read(known.pid)) and now.stamp == known.stamp
        ]
        apart = [process for process in contained if process not in found.values()]
        return found | paired(table, apart, clients, self._containers), contained
