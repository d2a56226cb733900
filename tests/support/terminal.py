"""A program on a pty, and the screen that a terminal would show for it."""

import fcntl
import os
import pty
import re
import select
import struct
import subprocess
import termios

import pyte

from tests.support.world import until

# pyte takes these queries and keyboard modes for text or for styles.
_UNKNOWN_TO_PYTE = re.compile(rb"\x1b\[[>=<][0-9;]*[a-z]|\x1b\[\?[0-9;]*(n|u|\$p)|\x1bP.*?\x1b\\|\x1b\([B0]")
_UNFINISHED = re.compile(rb"\x1b(\[[0-9;?>=<$]*|\()?\Z")


class _Screen(pyte.Screen):
    """Adds the scrolling that tmux uses, which pyte lacks."""

    def scroll_up(self, count=1):
        self._scroll(count, self.index, -1)

    def scroll_down(self, count=1):
        self._scroll(count, self.reverse_index, 0)

    def _scroll(self, count, step, edge):
        row, self.cursor.y = self.cursor.y, (self.margins or (0, self.lines - 1))[edge]
        for _ in range(count or 1):
            step()
        self.cursor.y = row


class _Stream(pyte.ByteStream):
    csi = pyte.ByteStream.csi | {"S": "scroll_up", "T": "scroll_down"}
    events = pyte.ByteStream.events | {"scroll_up", "scroll_down"}


class Terminal:
    def __init__(self, world, *command, size=(160, 40), env=None):
        self.screen = _Screen(*size)
        self.received = b""
        self._stream = _Stream(self.screen)
        self._held = b""
        self.descriptor, inner = pty.openpty()
        fcntl.ioctl(inner, termios.TIOCSWINSZ, struct.pack("HHHH", size[1], size[0], 0, 0))
        self.process = subprocess.Popen(
            command or ("tmux", "-S", world.socket, "attach-session"),
            env=world.env | (env or {}),
            cwd=world.home,
            stdin=inner,
            stdout=inner,
            stderr=inner,
            start_new_session=True,
            preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0),
        )
        self.name = os.ttyname(inner)
        os.close(inner)
        world.callback(self._close)
        if not command:
            until(
                lambda: self.text and world.tmux("list-clients", "-F", "#{client_name}"),
                lambda s: self.name in s,
            )

    def read(self, timeout=0):
        """The bytes that have arrived, not drawn."""
        try:
            ready = select.select([self.descriptor], [], [], timeout)[0]
            return os.read(self.descriptor, 1 << 16) if ready else b""
        except OSError:  # the program has ended
            return b""

    @property
    def lines(self):
        while data := self.read():
            self.received += data
            data = self._held + data
            cut = match.start() if (match := _UNFINISHED.search(data)) else len(data)
            self._stream.feed(_UNKNOWN_TO_PYTE.sub(b"", data[:cut]))
            self._held = data[cut:]
        rows = (self.screen.buffer[y] for y in range(self.screen.lines))
        return ["".join(row[x].data for x in range(self.screen.columns)) for row in rows]

    @property
    def text(self):
        return "\n".join(self.lines)

    def shows(self, *texts):
        return until(lambda: self.text, lambda screen: all(text in screen for text in texts))

    def lacks(self, text):
        return until(lambda: self.text, lambda screen: text not in screen)

    def has_received(self, data):
        until(lambda: self.lines and self.received[-4000:], lambda _: data in self.received)

    def find(self, text):
        """The column and row of the last place where `text` is drawn."""

        def search():
            for y, line in reversed(list(enumerate(self.lines))):
                if text in line:
                    row = self.screen.buffer[y]
                    cells = [x for x in range(self.screen.columns) for _ in row[x].data]
                    return cells[line.rindex(text)], y
            return self.text

        return until(search, lambda place: isinstance(place, tuple))

    def colour_of(self, text):
        x, y = self.find(text)
        return self.screen.buffer[y][x].fg

    def press(self, keys):
        os.write(self.descriptor, keys.encode())

    def prefix(self, key):
        self.press("\x02" + key)

    def click(self, text):
        x, y = self.find(text)
        self.press(f"\x1b[<0;{x + 2};{y + 1}M\x1b[<0;{x + 2};{y + 1}m")

    def resize(self, columns, rows):
        self.screen.resize(rows, columns)
        fcntl.ioctl(self.descriptor, termios.TIOCSWINSZ, struct.pack("HHHH", rows, columns, 0, 0))

    def wait(self):
        until(lambda: self.text and self.process.poll(), lambda status: status is not None)
        return self.process.returncode

    def _close(self):
        self.process.terminate()
        try:
            self.wait()
        finally:
            self.process.kill()
            os.close(self.descriptor)
