"""A dialog of which no title or file tells. The screen is read only when it may have changed."""

from collections.abc import Callable, Sequence

from ccmux.model.screen import Pane, Screen
from ccmux.model.times import is_since
from ccmux.system.keys import last_write, may_have_read_keys, may_hide_more

START_LOOKS = (1.0, 2.0, 3.0, 4.5, 7.0, 11.0, 18.0, 30.0)  # for a dialog that a new process may open

_KEY_CHECK = 2.0
_OUTPUT_CHECK = 2.0


class DialogWatch:
    """`delays` are the times of the looks for it, from the occasion for one."""

    def __init__(
        self,
        read_screen: Callable[[str], Screen | None],
        is_dialog: Callable[[Screen], bool],
        delays: Sequence[float],
    ) -> None:
        self.is_open = False
        self.check_at: float | None = None
        self._read_screen = read_screen
        self._is_dialog = is_dialog
        self._delays = delays
        self._occasion: float | None = None
        self._expected_from = self._looked_at = 0.0
        self._scan = 0

    def update(self, pane: Pane, occasion: float | None, scan: int, now: float) -> None:
        """With no `occasion`, none can be open. A new `scan` says that something has happened in tmux."""
        if occasion is None:
            self.stop()
            return
        if occasion != self._occasion:
            self._occasion = self._expected_from = occasion
        elif not self._is_due(pane, scan, now):
            self.check_at = now + _KEY_CHECK if self.is_open else self.check_at
            return
        screen, was_open = self._read_screen(pane.id), self.is_open
        self.is_open, self._looked_at, self._scan = bool(screen and self._is_dialog(screen)), now, scan
        if was_open and not self.is_open:  # another may follow it
            self._expected_from = now
        looks = (self._expected_from + delay for delay in self._delays)
        self.check_at = now + _KEY_CHECK if self.is_open else next((at for at in looks if at > now), None)

    def stop(self) -> None:
        self.is_open, self.check_at, self._occasion = False, None, None

    def _is_due(self, pane: Pane, scan: int, now: float) -> bool:
        if self.is_open:
            has_rested = now - self._looked_at >= _KEY_CHECK / 2
            return scan != self._scan or (has_rested and may_have_read_keys(pane.tty, self._looked_at))
        return self.check_at is not None and is_since(now, self.check_at)


class OutputWatch:
    """When a pane's program was found to have stopped drawing. The terminal's times tell, with no fork."""

    def __init__(self) -> None:
        self.stalled_at: float | None = None  # the latest time
        self.check_at: float | None = None
        self._last_write: float | None = None  # before that stall

    def update(self, pane: Pane, now: float) -> None:
        if (written_at := last_write(pane.tty)) is None:
            self.check_at = None
            return
        if written_at != self._last_write and not may_hide_more(written_at, now):
            self.stalled_at, self._last_write = now, written_at
        self.check_at = now + _OUTPUT_CHECK
