"""Telling the user, by the means that they have chosen, that a session wants them."""

import logging
import os
import re
import signal
import subprocess
from collections.abc import Mapping, Sequence
from contextlib import suppress

from ccmux.config import Settings
from ccmux.model.messages import EXCERPT
from ccmux.model.program import Program
from ccmux.model.session import Notification, Session
from ccmux.render.theme import Theme
from ccmux.system.files import write_to_terminal
from ccmux.system.loop import Alarm, Loop
from ccmux.text import clean, end_of, fit
from ccmux.tmux.capture import capture
from ccmux.tmux.commands import Command, message
from ccmux.tmux.names import VARIABLE_PREFIX
from ccmux.tmux.server import Server
from ccmux.tmux.snapshot import Client, Snapshot

_PHRASES = {"waiting": "needs you", "failed": "failed", "finished": "finished"}
_DETAIL_CELLS = 100
MOST_COMMANDS = 64  # that still run; past that, the oldest is ended
# Many terminals share one TERM, so these also look at what the terminal says that it is.
_TAKES_OSC_99 = re.compile(r"kitty|xterm\.js", re.I)  # the second is VS Code's
_TAKES_OSC_777 = re.compile(r"\b(foot|rxvt|vte|konsole)", re.I)
_log = logging.getLogger(__name__)


class Notifier:
    def __init__(self, server: Server, loop: Loop, programs: Mapping[str, Program]) -> None:
        self._server = server
        self._programs = programs
        self._reaper = Alarm(loop, self._run_commands)
        self._running: list[subprocess.Popen[bytes]] = []
        self._queued: list[tuple[str, dict[str, str]]] = []

    def notify(
        self, notifications: Sequence[Notification], snapshot: Snapshot, theme: Theme
    ) -> list[Command]:
        """Ring, post and run what the settings ask for; return the commands for a tmux message."""
        settings = theme.settings
        version = self._server.version
        # Without -C, a message freezes the client's panes for as long as it shows.
        shows_message = version >= (3, 6) if settings.notify_message is None else settings.notify_message
        wanted = [notification for notification in notifications if notification.event in settings.notify_on]
        if shows_message or settings.notify_desktop or settings.notify_command:
            wanted = [notification._replace(detail=self._detail(notification)) for notification in wanted]
        for notification in wanted:
            session, text = notification.session, _with_detail(notification, theme)
            for client in snapshot.clients:
                if signals := _signals(text, client, settings):
                    write_to_terminal(self._terminal_for(client, session, snapshot), signals)
            if settings.notify_command:
                self._queued.append((settings.notify_command, _environment(notification, theme)))
                self._reaper.set(0)
        if not wanted or not shows_message:
            return []
        describe = _sentence if len(wanted) > 1 else _with_detail
        text = "   ".join(f"{theme.glyphs[news.event]} {describe(news, theme)}" for news in wanted[:5])
        return message(text, snapshot.terminal_clients, version)

    def _detail(self, notification: Notification) -> str:
        session = notification.session
        if notification.event != "waiting":
            return (session.error if notification.event == "failed" else session.reply) or ""
        program = self._programs.get(session.program)
        read = program.read_dialog if program else None
        screen = capture(self._server, session.pane) if read and session.pane else None
        if read and screen:
            only_call = session.tools[0].summary if len(session.tools) == 1 else None  # if none is drawn yet
            return clean(read(screen, ()).gist or only_call or "")[:EXCERPT]
        # A job that is blocked asks in its reply.
        return next((tool.summary for tool in session.tools), session.reply) or ""

    def _terminal_for(self, client: Client, session: Session, snapshot: Snapshot) -> str:
        """The client's own, which works over ssh too. A control client gets only its panes' output."""
        if not client.is_control:
            return client.tty
        view, own = snapshot.views.get(session.pane or ""), snapshot.sessions.get(client.session)
        is_among_its_panes = view is not None and own is not None and view.window in own.windows
        return self._server.expand("#{pane_tty}", session.pane if is_among_its_panes else client.pane)

    def _run_commands(self) -> None:
        for process in [process for process in self._running if process.poll() is not None]:
            self._running.remove(process)
            if process.returncode:
                _log.warning("@ccmux-notify-command ended with status %s", process.returncode)
        while self._queued:
            command, facts = self._queued.pop(0)
            silent = subprocess.DEVNULL
            environment = os.environ | facts | {"TMUX": f"{self._server.socket},0,0"}
            try:
                process = subprocess.Popen(
                    command,
                    shell=True,
                    env=environment,
                    stdin=silent,
                    stdout=silent,
                    stderr=silent,
                    start_new_session=True,
                )
                self._running.append(process)
            except OSError as error:
                _log.warning("cannot run @ccmux-notify-command: %s", error)
        for process in self._running[:-MOST_COMMANDS]:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(process.pid, signal.SIGKILL)
        if self._running:
            self._reaper.set(1)


def _with_detail(notification: Notification, theme: Theme) -> str:
    shorten = end_of if notification.event == "finished" else fit
    detail = shorten(notification.detail, _DETAIL_CELLS, theme.glyphs["ellipsis"])
    return _sentence(notification, theme) + (f" - {detail}" if detail else "")


def _sentence(notification: Notification, theme: Theme) -> str:
    event, session, _ = notification
    reason = f": {theme.fit(session.reason)}" if event == "waiting" and session.reason else ""
    topic = f" ({theme.fit(session.topic)})" if session.topic else ""
    return f"{theme.fit(session.shown_name)}{topic} {_PHRASES[event]}{reason}"


def _environment(notification: Notification, theme: Theme) -> dict[str, str]:
    event, session, detail = notification
    facts = {
        "EVENT": event,
        "MESSAGE": _sentence(notification, theme),
        "DETAIL": detail,
        "STATE": session.state,
        "REASON": session.reason,
        "LABEL": session.label,
        "NAME": session.name,
        "SESSION_ID": session.id,
        "PANE": session.pane,
        "JOB": session.job and session.job.id,
    }
    exact = {"CWD": (session.cwd or "").replace("\0", "")}
    cleaned = {name: clean(value or "") for name, value in facts.items()}
    return {VARIABLE_PREFIX + name: value for name, value in (cleaned | exact).items()}


def _signals(text: str, client: Client, settings: Settings) -> str:
    signals = "\a" if settings.notify_bell else ""
    if settings.notify_desktop:
        text = text.replace(";", ",")
        if _TAKES_OSC_99.search(client.terminal):
            signals += f"\x1b]99;;ccmux: {text}\x1b\\"
        elif _TAKES_OSC_777.search(client.terminal):
            signals += f"\x1b]777;notify;ccmux;{text}\x1b\\"
        else:
            signals += f"\x1b]9;ccmux: {text}\x1b\\"
    return signals
