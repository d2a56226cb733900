"""The whole of what a session asks.

The screen says what is asked, and the disk may have it exactly. Where those two are not enough, the window is
enlarged. What that showed stays with the pane while the dialog is open, so that it is enlarged only once.
"""

import hashlib
import time
from collections.abc import Callable

from msgspec import DecodeError, Struct, json

from ccmux.actions.far import show_there
from ccmux.errors import CcmuxError
from ccmux.model import Session, State
from ccmux.monitor.feed import Feed
from ccmux.render.unwrap import squeezed
from ccmux.screen import Dialog, DialogKind, Request, Screen
from ccmux.system.loop import wait_until
from ccmux.tmux import notes
from ccmux.tmux.capture import capture
from ccmux.tmux.enlarging import enlarging
from ccmux.tmux.lock import WindowLock, lock_window

_WIDTHS = (1000, 4400, 9000)  # Claude Code draws lines of up to 4,000 characters, each of up to two cells
_MOST_ROWS = 9000
_MOST_CELLS = 12_000_000
_SPARE_ROWS = 60
_STEPS = 5
_LONGEST_REDRAW = 5.0
_CELLS_A_SECOND = 500_000  # a slow redraw
_STEADY = 0.05  # for this long a frame must stay the same, to be a whole one
_STEADY_UNKNOWN = 0.6  # the same for one that is no known dialog


class _Kept(Struct, frozen=True):
    sight: str  # the digest of what the pane showed at its own size
    active: float | None
    dialog: Dialog


class RequestReader:
    """For a session that has a pane, while its window is locked."""

    def __init__(self, feed: Feed, holder: Session, lock: WindowLock) -> None:
        self._holder, self._lock = holder, lock
        source = feed.sources[holder.program]
        self._read_dialog = source.program.read_dialog
        self._calls = source.open_calls(holder) if holder.state is State.WAITING else ()

    def screen(self) -> Screen:
        if (screen := capture(self._lock.server, self._lock.pane)) is None:
            raise CcmuxError(f"pane {self._lock.pane} has gone")
        return screen

    def read(self, screen: Screen) -> Dialog | None:
        """None unless the session waits."""
        if self._read_dialog is None or self._holder.state is not State.WAITING:
            return None
        return self._read_dialog(screen, self._calls)

    def in_sight(self) -> Dialog | None:
        """What the pane shows at its present size."""
        return self.read(self.screen())

    def sight(self, dialog: Dialog) -> str:
        """Tells dialogs apart as far as this pane can."""
        return _digest(self.identity(dialog), dialog.shortfall)

    def identity(self, dialog: Dialog) -> str:
        """The same for a request in a pane of any size. A permission's choices are worded to fit the pane."""
        holder = self._holder
        choices = () if dialog.kind is DialogKind.PERMISSION else dialog.choices
        words = squeezed("".join([dialog.text, *(choice.text for choice in choices)]))
        stamp = holder.internal.request_stamp or holder.internal.event_at
        return _digest(holder.key, holder.pid, dialog.call or (stamp, dialog.place or 1), words)

    def whole(self, in_sight: Dialog, *, to_answer: bool = False) -> Request:
        server, pane = self._lock.server, self._lock.pane
        # With this in it, no id outlasts an answer, even if the next request reads alike.
        last_answer = notes.last_answer(server, pane)
        dialog = in_sight
        if in_sight.shortfall:
            sight = _digest(self.sight(in_sight), in_sight.obstacle, last_answer)
            kept = _decode(notes.kept_request(server, pane))
            if kept and kept.sight == sight and (not to_answer or self._is_surely_current(kept)):
                dialog = kept.dialog
            else:
                dialog = self._read_enlarged(in_sight)
                if self._comes_back(in_sight):
                    server.send(
                        [notes.keep_request(pane, json.encode(_Kept(sight, self._holder.active, dialog)))]
                    )
        return Request(_digest(self.identity(dialog), last_answer), dialog)

    def _is_surely_current(self, kept: _Kept) -> bool:
        """In a queue of dialogs, another that ends alike can take its place unnoticed.

        That other was in the queue already, or has left a trace since. But the main agent asks without one.
        """
        holder, dialog = self._holder, kept.dialog
        is_subagents = any(agent.type == dialog.asker for agent in holder.agents)
        has_silent_rival = dialog.asker is not None and (holder.internal.is_main_at_work or not is_subagents)
        is_undisturbed = dialog.place is None and kept.active == holder.active and not has_silent_rival
        return is_undisturbed or any(call.id == dialog.call for call in self._calls)

    def _read_enlarged(self, dialog: Dialog) -> Dialog:
        columns, rows = 0, 0
        with enlarging(self._lock) as grow:
            for _ in range(_STEPS):
                if dialog.shortfall is None:
                    break
                screen, hidden = self.screen(), dialog.shortfall.rows
                wider = next((width for width in _WIDTHS if width > max(columns, screen.width)), _WIDTHS[-1])
                size = columns, rows
                columns = wider if dialog.shortfall.is_narrow or not columns else columns
                rows = max(rows, len(screen.rows))
                rows += max(3 * rows, 400) if hidden is None else hidden + _SPARE_ROWS
                rows = min(rows, _MOST_ROWS, _MOST_CELLS // columns)
                if (columns, rows) == size:
                    break
                grow(columns, rows)
                patience = _LONGEST_REDRAW + columns * rows / _CELLS_A_SECOND
                if (redrawn := self._steady(dialog.__ne__, patience)) is None:
                    break
                dialog = redrawn
        return dialog

    def _comes_back(self, in_sight: Dialog) -> bool:
        """Waits for the redraw at the old size. False if that is another dialog."""
        assert in_sight.shortfall
        width = in_sight.shortfall.drawn_width

        def is_small(dialog: Dialog) -> bool:
            return dialog == in_sight or (dialog.kind is not DialogKind.OTHER and _width_of(dialog) == width)

        return self._steady(is_small, _LONGEST_REDRAW) == in_sight

    def _steady(self, is_new: Callable[[Dialog], bool], patience: float) -> Dialog | None:
        """The first new dialog that stays. Until the agent has redrawn, tmux shows its old rows."""
        last: Dialog | None = None
        since = 0.0

        def has_stayed() -> bool:
            nonlocal last, since
            dialog = self.in_sight()
            if dialog is None or dialog != last:
                last, since = dialog, time.monotonic()
                return False
            needed = _STEADY_UNKNOWN if dialog.kind is DialogKind.OTHER else _STEADY
            return is_new(dialog) and time.monotonic() - since > needed

        return last if wait_until(has_stayed, patience) else None


def dialog_holder(feed: Feed, session: Session) -> Session:
    """The session in whose pane this one's dialogs open."""
    pane = session.internal.dialog_pane
    return next((one for one in feed.sessions if pane in one.panes), session)


def open_request(feed: Feed, session: Session) -> Request | None:
    if not session.is_local:
        return show_there(session)[1] if session.host and session.state is State.WAITING else None
    holder = dialog_holder(feed, session)
    if holder.pane is None or holder.state is not State.WAITING:
        return None
    with lock_window(feed.server, holder.pane) as lock:
        reader = RequestReader(feed, holder, lock)
        dialog = reader.in_sight()
        return reader.whole(dialog) if dialog else None


def _width_of(dialog: Dialog) -> int | None:
    return dialog.shortfall.drawn_width if dialog.shortfall else None


def _digest(*facts: object) -> str:
    return hashlib.sha256(ascii(facts).encode()).hexdigest()[:16]


def _decode(data: bytes | None) -> _Kept | None:
    try:
        return json.decode(data, type=_Kept) if data else None
    except DecodeError:  # another version of ccmux wrote it
        return None
