"""The whole of what a session asks.

The screen says what is asked, and the disk may have it exactly. Where those two are not enough, the window is
enlarged. What that showed stays with the pane while the dialog is open, so that it is enlarged only once.
"""

import hashlib
import time
from collections.abc import Iterator
from contextlib import contextmanager

from msgspec import DecodeError, Struct, json
from msgspec.structs import replace

from ccmux.actions.remote import show_there
from ccmux.errors import CcmuxError
from ccmux.live import Live
from ccmux.model.screen import Dialog, DialogKind, Request, Screen, Shortfall
from ccmux.model.session import Session, State
from ccmux.sources.registry import PROGRAMS
from ccmux.system.loop import wait_until
from ccmux.tmux import notes
from ccmux.tmux.capture import require_screen, steady_screen
from ccmux.tmux.enlarging import enlarging, has_selection
from ccmux.tmux.lock import WindowLock, lock_window
from ccmux.unwrap import squeezed

_WIDTHS = (1000, 4400, 9000)  # Claude Code draws lines of up to 4,000 characters, each of up to two cells
_MOST_ROWS = 9000
_MOST_CELLS = 12_000_000
_SPARE_ROWS = 60
_STEPS = 5
_SELECTED = "its pane is too small, and cannot be enlarged while text is selected in that window"
_LONGEST_REDRAW = 5.0
_LONGEST_RETURN = 3.0
_CELLS_A_SECOND = 500_000  # a slow redraw
_STEADY = 0.05  # for this long a frame must stay the same, to be a whole one
_STEADY_UNKNOWN = 0.6  # the same for one that is no known dialog


class _Kept(Struct, frozen=True):
    sight: str  # the digest of what the pane showed at its own size
    at: float
    dialog: Dialog


class RequestReader:
    """For a session that has a pane, while its window is locked."""

    def __init__(self, live: Live, holder: Session, lock: WindowLock) -> None:
        self._holder, self._lock = holder, lock
        self._read_dialog = PROGRAMS[holder.program].read_dialog
        self._calls = live.open_calls(holder) if holder.state is State.WAITING else ()

    @property
    def can_enlarge(self) -> bool:
        return not has_selection(self._lock)

    def screen(self) -> Screen:
        return require_screen(self._lock.server, self._lock.pane)

    def steady_screen(self) -> Screen:
        """Not one that is half drawn."""
        return steady_screen(self._lock.server, self._lock.pane)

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
        stamp = holder.request_stamp or holder.event_at
        return _digest(holder.key, holder.pid, dialog.call or (stamp, dialog.place or 1), words)

    def whole(self, in_sight: Dialog, *, to_answer: bool = False, trusting: float = 0) -> Request:
        """What was kept in the last `trusting` seconds will do, even if a lookalike may have come since."""
        server, pane = self._lock.server, self._lock.pane
        # With this in it, no id outlasts an answer, even if the next request reads alike.
        last_answer = notes.last_answer(server, pane)
        dialog = in_sight
        if in_sight.shortfall:
            sight = _digest(self.sight(in_sight), in_sight.obstacle, last_answer)
            kept = self._kept(sight)
            is_trusted = kept and 0 <= time.time() - kept.at < trusting
            if kept and (is_trusted or self._is_current(kept.dialog, in_sight, to_answer)):
                dialog = kept.dialog
            elif not self.can_enlarge:
                dialog = replace(in_sight, shortfall=None, withheld=_SELECTED)
            else:
                with self.enlarged(in_sight) as dialog:
                    pass
                wait_until(lambda: self.in_sight() == in_sight, _LONGEST_RETURN)
                notes.keep_request(server, pane, json.encode(_Kept(sight, time.time(), dialog)))
                if to_answer and kept and self.identity(kept.dialog) != self.identity(dialog):
                    raise replaced_request(self._holder)
        return Request(_digest(self.identity(dialog), last_answer), dialog)

    def _kept(self, sight: str) -> _Kept | None:
        try:
            kept = json.decode(notes.kept_request(self._lock.server, self._lock.pane) or b"", type=_Kept)
        except DecodeError:  # there is none, or another version of ccmux wrote it
            return None
        return kept if kept.sight == sight else None

    def _is_current(self, dialog: Dialog, in_sight: Dialog, to_answer: bool) -> bool:
        """In a queue of dialogs, another that ends alike can take its place unnoticed."""
        has_no_lookalike = in_sight.lookalikes == dialog.lookalikes and len(dialog.lookalikes) <= 1
        # Claude Code's main agent and its teammates can ask with no call on disk.
        if dialog.asker is None:
            may_have_hidden_rival = dialog.place is not None
        else:
            may_have_hidden_rival = self._holder.is_main_at_work or not dialog.lookalikes
        return has_no_lookalike and not (to_answer and may_have_hidden_rival and dialog.call is None)

    @contextmanager
    def enlarged(self, dialog: Dialog) -> Iterator[Dialog]:
        """Gives as much of it as a larger window shows."""
        screen = self.screen()
        columns, rows = screen.width, len(screen.rows)
        with enlarging(self._lock) as grow:
            for _ in range(_STEPS):
                if dialog.shortfall is None or (size := _larger(columns, rows, dialog.shortfall)) is None:
                    break
                grow(*size)
                columns, rows = size
                patience = _LONGEST_REDRAW + columns * rows / _CELLS_A_SECOND
                if (redrawn := self._redrawn(dialog, patience)) is None:
                    break
                dialog = redrawn
            yield dialog

    def _redrawn(self, old: Dialog, patience: float) -> Dialog | None:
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
            is_redrawn = dialog.drawn_width != old.drawn_width
            is_new = is_redrawn and replace(dialog, drawn_width=old.drawn_width) != old
            return is_new and time.monotonic() - since > needed

        return last if wait_until(has_stayed, patience) else None


def replaced_request(holder: Session) -> CcmuxError:
    return CcmuxError(f"that request is gone, and {holder.shown_name} now has another; read that one first")


def dialog_holder(live: Live, session: Session) -> Session:
    """The session in whose pane this one's dialogs open."""
    pane = session.dialog_pane
    return next((holder for holder in live.sessions if pane in holder.panes), session)


def open_request(live: Live, session: Session, *, trusting: float = 0) -> Request | None:
    if not session.is_local:
        return show_there(session)[1] if session.host and session.state is State.WAITING else None
    holder = dialog_holder(live, session)
    if holder.pane is None or holder.state is not State.WAITING:
        return None
    with lock_window(live.server, holder.pane) as lock:
        reader = RequestReader(live, holder, lock)
        dialog = reader.in_sight()
        return reader.whole(dialog, trusting=trusting) if dialog else None


def _larger(columns: int, rows: int, shortfall: Shortfall) -> tuple[int, int] | None:
    """The size to try next, or None past the limits. It is always wider, so that its frame can be told."""
    if shortfall.is_narrow or columns < _WIDTHS[0]:
        wider = next((width for width in _WIDTHS if width > 1.5 * columns), None)
    else:
        wider = columns + 10
    if wider is None:
        return None
    wanted = rows + (max(3 * rows, 400) if shortfall.rows is None else shortfall.rows + _SPARE_ROWS)
    taller = min(wanted, _MOST_ROWS, _MOST_CELLS // wider)
    return (wider, taller) if taller > rows or shortfall.rows == 0 else None


def _digest(*facts: object) -> str:
    return hashlib.sha256(ascii(facts).encode()).hexdigest()[:16]
