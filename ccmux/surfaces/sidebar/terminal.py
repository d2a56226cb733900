"""The terminal of one sidebar. Rows go to it without a fork, clicks come from it, and keys are dropped."""

import os
import re
import termios
import tty
from collections.abc import Callable, Sequence
from contextlib import suppress

from ccmux.system.loop import Alarm, Loop

# The alternate screen, which keeps no history; no cursor; no wrapping; clicks; a title.
_SET_UP = "\x1b[?1049h\x1b[?25l\x1b[?7l\x1b[?1000h\x1b[?1006h\x1b]2;ccmux\x07"
_CLICK = re.compile(rb"(?:\x1b\[<[\d;]+[Mm])*\x1b\[<0;\d{1,5};(\d{1,5})M")
_RETRY = 0.02


class Terminal:
    """`on_click` gets the row. Raises OSError if the pane has gone."""

    def __init__(self, path: str, loop: Loop, on_click: Callable[[int], object]) -> None:
        self._descriptor: int | None = os.open(path, os.O_RDWR | os.O_NOCTTY | os.O_NONBLOCK)
        self._loop, self._on_click = loop, on_click
        self._retry = Alarm(loop, self._flush)
        self._size: tuple[int, int] | None = None
        self._shown: Sequence[str] = ()
        self._wanted: Sequence[str] = ()
        self._unsent = _SET_UP.encode()
        with suppress(termios.error):
            tty.setraw(self._descriptor, termios.TCSANOW)
            termios.tcflush(self._descriptor, termios.TCIFLUSH)
        loop.add_reader(self._descriptor, self._read)

    def show(self, rows: Sequence[str], size: tuple[int, int]) -> None:
        if size != self._size:
            self._size, self._shown = size, ()
        self._wanted = [*rows, *[""] * (size[1] - len(rows))]
        self._flush()

    def forget(self) -> None:
        """What it shows may have been cut, as by a resize there and back."""
        self._shown = ()

    def close(self) -> None:
        if self._descriptor is not None:
            self._loop.remove_reader(self._descriptor)
            os.close(self._descriptor)
            self._descriptor = None

    def _flush(self) -> None:
        """While tmux does not read, frames are skipped rather than piled up."""
        if self._write():
            changed = ((y, row) for y, row in enumerate(self._wanted) if self._shown[y : y + 1] != [row])
            frame = "".join(f"\x1b[{y + 1}H\x1b[K{row}" for y, row in changed)
            # With the cursor at the top, a pane that shrinks loses its last rows rather than its first.
            self._unsent = f"{frame}\x1b[H".encode(errors="replace") if frame else b""
            self._shown = self._wanted
            self._write()

    def _write(self) -> bool:
        """Whether all has gone."""
        try:
            if self._unsent and self._descriptor is not None:
                self._unsent = self._unsent[os.write(self._descriptor, self._unsent) :]
        except BlockingIOError:
            pass
        except OSError:
            self.close()
        if self._unsent and self._descriptor is not None:
            self._retry.set(_RETRY)
        return not self._unsent

    def _read(self) -> None:
        assert self._descriptor is not None
        try:
            data = os.read(self._descriptor, 1 << 16)
        except BlockingIOError:
            return
        except OSError:
            data = b""
        if not data:
            self.close()
        elif click := _CLICK.match(data):  # after other reports of the mouse, but not within a paste
            self._on_click(int(click[1]) - 1)
