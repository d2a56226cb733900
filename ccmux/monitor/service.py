"""The monitor: one event loop that runs the engine and publishes to one tmux server."""

import logging
import shlex
import signal
import time
from collections.abc import Callable

from ccmux.model import Session
from ccmux.monitor.attention import Attention
from ccmux.monitor.engine import SAFETY_TICK, Engine
from ccmux.monitor.lifecycle import command_line
from ccmux.render.theme import Theme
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
        self._engine = Engine(snapshot.read_settings(server)[0], self._loop)
        self._attention = Attention(time.time(), [pane.id for pane in self._seen.panes if pane.unseen])
        self._notifier = Notifier(server, self._loop)
        self._expiry = Alarm(self._loop, self._invalidate)
        self._safety = Alarm(self._loop, self._tick)
        self._published: list[Session] | None = None
        self._published_census = self._engine.census.in_panes
        self._pids: set[int | None] | None = None
        self._departures: dict[str, float] = {}
        self._departures_text = ""
        self._problems: list[str] = []
        self._paced_until = 0.0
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
        server.run(*hooks.install(), *formats.install(server, settings), *bindings.commands)
        for problem in self._problems:
            _log.warning("%s", problem)
        # Taken after the hooks are in place, so that nothing falls between the two.
        self._adopt(snapshot.take(server))
        self._engine.configure(settings)
        self._painter = Painter(self._theme, clicks=bindings.clicks)
        borders = settings.border and server.run(("show-options", "-gv", "pane-border-status")) == ["off"]
        self._publisher = Publisher(self._seen, self._theme, drawn_variables(server), borders=borders)

    def _adopt(self, seen: snapshot.Snapshot) -> None:
        if seen.server_pid != self._seen.server_pid:
            raise NoServer("the tmux server has ended")
        if seen.owner != self._owner:
            self._stop()
        self._seen = seen
        self._engine.set_panes(seen.panes)
        self._engine.learn_departures(seen.departures)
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
            self._server.run(*hooks.install())

    def _tick(self) -> None:
        self._safety.set(_QUIET_TICK)
        self._observe()
        self._engine.verify()

    def _step(self) -> float | None:
        """Do what is due. Returns how long the loop may sleep."""
        delay = 0 if self._published is None else self._paced_until - _BURST * _PACE - time.monotonic()
        if delay > 0 and not self._has_backlog:
            time.sleep(delay)  # the kernel gathers events more cheaply than the loop would
            return 0
        sessions = self._engine.refresh()
        if sessions is not self._published:
            pids = {session.pid for session in sessions if not session.panes}
            if self._pids is not None and pids - self._pids - {None}:
                self._adopt(snapshot.take(self._server))  # `respawn-pane` fires no hook
                sessions = self._engine.refresh()
            self._pids = pids
        if not self._is_running:
            return 0
        is_new = sessions is not self._published or self._engine.census.in_panes is not self._published_census
        if is_new and delay <= 0:
            self._publish(sessions)
        self._has_backlog = self._engine.is_busy
        return 0 if self._has_backlog or (is_new and delay > 0) else None

    def _publish(self, sessions: list[Session]) -> None:
        seen, now = self._seen, time.time()
        self._published, self._published_census = sessions, self._engine.census.in_panes
        in_view = {pane for pane, view in seen.views.items() if view.in_view}
        sessions, occasions = self._attention.observe(sessions, in_view, self._engine.outcomes)
        picture = self._painter.paint(sessions, seen, now)
        if (departures := self._engine.departures) != self._departures:  # they change far less than titles
            self._departures, self._departures_text = dict(departures), snapshot.departures_text(departures)
        picture.variables[snapshot.DEPARTURES] = self._departures_text
        commands = self._publisher.commands(picture, seen, self._published_census.keys())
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
