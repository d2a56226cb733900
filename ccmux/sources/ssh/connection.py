"""One `ssh HOST ccmux watch --link`, which is started again, with back-off, whenever it ends."""

import os
import signal
import subprocess
import time
from contextlib import suppress

from msgspec.json import Decoder, encode

from ccmux.model.wire import HEARTBEAT, VERSION, Entry, TokenRequest, Update
from ccmux.sources.common.decoding import decode, decode_exactly
from ccmux.system import ssh
from ccmux.system.loop import Loop

_UPDATE, _ENTRY = Decoder(Update), Decoder(Entry)
_MOST_SESSIONS = 500
_SILENCE = 4 * HEARTBEAT
_BACK_OFF = 1.1  # so that the wait for a host that is back is a tenth of the time that it was away
_LONGEST_PAUSE = 30.0
_REFUSED_PAUSE = 300.0  # many refused logins in a row can get an address banned
_LONGEST_LINE = 8 << 20
_MOST_BYTES = 64 << 20  # within one _SILENCE


class Connection:
    def __init__(self, host: str, loop: Loop | None) -> None:
        self.host = host
        self.entries: tuple[Entry, ...] | None = None  # the last, even when the link is down
        self.failure: tuple[str, str] | None = None
        self.clock_offset = 0.0  # to add to the host's times
        self.is_up = False
        self.due = 0.0  # on the monotonic clock: when to start, or to give up waiting
        self._loop = loop
        self._process: subprocess.Popen[bytes] | None = None
        self._pause = 1.0
        self._line = self._errors = b""
        self._allowance, self._allowed_at = _MOST_BYTES, 0.0

    @property
    def descriptors(self) -> list[int]:
        pipes = (self._process.stdout, self._process.stderr) if self._process else ()
        return [pipe.fileno() for pipe in pipes if pipe]

    def step(self) -> None:
        if self._process and self._loop is None:
            self._read()
        if time.monotonic() >= self.due:
            self._fail() if self._process else self._start()

    def _read(self) -> None:
        output, errors = self.descriptors
        with suppress(BlockingIOError):
            self._errors = (self._errors + os.read(errors, 1 << 16))[-4096:]
        try:
            data = os.read(output, 1 << 18)
        except BlockingIOError:
            return
        now = time.monotonic()
        if now > self._allowed_at + _SILENCE:
            self._allowance, self._allowed_at = _MOST_BYTES, now
        self._allowance -= len(data)
        *lines, self._line = (self._line + data).split(b"\n")
        if self._allowance < 0 or len(self._line) > _LONGEST_LINE:
            self._fail(("it sends more than ccmux takes", "see what its start-up files print"))
        elif not data:
            self._fail()
        elif update := next(filter(None, (decode_exactly(_UPDATE, line) for line in lines[:-4:-1])), None):
            self._adopt(update)

    def request_token(self, terminal: str, token: str) -> None:
        if self._process and self._process.stdin:
            with suppress(OSError):
                os.write(self._process.stdin.fileno(), encode(TokenRequest(terminal, token)) + b"\n")

    def close(self) -> None:
        if self._process is None:
            return
        if self._loop:
            self._loop.remove_reader(self.descriptors[0])
        with self._process as process, suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)  # with its jump host's ssh
        self._process, self.is_up = None, False

    def _adopt(self, update: Update) -> None:
        if update.ccmux_link != VERSION:
            self._fail(("its ccmux speaks another version of the link", "upgrade ccmux on both ends"))
            return
        offset = time.time() - update.now
        if not self.is_up and abs(offset - self.clock_offset) > 2:  # a smaller difference is network delay
            self.clock_offset = offset
        self.entries = tuple(filter(None, (decode(_ENTRY, raw) for raw in update.sessions[:_MOST_SESSIONS])))
        self.is_up, self.failure = True, None
        self.due, self._pause = time.monotonic() + _SILENCE, 1.0

    def _start(self) -> None:
        self._line = self._errors = b""
        self.due, pipe = time.monotonic() + _SILENCE, subprocess.PIPE
        try:
            self._process = subprocess.Popen(
                ssh.ccmux_on(self.host, ["watch", "--link"]),
                bufsize=0,
                stdin=pipe,
                stdout=pipe,
                stderr=pipe,
                env=os.environ | ssh.NEVER_ASK,
                start_new_session=True,
            )
        except OSError as error:
            self.failure = f"ssh cannot be run: {error.strerror}", "install OpenSSH's client"
            return
        assert self._process.stdin
        for descriptor in (self._process.stdin.fileno(), *self.descriptors):
            os.set_blocking(descriptor, False)
        if self._loop:
            self._loop.add_reader(self.descriptors[0], self._read)

    def _fail(self, failure: tuple[str, str] | None = None) -> None:
        assert self._process
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(0.05)  # its status comes just after the end of its output
        with suppress(BlockingIOError):
            self._errors += os.read(self.descriptors[1], 4096)
        self.failure = failure or ssh.failure(self._process.returncode, self._errors.decode(errors="replace"))
        self.close()
        is_refused = b"Permission denied" in self._errors
        self.due = time.monotonic() + (_REFUSED_PAUSE if is_refused else self._pause)
        self._pause = min(_BACK_OFF * self._pause, _LONGEST_PAUSE)
