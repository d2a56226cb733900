"""Keeping the record of open conversations up to date, for `ccmux restore`."""

import logging
import shlex
import time
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import partial
from math import inf

from msgspec.structs import replace

from ccmux.engine.record import Record, record_file
from ccmux.errors import CcmuxError
from ccmux.model.restore import Placed, Reopening
from ccmux.model.session import Session
from ccmux.monitor.lifecycle import command_line
from ccmux.monitor.modes import ModeWatch
from ccmux.sources.base import Source
from ccmux.system.loop import Alarm, Loop
from ccmux.text import count
from ccmux.tmux.names import EXITED
from ccmux.tmux.places import pane_places
from ccmux.tmux.server import NoServer, Server
from ccmux.tmux.snapshot import Snapshot

_GATHER = 0.3
_GRACE = 1.5  # for one that the user has ended. If its pane was the last, the server ends too
_SHUTDOWN = 30.0  # for any other: as a machine shuts down, an agent may end this long before tmux does
_LAST_KEY = 3.0  # an agent that ends this soon after a key in its pane was ended by that key
_RETRY = 3.0
_AFTER_OTHER_PLUGINS = 5.0  # tmux-continuum brings its panes back first
_AFTER_THE_WELCOME = 2.0  # before tmux 3.6, a message freezes the pane in which `start` is about to print
_log = logging.getLogger(__name__)


class Recorder:
    """`tell` shows the user a message."""

    def __init__(
        self, server: Server, loop: Loop, sources: Mapping[str, Source], tell: Callable[[str], object]
    ) -> None:
        self._server, self._loop = server, loop
        self._sources = sources
        self._tell = tell
        self._file = record_file(server.socket, self._warn)
        self._identity: str | None = None
        self._sessions: Sequence[Session] = ()
        self._outline: object = None  # of all that the record depends on
        self._open: dict[str, Placed] = {}  # by the session's key
        self._panes: dict[str, str] = {}  # by key
        self._in_view: dict[str, bool] = {}  # by key: whether the user was in its pane, while it last lived
        self._leaves_at: dict[str, float] = {}  # by key, on the monotonic clock
        self._inherited: Sequence[Reopening] = ()  # what an earlier monitor of this server had open
        self._complaint: str | None = None
        self._write = Alarm(loop, self._record)
        self._modes = ModeWatch(server, loop, lambda: self._write.set(0))
        self._restore = Alarm(loop, self._start_restoring)

    def note(self, sessions: Sequence[Session], snapshot: Snapshot, mode: str) -> None:
        """`mode` is @ccmux-restore."""
        if mode == "off":
            self._outline = None
            self._modes.follow((), ())
            return
        if self._identity is None:
            self._identity = self._server.identity()
            self._begin(self._identity, mode)
        self._sessions = [
            session for session in sessions if session.pane in snapshot.views and session.is_local
        ]
        self._modes.follow(self._sessions, snapshot.panes)
        self._in_view |= {session.key: session.pane in snapshot.panes_in_view for session in self._sessions}
        outline = [_outline(session, snapshot) for session in self._sessions]
        if outline != self._outline:
            self._outline = outline
            self._write.set(_GATHER)

    def _begin(self, identity: str, mode: str) -> None:
        def take_over(record: Record) -> Record:
            after = record.taken_over_by(identity)
            self._inherited = [placed.conversation for placed in after.open]
            if after is not record and mode == "on":
                self._restore.set(_AFTER_OTHER_PLUGINS)
            elif after is not record:
                offer = f"{count(len(after.lost), 'conversation')} can be opened again with `ccmux restore`"
                self._loop.after(_AFTER_THE_WELCOME, partial(self._tell, offer))
            return after

        self._update(take_over)

    def _record(self) -> None:
        if self._outline is None or (identity := self._identity) is None:
            return
        try:
            places = {pane.id: pane.place for pane in reversed(pane_places(self._server))}
            live = {session.key: session for session in self._sessions if session.pane in places}
            gone = self._open.keys() - live.keys()
            self._leaves_at = {
                key: self._leaves_at.get(key) or self._time_to_leave(key, places) for key in gone
            }
        except NoServer:
            raise
        except (CcmuxError, ValueError):  # it is ending, or has cut its listing short
            self._write.set(_GRACE)
            return
        now = time.monotonic()
        kept = {key: placed for key, placed in self._open.items() if self._leaves_at.get(key, inf) > now}
        for key, session in live.items():
            # A process that has just ended tells nothing more, so what was known of it stands.
            if session.pane and (conversation := self._sources[session.program].reopening(session)):
                conversation = self._with_shown_mode(key, conversation)
                kept[key], self._panes[key] = Placed(conversation, places[session.pane]), session.pane
            elif key in kept and session.id not in (None, kept[key].conversation.id):  # as after /clear
                del kept[key]
        self._open, self._panes = kept, {key: self._panes[key] for key in kept}
        self._in_view = {key: was for key, was in self._in_view.items() if key in kept or key in live}
        if leaving := [self._leaves_at[key] for key in kept.keys() & gone]:
            self._write.set(min(leaving) - time.monotonic() + 0.01)
        by_id = {kept[key].conversation.id: kept[key] for key in sorted(kept, key=lambda key: key in live)}
        self._update(lambda record: record.with_open(identity, [by_id[key] for key in sorted(by_id)]))

    def _with_shown_mode(self, key: str, conversation: Reopening) -> Reopening:
        if mode := self._modes.modes.get(key):
            return replace(conversation, shown_mode=mode, is_mode_hidden=key in self._modes.hidden)
        # A dialog may hide it from a monitor that has just started.
        old = next(filter(conversation.shares_process_with, self._inherited), conversation)
        return replace(conversation, shown_mode=old.shown_mode, is_mode_hidden=old.is_mode_hidden)

    def _time_to_leave(self, key: str, panes: Collection[str]) -> float:
        return time.monotonic() + (_GRACE if self._was_ended_by_user(key, panes) else _SHUTDOWN)

    def _was_ended_by_user(self, key: str, panes: Collection[str]) -> bool:
        conversation, pane = self._open[key].conversation, self._panes[key]
        was_closed = pane not in panes and pane not in self._server.expand(f"#{{{EXITED}}}").split()
        activity = (
            self._server.run(("list-clients", "-F", "#{client_activity}")) if self._in_view.get(key) else []
        )
        has_typed = any(time.time() - int(moment) < _LAST_KEY for moment in activity)
        return was_closed or has_typed or self._sources[conversation.program].was_quit(conversation, pane)

    def _update(self, change: Callable[[Record], Record]) -> None:
        try:
            self._file.update(change)
        except CcmuxError as error:
            self._warn(str(error))
            self._write.set(_RETRY)

    def _warn(self, complaint: str) -> None:
        if complaint != self._complaint:
            self._complaint = complaint
            _log.warning("%s", complaint)
            self._tell(complaint)

    def _start_restoring(self) -> None:
        command = shlex.join([*command_line(self._server), "restore", "--unattended"])
        self._server.run(("run-shell", "-b", f"{command.replace('#', '##')} >/dev/null 2>&1 || true"))


def _outline(session: Session, snapshot: Snapshot) -> object:
    view = snapshot.views[session.pane or ""]
    return (
        session.key,
        session.id,
        session.cwd,
        session.transcript,
        view.place,
        view.index,
        len(snapshot.sessions),
    )
