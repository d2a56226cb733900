"""OpenCode as a source: its processes, titles, store and log in, a Report out."""

import time
from collections.abc import Callable, Iterator
from functools import partial

from msgspec.structs import replace

from ccmux.model.finding import Finding, note, ok, problem
from ccmux.model.restore import Reopening
from ccmux.model.screen import OpenCall
from ccmux.model.session import Session, State, without_activity
from ccmux.model.times import earliest
from ccmux.sources.base import UPGRADE_OR_REPORT, Diagnosis, Inputs, Report, Services, Source
from ccmux.sources.common.clock import Clock
from ccmux.sources.common.finder import Finder
from ccmux.sources.common.launch import with_launch
from ccmux.sources.opencode.formats.commandline import AUTO, FLAGS, read_arguments
from ccmux.sources.opencode.home import Home
from ccmux.sources.opencode.processes import launch_of, search
from ccmux.sources.opencode.program import OPENCODE
from ccmux.sources.opencode.store import UnknownRow, UnknownSchema
from ccmux.sources.opencode.viewer import Viewer
from ccmux.system.faults import log_fault
from ccmux.system.loop import Alarm
from ccmux.system.processes import ProcessTable

_PACE = 0.1  # between two reads: a reply is written many times a second


class OpenCodeSource(Source):
    def __init__(self, services: Services) -> None:
        self._services, self._table, self._inputs = services, ProcessTable(), Inputs()
        self._finder = Finder(services.loop, self._table, partial(search, self._table), self.verify)
        self._viewers: dict[str, Viewer] = {}  # by pane
        self._homes: dict[str, Home] = {}  # by the store's path
        self._report = Report()
        self._must_scan = self._must_read = True
        self._scans, self._read_at = 0, 0.0
        self._soon, self._recheck = (Alarm(services.loop, self._expire) for _ in range(2))

    def update(self, inputs: Inputs) -> None:
        self._must_scan |= (inputs.panes, inputs.settings) != (self._inputs.panes, self._inputs.settings)
        self._inputs = inputs

    def step(self) -> Report:
        if self._must_scan:
            self._scan()
        if self._must_read:
            self._must_read, self._read_at = False, time.monotonic()
            sessions = tuple(session for home in self._homes.values() for session in self._sessions(home))
            if (report := Report(sessions=sessions, panes=frozenset(self._viewers))) != self._report:
                self._report = report
            self._finder.watch((viewer.process for viewer in self._viewers.values()), sessions)
            if due := earliest(*(viewer.clock.recheck_at for viewer in self._viewers.values())):
                self._recheck.set(due - time.time() + 0.01)
        return self._report

    def verify(self) -> None:
        self._must_scan = True

    def close(self) -> None:
        self._finder.watch(())
        while self._homes:
            self._homes.popitem()[1].close()

    def config_dirs(self) -> list[str]:
        return [home.data for home in self._homes.values()]

    def diagnose(self) -> Diagnosis:
        panes = {one.pane: self._finding(one) for one in self._report.sessions if one.pane}
        return Diagnosis(panes, [_store_finding(home) for home in self._homes.values()])

    def open_calls(self, session: Session) -> list[OpenCall]:
        asking = viewer.asking if (viewer := self._viewers.get(session.pane or "")) else []
        return [
            OpenCall(id=call.call, name=call.tool, input=call.state.input, asker=asker)
            for asker, call in asking
        ]

    def reopening(self, session: Session) -> Reopening | None:
        viewer = self._viewers.get(session.pane or "")
        if viewer is None or viewer.launch.invocation.attaches:
            return None
        process = viewer.process
        whole = with_launch(
            session, OPENCODE, process, "".join(process.argv[:1]), viewer.launch.invocation.flags, FLAGS
        )
        return whole and replace(whole, skips_permissions=AUTO in whole.flags)

    def was_quit(self, conversation: Reopening, pane: str) -> bool:
        """It then says how to come back."""
        screen = self._services.read_screen(pane)
        return (
            screen is not None and f"opencode -s {conversation.id}" in "\n".join(screen.rows).rstrip()[-300:]
        )

    def ending(self, session: Session) -> Callable[[], None]:
        from ccmux.system.ending import end_process  # only `close` pays for it

        return partial(end_process, self._viewers[session.pane or ""].process.pid)

    def _expire(self) -> None:
        self._must_read = True

    def _files_changed(self) -> None:
        """A commit may be readable only moments after its event, so one more read always follows."""
        self._must_read |= time.monotonic() > self._read_at + _PACE
        self._soon.set(_PACE)
        self._recheck.set(2 * _PACE)

    def _scan(self) -> None:
        known = {viewer.process.identity: viewer for viewer in self._viewers.values()}
        found = self._finder.scan(
            self._inputs.panes, has_new=False, is_final=lambda one: not read_arguments(one.argv).prints
        )
        self._viewers = {}
        for pane, process in found.items():
            viewer = known.get(process.identity) or Viewer(
                process, launch_of(self._table, process), self._services.read_screen
            )
            self._viewers[pane], viewer.process = viewer, process
        launches = {viewer.launch.store: viewer.launch for viewer in self._viewers.values()}
        for path in self._homes.keys() - launches.keys():
            self._homes.pop(path).close()
        for path in launches.keys() - self._homes.keys():
            self._homes[path] = Home(launches[path], self._services.watcher, self._files_changed)
        self._must_scan, self._must_read, self._scans = False, True, self._scans + 1

    def _sessions(self, home: Home) -> Iterator[Session]:
        viewers = {pane: one for pane, one in self._viewers.items() if one.launch.store == home.store.path}
        home.begin_round()
        home.failure = None
        for key, viewer in viewers.items():
            self._guarded(home, viewer, partial(viewer.look, home, self._inputs.panes[key]))
        for key, viewer in viewers.items():
            pane, viewer.clock = self._inputs.panes[key], Clock(time.time())
            others = [other for other in viewers.values() if other is not viewer]
            read = partial(viewer.session, home, pane, others, self._inputs.settings.windows, self._scans)
            session = self._guarded(home, viewer, read)
            if isinstance(home.failure, FileNotFoundError):  # it has never run before
                session = viewer.unprompted(pane)
            session = session or viewer.bare(pane)
            yield without_activity(session, State.SUSPENDED) if viewer.process.stopped else session

    def _guarded(self, home: Home, viewer: Viewer, read: Callable[[], Session | None]) -> Session | None:
        if home.failure:
            return None
        try:
            with home.store.reading():
                session, viewer.failure = read(), None
                return session
        except UnknownRow as error:
            viewer.failure = error.strerror
        except OSError as error:
            home.failure = error
            if not isinstance(error, UnknownSchema | FileNotFoundError):  # it may be recovering its journal
                self._recheck.set(1)
        except Exception as error:  # one session's trouble must not reach another
            if viewer.failure is None:
                log_fault("cannot read a session of OpenCode's", error)
            viewer.failure = type(error).__name__
        return None

    def _finding(self, session: Session) -> Finding:
        viewer, text = (
            self._viewers[session.pane or ""],
            f"{session.pane}: pid {session.pid} (opencode), {session.state}",
        )
        if viewer.failure:
            return problem(f"{text}; cannot read its conversation: {viewer.failure}", UPGRADE_OR_REPORT)
        if len(viewer.fitting) > 1:
            return note(
                f"{text}; its title fits several conversations", "give it a name of its own with /rename"
            )
        return ok(f"{text}; {f'session {session.id}' if session.id else 'no conversation in view'}")


def _store_finding(home: Home) -> Finding:
    if isinstance(home.failure, UnknownSchema):
        return problem(
            f"{home.store.path} has a format that ccmux does not know: {home.failure.strerror}",
            UPGRADE_OR_REPORT,
        )
    if home.failure and not isinstance(home.failure, FileNotFoundError):
        return problem(
            f"cannot read {home.store.path}: {home.failure.strerror}", "check its owner and permissions"
        )
    return ok(home.store.path)
