"""The monitor: one event loop that runs the engine and publishes to one tmux server."""

import logging
import shlex
import signal
import time
from collections.abc import Callable

from ccmux.engine.attention import Attention, with_unseen
from ccmux.engine.engine import SAFETY_TICK
from ccmux.monitor.lifecycle import command_line
from ccmux.monitor.wiring import Wiring
from ccmux.render.theme import Theme
from ccmux.sources.base import Report
from ccmux.sources.registry import PROGRAMS
from ccmux.system.loop import Alarm, Loop
from ccmux.tmux import formats, hooks, keys, snapshot
from ccmux.tmux.giveback import drawn_variables
from ccmux.tmux.notify import Notifier, message
from ccmux.tmux.picture import Painter
from ccmux.tmux.publisher import Publisher
from ccmux.tmux.server import NoServer, Server, set_variable, when
from ccmux.tmux.waiter import Waiter

_QUIET_TICK = 60.0  # while nothing changes, when the tick is most of what the monitor costs
_BURST = 3  # this many writes in a row go out at once
_PACE = 0.15  # after them, changes are gathered for this long: each write costs tmux a redraw
_log = logging.getLogger(__name__)


class Service:
    def __init__(self, server: Server, owner: str) -> None:
        self._server = server
        self._owner = owner
        self._loop = Loop()
        self._seen = snapshot.take(server)
        self._wiring = Wiring(server, self._loop, self._ask_tmux, _log.warning)
        self._attention = Attention(time.time(), self._seen.unseen_panes)
        self._notifier = Notifier(server, self._loop)
        self._expiry = Alarm(self._loop, self._invalidate)
        self._safety = Alarm(self._loop, self._tick)
        self._published: Report | None = None
        self._problems: list[str] = []
        self._paced_until = time.monotonic()
        self._has_backlog = False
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
                self._loop.wait(self._step())
        finally:
            waiter.close()

    def _stop(self, *_: object) -> None:
        self._is_running = False

    def _invalidate(self) -> None:
        self._published = None

    def _configure(self) -> None:
        server = self._server
        settings, self._problems = snapshot.read_settings(server)
        self._theme = Theme(settings)
        bindings = keys.plan(server, settings, shlex.join(command_line(server)))
        server.run(*hooks.install(PROGRAMS.values()), *formats.install(server, settings), *bindings.commands)
        for problem in self._problems:
            _log.warning("%s", problem)
        # Taken after the hooks are in place, so that nothing falls between the two.
        self._ask_tmux()
        self._painter = Painter(self._theme, clicks=bindings.clicks)
        borders = settings.border and server.run(("show-options", "-gv", "pane-border-status")) == ["off"]
        self._publisher = Publisher(
            self._seen, self._theme, PROGRAMS, drawn_variables(server), borders=borders
        )

    def _ask_tmux(self) -> None:
        self._adopt(snapshot.take(self._server))

    def _adopt(self, seen: snapshot.Snapshot) -> None:
        if seen.server_pid != self._seen.server_pid:
            raise NoServer("the tmux server has ended")
        if seen.owner != self._owner:
            self._stop()
        self._seen = seen
        self._wiring.tell(seen, self._theme.settings)
        self._invalidate()

    def _observe(self, seen: snapshot.Snapshot | None = None) -> None:
        self._adopt(seen := seen or snapshot.take(self._server))
        if self._is_running and seen.reload:
            self._configure()
            self._step()
            # `ccmux start` waits for this. A request made meanwhile stays for the next round.
            is_answered = f"#{{==:#{{{snapshot.RELOAD}}},{seen.reload}}}"
            self._server.run(when(is_answered, set_variable(snapshot.RELOAD, None)))
        elif self._is_running and not seen.hooks_are_whole:
            self._server.run(*hooks.install(PROGRAMS.values()))

    def _tick(self) -> None:
        self._safety.set(_QUIET_TICK)
        self._observe()
        self._wiring.engine.verify()

    def _step(self) -> float | None:
        """Do what is due. Returns how long the loop may sleep."""
        may_write_in = self._paced_until - _BURST * _PACE - time.monotonic()
        must_wait = may_write_in > 0 and self._published is not None
        if must_wait and not self._has_backlog:
            time.sleep(may_write_in)  # the kernel gathers events more cheaply than the loop would
            return 0
        report = self._wiring.step()
        if not self._is_running:
            return 0
        if report is not self._published and not must_wait:
            self._publish(report)
        self._has_backlog = self._wiring.engine.is_busy
        return 0 if self._has_backlog or report is not self._published else None

    def _publish(self, report: Report) -> None:
        seen, now = self._seen, time.time()
        self._published = report
        occasions = self._attention.observe(report, seen.panes_in_view)
        sessions = with_unseen(report.sessions, self._attention.unseen_panes)
        picture = self._painter.paint(sessions, report.exits, seen, now)
        commands = self._publisher.commands(picture, seen, report.panes)
        commands += self._notifier.notify(occasions, seen.clients, self._theme)
        if self._problems and seen.clients:  # TPM discards what `ccmux start` prints
            text, self._problems = "ccmux: " + "; ".join(self._problems[:3]), []
            commands += message(text, [client.name for client in seen.clients], self._server.version, 6)
        if commands:
            self._paced_until = max(self._paced_until, time.monotonic()) + _PACE
            self._server.send(commands)
            self._safety.set(SAFETY_TICK)
        if picture.expires_at:
            self._expiry.set(picture.expires_at - now + 0.01)
