"""Codex as a source: its processes, titles and rollouts in, a Report out."""

import os
import re
import time
from collections.abc import Iterator, Mapping

from msgspec.structs import replace

from ccmux.model.finding import note, ok
from ccmux.model.messages import Message
from ccmux.model.program import Program
from ccmux.model.restore import Reopening
from ccmux.model.screen import PLAN, OpenCall
from ccmux.model.session import Session
from ccmux.sources.base import Backlog, Diagnosis, Inputs, Report, Services, TimelineReading
from ccmux.sources.codex import archive
from ccmux.sources.codex.home import Home, home_of, rollouts_in
from ccmux.sources.codex.processes import search, worker_of
from ccmux.sources.codex.reopening import apart_from, as_it_ended, reopening
from ccmux.sources.codex.rollout import thread_id
from ccmux.sources.codex.sessions import Fleet, Sessions
from ccmux.sources.codex.threads import Threads
from ccmux.system.loop import Alarm
from ccmux.system.processes import ExitWatch, ProcessTable
from ccmux.text import count
from ccmux.unwrap import squeezed

_SOON = 0.25
_PROCESS_CHECK_BEATS = 3  # Ctrl-Z and `fg` raise no event
_FAREWELL = 300  # characters at the screen's end; an earlier one may stand further up
_USUAL_HOME = "~/.codex"


class CodexSource:
    def __init__(self, services: Services, program: Program) -> None:
        self.program = program
        self._watcher = services.watcher
        self._read_screen = services.read_screen
        self._table = ProcessTable()
        self._inputs = Inputs()
        self._fleet = Fleet()
        self._threads = Threads(services.watcher)
        self._sessions = Sessions(self._threads, services.read_screen)
        self._report = Report()
        self._must_scan = True
        self._exit_watch = ExitWatch(services.loop, self._rescan)
        self._soon = Alarm(services.loop, self._rescan)
        self._process_check = Alarm(services.loop, self._check_processes)

    def tell(self, inputs: Inputs) -> None:
        self._must_scan |= inputs.panes != self._inputs.panes
        self._inputs = inputs

    def step(self) -> Report:
        was_scanned = self._must_scan
        if was_scanned:
            self._scan()
        if self._threads.read() or was_scanned:
            if self._threads.is_behind:  # half a rollout would show a turn that is long over
                report = replace(self._report, backlog=Backlog.LATEST)
            else:
                sessions, panes = self._sessions.now(self._fleet, time.time()), frozenset(self._fleet.viewers)
                report = Report(sessions=sessions, panes=panes, successors=self._sessions.successors)
            if report != self._report:
                self._report = report
            if self._sessions.is_unsettled:
                self._soon.set(_SOON)
        return self._report

    def verify(self) -> None:
        self._rescan()
        for rollout in self._threads.rollouts.values():
            rollout.is_stale = True

    def close(self) -> None:
        self._exit_watch.follow(set())
        self._threads.follow([])
        for home in self._fleet.homes.values():
            home.close()

    def diagnose(self) -> Diagnosis:
        exact = 'add "thread-id" to tui.terminal_title in config.toml, which makes it exact'
        panes = {}
        for session in self._report.sessions:
            text = f"{session.pane}: pid {session.pid} (codex), {session.state}"
            if session.pane and session.id:
                panes[session.pane] = ok(f"{text}; thread {session.id}")
            elif session.pane in self._sessions.ambiguous or (session.pane and session.name):
                panes[session.pane or ""] = note(f"{text}; its title fits no single thread", exact)
            elif session.pane:
                panes[session.pane] = ok(f"{text}; no rollout yet")
        files = [ok(path) for path in self._fleet.homes]
        if skipped := sum(session.skipped_lines for session in self._report.sessions):
            files.append(
                note(f"{count(skipped, 'line')} skipped", "a crash or a full disk leaves such lines")
            )
        return Diagnosis(panes, files)

    def variables_for(self, session: Session) -> Mapping[str, str]:
        home = home_of(session.transcript) if session.transcript else None
        return {} if home is None or home == _resolved(_USUAL_HOME) else {"CODEX_HOME": home}

    def reopening(self, session: Session) -> Reopening | None:
        viewer = self._fleet.viewers.get(session.pane or "")
        if session.pid and viewer is None:  # it has just ended
            return None
        daemon = self._fleet.daemons.get(viewer.home) if viewer else None
        return reopening(
            session, self.program, viewer, daemon.process if daemon else None, self.variables_for(session)
        )

    def as_it_ended(self, conversation: Reopening, earlier: Reopening | None) -> Reopening:
        ended, daemon = as_it_ended(conversation), self._fleet.daemons.get(home_of(conversation.transcript))
        return apart_from(daemon.process, ended, self.program) if daemon else ended

    def was_quit(self, conversation: Reopening, pane: str) -> bool:
        """It then says how to come back. After a signal it says nothing."""
        screen = self._read_screen(pane)
        farewell = re.compile(rf"run:?codexresume{conversation.id}")
        return screen is not None and farewell.search(squeezed("".join(screen.rows))[-_FAREWELL:]) is not None

    def open_calls(self, session: Session) -> list[OpenCall]:
        from ccmux.sources.codex.open_calls import open_calls

        calls = [call for rollout in self._threads.in_reach(session.id) for call in open_calls(rollout)]
        return [call for call in calls if session.id or call.name != PLAN]

    def find_transcripts(self, id_start: str) -> list[str]:
        every = (item for home in self._fleet.homes for item in rollouts_in(home).items())
        return [path for key, path in every if key.startswith(id_start)]

    def inspect(self, transcript: str) -> Session:
        return archive.inspect(transcript)

    def glance(self, transcript: str) -> Session | None:
        session, home = archive.glance(transcript), self._fleet.homes.get(home_of(transcript))
        return replace(session, name=home.names.get(session.id or "")) if session and home else session

    def searchable(self, line: bytes) -> list[str]:
        return [one.text for one in archive.messages_in(line)]

    def messages(self, transcript: str, offset: int = 0) -> Iterator[Message]:
        return archive.messages(transcript, offset)

    def timeline(self, transcript: str, *, growing: bool = False) -> TimelineReading:
        return archive.TimelineReader(transcript, growing=growing)

    def _rescan(self) -> None:
        self._must_scan = True

    def _file_changed(self, path: str) -> None:
        if thread_id(path) not in self._threads.rollouts or path.endswith(".lock"):
            self._must_scan = True

    def _scan(self) -> None:
        self._must_scan = False
        self._table.forget()
        before, fleet = self._fleet, Fleet(panes=self._inputs.panes, number=self._fleet.number + 1)
        for key, pane in fleet.panes.items():
            is_unchanged = key in before.panes and before.panes[key].command == pane.command
            if key in before.viewers or not is_unchanged or self._may_run_codex(pane.command):
                viewer, is_starting = search(self._table, pane.pid)
                fleet.viewers |= {key: viewer} if viewer else {}
                if is_starting:
                    self._soon.set(_SOON)
        named = {_resolved(path) for path in (os.environ.get("CODEX_HOME"), _USUAL_HOME) if path}
        for path in {
            *filter(os.path.isdir, named),
            *(one.home for one in fleet.viewers.values()),
            *before.daemons,
        }:
            fleet.homes[path] = home = before.homes.pop(path, None) or Home(
                path, self._watcher, self._file_changed
            )
            home.update()
            fleet.last_prompts.update([home.last_prompt()])
            daemon = self._table.read(home.daemon_pid() or -1)
            if daemon and "app-server" in daemon.argv:
                fleet.daemons[path] = worker_of(daemon)
        for home in before.homes.values():
            home.close()
        workers = [*fleet.daemons.values(), *(viewer.worker for viewer in fleet.viewers.values())]
        self._fleet = fleet
        self._threads.follow(workers)
        self._exit_watch.follow({worker.process.pid for worker in workers})
        if fleet.viewers:
            self._process_check.set_on_beat(_PROCESS_CHECK_BEATS)

    def _may_run_codex(self, command: str) -> bool:
        return re.match(self.program.command_pattern, command) is not None

    def _check_processes(self) -> None:
        viewers = self._fleet.viewers.values()
        self._must_scan |= not all(self._table.has_same_status(one.worker.process) for one in viewers)
        if viewers:
            self._process_check.set_on_beat(_PROCESS_CHECK_BEATS)


def _resolved(path: str) -> str:
    return os.path.realpath(os.path.expanduser(path))
