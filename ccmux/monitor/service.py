"""The monitor: one event loop that runs the engine and publishes to one tmux server."""

import logging
import os
import shlex
import signal
import time
from collections.abc import Callable, Mapping
from contextlib import suppress

from msgspec.structs import replace

from ccmux.engine.attention import Attention, with_unseen
from ccmux.engine.engine import SAFETY_TICK
from ccmux.live import open_engine
from ccmux.monitor.lifecycle import command_line
from ccmux.monitor.recorder import Recorder
from ccmux.monitor.sidebar_switch import SidebarSwitch
from ccmux.monitor.waiter import Waiter
from ccmux.render.theme import Theme
from ccmux.sources.base import Backlog, Inputs, Report
from ccmux.sources.registry import PROGRAMS
from ccmux.surfaces import formats, hooks, keys, room
from ccmux.surfaces.giveback import drawn_variables
from ccmux.surfaces.notify import Notifier
from ccmux.surfaces.picture import Painter
from ccmux.surfaces.publisher import Publisher
from ccmux.system.loop import Alarm, Loop
from ccmux.system.processes import ProcessTable
from ccmux.text import count
from ccmux.tmux import notes
from ccmux.tmux.commands import if_as_read, message, set_variable
from ccmux.tmux.inner import InnerTmux
from ccmux.tmux.names import LEFT, RELOAD
from ccmux.tmux.server import NoServer, Server
from ccmux.tmux.snapshot import Snapshot, read_settings, take_snapshot

_QUIET_TICK = 60.0  # while nothing changes, when the tick is most of what the monitor costs
_BURST = 3  # this many writes in a row go out at once
_PACE = 0.15  # after them, changes are gathered for this long: each write costs tmux a redraw
_RETRY = 0.5  # while the server lives, but cannot be reached or cuts its output short
_INNER_TMUX_BEATS = 3  # no event tells of a change there
_log = logging.getLogger(__name__)


class Service:
    def __init__(self, server: Server, owner: str) -> None:
        self._server = server
        self._owner = owner
        self._loop = Loop()
        self._snapshot = take_snapshot(server)
        self._server_process = ProcessTable().read(self._snapshot.server_pid or 0)
        self._socket = _identity(server.socket)
        self._defaults = server.defaults(formats.EDITED)
        self._engine = open_engine(server, self._loop, _log.warning, is_monitor=True)
        self._inner = InnerTmux()
        self._attention = Attention(time.time(), self._snapshot.unseen_panes)
        self._notifier = Notifier(server, self._loop, PROGRAMS)
        self._recorder = Recorder(server, self._loop, self._engine.sources, self._tell)
        self._sidebar = SidebarSwitch(server, self._loop, self._tell)
        self._expiry = Alarm(self._loop, self._expire)
        self._safety = Alarm(self._loop, self._tick)
        self._retry = Alarm(self._loop, self._observe)
        self._inner_check = Alarm(self._loop, self._check_inner)
        self._published: Report | None = None  # None after a change in tmux, which is drawn at once
        self._problems: list[str] = []  # with the options
        self._untold: list[str] = []  # until a client is attached
        self._format_lengths = ""
        self._host_failures: Mapping[str, str] | None = None  # as tmux has them
        self._paced_until = time.monotonic()
        self._needs_redraw = self._has_backlog = False
        self._is_cut_off = False
        self._is_running = True

    def run(self, on_ready: Callable[[], object]) -> None:
        """Returns on a signal, or when another ccmux has taken over. Raises NoServer when tmux ends."""
        for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
            signal.signal(number, self._stop)
        signal.set_wakeup_fd(self._loop.wakeup_descriptor)
        self._configure()
        waiter = Waiter(self._server, self._loop, self._observe)
        self._safety.set(SAFETY_TICK)
        try:
            self._step()
            on_ready()
            while self._is_running:
                try:
                    self._loop.wait(None if self._is_cut_off else self._step())
                except NoServer:
                    self._outlast_lost_socket()
        finally:
            waiter.close()
            self._sidebar.close()
            self._engine.close()

    def _stop(self, *_: object) -> None:
        self._is_running = False

    def _tell(self, text: str) -> None:
        self._untold.append(text)
        self._expire()

    def _expire(self) -> None:
        self._needs_redraw = True  # at the next write that the pace allows

    def _outlast_lost_socket(self) -> None:
        """A cleaner of /tmp may remove it. Attached clients work on, and SIGUSR1 has tmux make it again."""
        now = ProcessTable().read(self._server_process.pid) if self._server_process else None
        if now is None or self._server_process is None or now.identity != self._server_process.identity:
            raise NoServer("the tmux server has ended")
        if not self._is_cut_off:
            _log.warning("the tmux server lives, but cannot be reached; waiting for its socket")
        self._is_cut_off = True
        self._retry.set(_RETRY)

    def _configure(self) -> None:
        server = self._server
        settings, problems = read_settings(server)
        self._theme = Theme(settings)
        bindings = keys.plan(server, settings, shlex.join(command_line(server)))
        self._clicks = bindings.clicks
        edits = formats.install(server, settings, self._defaults)
        sidebar = self._sidebar.configure(self._theme)
        server.send([*hooks.install(PROGRAMS.values()), *edits, *bindings.commands, *sidebar])
        self._untold = [text for text in self._untold if text not in self._problems] + problems
        self._problems = problems
        for problem in problems:
            _log.warning("%s", problem)
        self._inner.forget()
        self._ask_tmux()  # after the hooks are in place, so that nothing falls between the two
        self._measure()
        borders = settings.border and server.run(("show-options", "-gv", "pane-border-status")) == ["off"]
        self._publisher = Publisher(
            self._snapshot, self._theme, PROGRAMS, drawn_variables(server), borders=borders
        )

    def _measure(self) -> None:
        self._format_lengths = self._snapshot.format_lengths
        self._painter = Painter(self._theme, room.measure(self._server), clicks=self._clicks)

    def _ask_tmux(self) -> None:
        socket = _identity(self._server.socket)
        self._adopt(take_snapshot(self._server, self._snapshot))
        self._socket = socket

    def _adopt(self, snapshot: Snapshot) -> None:
        if snapshot.server_pid != self._snapshot.server_pid:
            raise NoServer("another tmux server has the socket")
        if snapshot.owner != self._owner:
            self._stop()
        if not snapshot.is_whole:
            self._retry.set(_RETRY)
        for pane, is_unread in notes.marks_in(snapshot.marks, before=self._snapshot.marks):
            self._attention.mark(pane, is_unread)
        self._snapshot = snapshot
        self._published = None
        if self._is_running:
            self._sidebar.follow(snapshot)
        self._update_engine()

    def _update_engine(self) -> None:
        snapshot = self._snapshot
        self._engine.update(
            Inputs(self._theme.settings, self._inner.panes(snapshot), snapshot.exits, snapshot.labels)
        )

    def _check_inner(self) -> None:
        self._inner.forget()
        self._update_engine()

    def _observe(self, taken: Snapshot | None = None) -> None:
        if taken:
            self._adopt(taken)
        else:
            self._ask_tmux()
        snapshot = self._snapshot
        if not self._is_running:
            return
        if snapshot.reload or self._is_cut_off:  # a write may have been lost
            self._configure()
            self._is_cut_off = False
            self._step()
            # `ccmux start` waits for this. A request made meanwhile stays for the next round.
            is_answered = f"#{{==:#{{{RELOAD}}},{snapshot.reload}}}"
            self._server.run(*if_as_read(is_answered, set_variable(RELOAD, None)))
        elif not snapshot.hooks_are_whole:
            self._server.run(*hooks.install(PROGRAMS.values()))
        elif snapshot.format_lengths != self._format_lengths:
            self._measure()

    def _tick(self) -> None:
        self._safety.set(_QUIET_TICK)
        self._inner.forget()
        self._engine.verify()
        self._observe()

    def _step(self) -> float | None:
        """Do what is due. Returns how long the loop may sleep."""
        may_write_in = self._paced_until - _BURST * _PACE - time.monotonic()
        must_wait = may_write_in > 0 and self._published is not None
        if must_wait and not self._has_backlog:
            time.sleep(may_write_in)  # the kernel gathers events more cheaply than the loop would
            return 0
        report = self._engine.step()
        is_due = self._is_outdated(report) and not must_wait
        has_new_socket = is_due and _identity(self._server.socket) != self._socket
        if self._engine.may_lack_a_pane:
            self._inner.forget()
        # What is in view decides who is notified, and a user's hook may have hidden a change of it.
        if has_new_socket or self._engine.may_lack_a_pane or (is_due and self._attention.has_news(report)):
            self._ask_tmux()
            report = self._engine.step()
        if not self._is_running:
            return 0
        if is_due:
            self._publish(report)
        if self._engine.has_nested_agent or self._inner.stuck_until:
            self._inner_check.set_on_beat(_INNER_TMUX_BEATS)
        self._has_backlog = self._engine.is_busy
        return 0 if self._has_backlog or self._is_outdated(report) else None

    def _is_outdated(self, report: Report) -> bool:
        return self._needs_redraw or report is not self._published

    def _publish(self, report: Report) -> None:
        snapshot, now = self._snapshot, time.time()
        self._published, self._needs_redraw = report, False
        notifications = self._attention.observe(report, snapshot.panes_in_view)
        sessions = with_unseen(report.sessions, self._attention.unseen_panes)
        self._sidebar.show(sessions)
        picture = self._painter.paint(sessions, report.exits, self._engine.labels, snapshot, now)
        commands = self._publisher.commands(picture, snapshot, report.panes)
        commands += self._notifier.notify(notifications, snapshot, self._theme)
        if report.backlog is not Backlog.LATEST and snapshot.is_whole:
            self._recorder.note(report.sessions, snapshot, self._theme.settings.restore)
        if snapshot.left.isdecimal() and snapshot.terminal_clients:
            self._untold.append(
                f"{count(int(snapshot.left), 'conversation')} left for you; see `ccmux restore`"
            )
            self._snapshot = replace(snapshot, left="")
            commands.append(set_variable(LEFT, None))
        if self._untold and snapshot.terminal_clients:  # TPM discards what `ccmux start` prints
            text, self._untold = "ccmux: " + "; ".join(self._untold[:3]), []
            commands += message(text, snapshot.terminal_clients, self._server.version, 6)
        if report.host_failures != self._host_failures:
            self._host_failures = report.host_failures
            commands.append(notes.note_host_failures(report.host_failures))
        if picture.expires_at:
            self._expiry.set(picture.expires_at - now + 0.01)
        if commands:
            # Changes in tmux are drawn at once, and a long run of them must not be paid for afterwards.
            debt = min(max(self._paced_until - time.monotonic(), 0), _BURST * _PACE)
            self._paced_until = time.monotonic() + debt + _PACE
            self._server.send(commands)
            self._safety.set(SAFETY_TICK)


def _identity(socket: str) -> tuple[int, int] | None:
    """Once a socket has been removed, another server may make one of the same name."""
    with suppress(OSError):
        status = os.stat(socket)
        return status.st_ino, status.st_mtime_ns
    return None
