"""One `ssh HOST ccmux watch --link`, which is started again, with back-off, whenever it ends."""

import os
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
        self.failure: ssh.Failure | None = None
        self.clock_offset = 0.0  # to add to the host's times
        self.is_up = False
        self.due = 0.0  # on the monotonic clock: when to start, or to give up waiting
        self.tend_at: float | None = None  # during a login
        self._loop = loop
        self._process: ssh.Client | None = None
        self._pause = 1.0
        self._line = self._errors = b""
        self._has_output = self._has_started = False
        self._allowance, self._allowed_at = _MOST_BYTES, 0.0

    @property
    def descriptors(self) -> list[int]:
        pipes = (self._process.stdout, self._process.stderr) if self._process else ()
        return [pipe.fileno() for pipe in pipes if pipe]

    @property
    def trouble(self) -> ssh.Failure:
        """While it is not up: why it last failed, or else how far its first login has come."""
        return self.failure or self._present_failure()

    def step(self) -> None:
        if self._process and self._loop is None:
            self._read()
        if time.monotonic() >= self.due:
            self._fail() if self._process else self._start()
        if self._process and self.tend_at is not None and time.monotonic() >= self.tend_at:
            self._process.proxies.tend()
            self.tend_at = None if self._has_output else time.monotonic() + ssh.LOGIN_PACE

    def _read(self) -> None:
        self._read_errors()
        try:
            data = os.read(self.descriptors[0], 1 << 18)
        except BlockingIOError:
            return
        now = time.monotonic()
        if now > self._allowed_at + _SILENCE:
            self._allowance, self._allowed_at = _MOST_BYTES, now
        self._allowance -= len(data)
        *lines, self._line = (self._line + data).split(b"\n")
        self._has_output |= bool(data)
        self._has_started |= ssh.START.encode() in lines
        if self._allowance < 0 or len(self._line) > _LONGEST_LINE:
            self._fail(ssh.Failure("it sends more than ccmux takes", "see what its start-up files print"))
        elif not data:
            self._fail()
        elif update := _last_update(lines):
            self._adopt(update)

    def _read_errors(self) -> None:
        with suppress(BlockingIOError):
            self._errors = (self._errors + os.read(self.descriptors[1], 1 << 16))[-4096:]

    def request_token(self, terminal: str, token: str) -> None:
        if self._process and self._process.stdin:
            with suppress(OSError):
                os.write(self._process.stdin.fileno(), encode(TokenRequest(terminal, token)) + b"\n")

    def close(self) -> None:
        if self._process is None:
            return
        if self._loop:
            self._loop.remove_reader(self.descriptors[0])
        ssh.end(self._process)
        self._process, self.is_up, self.tend_at = None, False, None

    def _adopt(self, update: Update) -> None:
        if update.ccmux_link != VERSION:
            cause = "its ccmux speaks another version of the link"
            self._fail(ssh.Failure(cause, "upgrade ccmux on both ends"))
            return
        offset = time.time() - update.now
        if not self.is_up and abs(offset - self.clock_offset) > 2:  # a smaller difference is network delay
            self.clock_offset = offset
        self.entries = tuple(filter(None, (decode(_ENTRY, raw) for raw in update.sessions[:_MOST_SESSIONS])))
        self.is_up, self.failure = True, None
        self.due, self._pause = time.monotonic() + _SILENCE, 1.0

    def _start(self) -> None:
        self._line = self._errors = b""
        self._has_output = self._has_started = False
        self.due = time.monotonic() + ssh.LONGEST_LOGIN
        try:
            self._process = ssh.start(self.host, ssh.LINK, (), subprocess.PIPE)
        except OSError as error:
            self.failure = ssh.Failure(
                f"ssh cannot be run: {error.strerror}", "run `ccmux stop; ccmux start`"
            )
            return
        self.tend_at = time.monotonic()
        assert self._process.stdin
        for descriptor in (self._process.stdin.fileno(), *self.descriptors):
            os.set_blocking(descriptor, False)
        if self._loop:
            self._loop.add_reader(self.descriptors[0], self._read)

    def _fail(self, failure: ssh.Failure | None = None) -> None:
        assert self._process
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(0.05)  # its status comes just after the end of its output
        self._read_errors()
        self.failure = failure or self._present_failure()
        self.close()
        self.due = time.monotonic() + (_REFUSED_PAUSE if self.failure.is_refusal else self._pause)
        self._pause = min(_BACK_OFF * self._pause, _LONGEST_PAUSE)

    def _present_failure(self) -> ssh.Failure:
        status, errors = (
            self._process.poll() if self._process else None,
            self._errors.decode(errors="replace"),
        )
        return ssh.failure(
            self.host, status, errors, has_output=self._has_output, has_started=self._has_started
        )


def _last_update(lines: list[bytes]) -> Update | None:
    """What a start-up file has left running may print between the updates, or in front of one."""
    likely = [line[start:] for line in lines if (start := line.rfind(b'{"ccmux_link"')) >= 0]
    return next(filter(None, (decode_exactly(_UPDATE, line) for line in likely[:-4:-1])), None)
