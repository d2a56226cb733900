"""Keeping the record of open conversations up to date, for `ccmux restore`."""

import logging
import shlex
import time
from collections.abc import Callable, Mapping, Sequence

from ccmux.engine.record import Record, record_file
from ccmux.errors import CcmuxError
from ccmux.model import Session
from ccmux.monitor.lifecycle import command_line
from ccmux.render.text import count
from ccmux.reopening import Placed
from ccmux.sources.base import Source
from ccmux.system.loop import Alarm, Loop
from ccmux.tmux.places import pane_places
from ccmux.tmux.server import NoServer, Server
from ccmux.tmux.snapshot import Snapshot

_GATHER = 0.3
_GRACE = 1.5  # as a machine shuts down, an agent may end a moment before tmux does
_AFTER_OTHER_PLUGINS = 5.0  # tmux-continuum brings its panes back first
_log = logging.getLogger(__name__)


class Recorder:
    """`tell` shows the user a message."""

    def __init__(
        self, server: Server, loop: Loop, sources: Mapping[str, Source], tell: Callable[[str], object]
    ) -> None:
        self._server = server
        self._sources = sources
        self._tell = tell
        self._file = record_file(server.socket, self._warn)
        self._identity: str | None = None
        self._sessions: Sequence[Session] = ()
        self._outline: object = None  # of all that the record depends on
        self._open: dict[str, Placed] = {}  # by the session's key
        self._gone_at: dict[str, float] = {}  # by key, on the monotonic clock
        self._complaint: str | None = None
        self._write = Alarm(loop, self._record)
        self._restore = Alarm(loop, self._start_restoring)

    def note(self, sessions: Sequence[Session], seen: Snapshot, mode: str) -> None:
        """`mode` is @ccmux-restore."""
        if mode == "off":
            self._outline = None
            return
        if self._identity is None:
            self._identity = self._server.identity()
            self._begin(self._identity, mode)
        self._sessions = [one for one in sessions if one.pane in seen.views and one.is_local]
        outline = [(one.key, one.id, one.cwd, one.transcript, _where(one, seen)) for one in self._sessions]
        if outline != self._outline:
            self._outline = outline
            self._write.set(_GATHER)

    def _begin(self, identity: str, mode: str) -> None:
        def take_over(record: Record) -> Record:
            after = record.taken_over_by(identity)
            if after is not record and mode == "on":
                self._restore.set(_AFTER_OTHER_PLUGINS)
            elif after is not record:
                self._tell(
                    f"{count(len(after.lost), 'conversation')} can be opened again with `ccmux restore`"
                )
            return after

        self._update(take_over)

    def _record(self) -> None:
        if self._outline is None or (identity := self._identity) is None:
            return
        try:
            places = {one.id: one.place for one in reversed(pane_places(self._server))}
        except NoServer:
            raise
        except (CcmuxError, ValueError):  # it is ending, or has cut its listing short
            self._write.set(_GRACE)
            return
        found = {
            session.key: Placed(conversation, places[session.pane])
            for session in self._sessions
            if session.pane in places and (conversation := self._sources[session.program].reopening(session))
        }
        now, live = time.monotonic(), {session.key for session in self._sessions if session.pane in places}
        self._gone_at = {key: self._gone_at.get(key, now) for key in self._open.keys() - live}
        lingering = {key: self._open[key] for key, at in self._gone_at.items() if now < at + _GRACE}
        if lingering:
            self._write.set(_GRACE)
        self._open = lingering | found
        by_id = {one.conversation.id: one for one in self._open.values()}
        self._update(lambda record: record.with_open(identity, [by_id[key] for key in sorted(by_id)]))

    def _update(self, change: Callable[[Record], Record]) -> None:
        try:
            self._file.update(change)
        except CcmuxError as error:
            self._warn(str(error))

    def _warn(self, complaint: str) -> None:
        if complaint != self._complaint:
            self._complaint = complaint
            _log.warning("%s", complaint)
            self._tell(complaint)

    def _start_restoring(self) -> None:
        command = shlex.join([*command_line(self._server), "restore", "--unattended"])
        self._server.run(("run-shell", "-b", f"{command.replace('#', '##')} >/dev/null 2>&1 || true"))


def _where(session: Session, seen: Snapshot) -> object:
    view = seen.views[session.pane or ""]
    name_cells = (
        [one.windows.get(view.window) for one in seen.sessions.values()] if view.has_own_name else None
    )
    return view.place, view.index, name_cells
