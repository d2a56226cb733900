"""What its log says of each run, which stands for one process. No command or answer in it is kept."""

import re
from collections import deque
from typing import NamedTuple

from ccmux.sources.common.decoding import seconds

_LINE = re.compile(
    rb"(?m)^timestamp=(\S+) level=\w+ run=(\w+) message="
    rb"(?:loop session\.id=(\w+)|asking id=per_\w+ permission=(\S+)"
    rb'|"stream error"[^\n"]*? session\.id=(\w+) small=false)'
)
_RUN = re.compile(rb"(?m)^timestamp=\S+ level=INFO run=(\w+) ")  # a stricter level logs no turn
_MOST = 256


class Claim(NamedTuple):
    run: str
    at: float


class Ask(NamedTuple):
    run: str
    at: float
    permission: str


class Log:
    def __init__(self) -> None:
        self.claims: dict[str, Claim] = {}  # by session: the run that last worked on it; the latest last
        self.asks: deque[Ask] = deque(maxlen=_MOST)
        self.errors: deque[tuple[str, float]] = deque(maxlen=_MOST)  # each failed request's session and time

    def apply(self, lines: bytes) -> None:
        for found in _LINE.findall(lines):
            stamp, run, session, permission, failed = (part.decode(errors="replace") for part in found)
            if (at := seconds(stamp)) is None:
                continue
            if session:
                self.claims.pop(session, None)
                self.claims[session] = Claim(run, at)
            elif permission:
                self.asks.append(Ask(run, at, permission))
            else:
                self.errors.append((failed, at))
        for session in list(self.claims)[: -4 * _MOST]:
            del self.claims[session]

    def sessions_of(self, run: str | None) -> list[str]:
        """The latest first."""
        return [session for session, claim in reversed(self.claims.items()) if claim.run == run]


def last_run(lines: bytes) -> str | None:
    return next((run.decode() for run in reversed(_RUN.findall(lines))), None)
