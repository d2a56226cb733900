"""Following one transcript, of any size.

Reading starts near the end, so the first answer comes at once. While something could still be
missing, a second pass starts further back, and takes over when it has caught up. Last, the rest of
the file is searched backwards for the facts that never expire. Every step reads one slice at most.
"""

import math
import os
from collections.abc import Iterator
from contextlib import suppress

from ccmux.errors import CcmuxError
from ccmux.model.times import earliest, is_before, is_since, latest
from ccmux.sources.claude.formats.transcript import events as ev
from ccmux.sources.claude.formats.transcript.opening import Opening, read_opening
from ccmux.sources.claude.formats.transcript.parser import TranscriptParser
from ccmux.sources.claude.formats.transcript.tracker import Tracker
from ccmux.sources.common.decoding import seconds
from ccmux.system.tail import Rewritten, Tail, lines_before

FIRST_READ = 32 << 10
_HUGE, _NEAR = 64 << 20, 2 << 20
_GROWTH = 8
LONGEST_OPENING = 4 << 20
_TODO_MARKER = b'"TodoWrite"'
_NAME_MARKER = b'-title"'
_PULL_REQUEST_MARKER = b'"pr-link"'
_PROMPT_MARKERS = (b'"user","content":"', b'"user","content":[{"type":"text"')
_REPLY_MARKER = b'"content":[{"type":"text"'
# Schedules, and MCP calls in the background, go on while the status is idle, and so outlast the cutoff.
_LASTING_MARKERS = (b'"nextFireAt"', b"moved to the background as task")


class Pass:
    """One reading of a transcript, from some byte on."""

    def __init__(self, path: str, start: int, sidechain: bool) -> None:
        self.start = start
        self.tail = Tail(path, start)
        self.parser = TranscriptParser(sidechain=sidechain)
        self.tracker = Tracker()

    @property
    def skipped_lines(self) -> int:
        return self.parser.skipped + self.tail.overlong

    def advance(self) -> None:
        self.tracker.apply(self.parser.parse(self.tail.read()))
        self.tracker.newest_at = latest(self.tracker.newest_at, seconds(self.parser.last_timestamp))

    def to_the_end(self, *, growing: bool = False) -> Iterator[tuple[list[ev.Event], int]]:
        """The events of each slice, and its size. An empty file is a session that has not begun."""
        for lines in self.tail.to_the_end(growing=growing):
            yield self.parser.parse(lines), len(lines)
        if not self.parser.records and (self.skipped_lines or self.parser.unknown_records):
            cause = "no line is one of its records, which are JSON in UTF-8"
            raise CcmuxError(f"{self.tail.path} is not a Claude Code transcript: {cause}")


class TranscriptReader:
    """`cutoff` is the time before which nothing that began can still be running.

    `started` is that of the process that writes it, where one is known.
    """

    def __init__(self, path: str, *, sidechain: bool = False, started: float | None = None) -> None:
        self.path = path
        self.error: OSError | None = None
        self._sidechain = sidechain
        self._started = started
        self._forget()

    @property
    def tracker(self) -> Tracker:
        return self._live.tracker

    @property
    def parser(self) -> TranscriptParser:
        return self._live.parser

    @property
    def skipped_lines(self) -> int:
        return self._live.skipped_lines

    @property
    def size(self) -> int:
        return self._live.tail.size

    @property
    def is_behind(self) -> bool:
        return self.error is None and self._live.tail.is_behind

    @property
    def is_far_back(self) -> bool:
        """Whether what is left of a huge file lies well before its end, and before the last prompt."""
        return self.size > _HUGE and self.size - self._unsearched >= _NEAR and self.tracker.prompt is not None

    def unread_until(self, cutoff: float | None) -> float | None:
        """The time before which an agent's end may not have been read yet."""
        return self.tracker.first_at if self._may_lack_work(cutoff) else None

    def read_whole(self) -> None:
        """In place of the first `read`, for a file that the user has named. Raises CcmuxError."""
        for events, _ in self._live.to_the_end():
            self.tracker.apply(events)
        self.exists = True

    def read(self) -> None:
        """Take in the next slice of what has been appended."""
        try:
            try:
                self._read()
            except Rewritten:
                self._forget()
                self._read()
            self.error = None
        except Rewritten:  # twice in a row: that write raises an event of its own
            self._forget()
        except OSError as error:
            self.error = error
            if not isinstance(error, PermissionError):
                self._forget()

    def needs_earlier(self, cutoff: float | None, *, name: bool = False) -> bool:
        if not self.exists or self.error:
            return False
        return self._may_lack_work(cutoff) or bool(self._unsearched and self._missing_markers(name))

    def read_earlier(self, cutoff: float | None, *, name: bool = False) -> bool:
        """Take one step further back. True if the tracker may now say something new."""
        try:
            if self._may_lack_work(cutoff):
                return self._catch_up()
            return self._search(self._missing_markers(name))
        except (OSError, Rewritten):
            self._forget()
            self.read()
            return True

    def _forget(self) -> None:
        self.exists = False
        self._live: Pass = Pass(self.path, 0, self._sidechain)
        self._earlier: Pass | None = None
        self._unsearched = 0
        self._lasting_from: float | None = None  # the time of the earliest such work that the search found

    def _read(self) -> None:
        if self.exists:
            self._live.advance()
            return
        size = os.stat(self.path).st_size
        for length in (FIRST_READ, _GROWTH * FIRST_READ):
            self._adopt(Pass(self.path, max(size - length, 0), self._sidechain))
            self._live.advance()
            if size <= length or (self.tracker.knows_the_turn and self.tracker.prompt):
                break
        self.exists = True

    def _adopt(self, live: Pass) -> None:
        self._live, self._earlier, self._unsearched = live, None, live.start

    def _may_lack_work(self, cutoff: float | None) -> bool:
        tracker = self.tracker
        reaches_far_enough = tracker.knows_the_turn and is_before(
            tracker.first_at, earliest(cutoff, self._lasting_from) if cutoff else None
        )
        return self._live.start > 0 and not reaches_far_enough

    def _catch_up(self) -> bool:
        if self._earlier is None:
            size, start = self._live.tail.size, self._live.start
            self._earlier = Pass(self.path, max(size - _GROWTH * (size - start), 0), self._sidechain)
        self._earlier.advance()
        if self._earlier.tail.position < self._live.tail.position and self._earlier.tail.is_behind:
            return False
        self._adopt(self._earlier)
        return True

    def _missing_markers(self, name: bool) -> list[bytes]:
        wanted = {
            _TODO_MARKER: self.tracker.todos is None,
            _NAME_MARKER: name and not self.tracker.custom_name,
            _PULL_REQUEST_MARKER: self.tracker.pull_request is None,
            _REPLY_MARKER: self.tracker.reply is None and self.tracker.prompt is None,
            **dict.fromkeys(_PROMPT_MARKERS, self.tracker.prompt is None),
            **dict.fromkeys(_LASTING_MARKERS, is_since(self.tracker.first_at, self._started or math.inf)),
        }
        return [marker for marker, is_wanted in wanted.items() if is_wanted and not self._sidechain]

    def _search(self, markers: list[bytes]) -> bool:
        lines, self._unsearched = lines_before(self.path, self._unsearched, markers)
        if not lines:
            return False
        events = TranscriptParser().parse(lines)
        self.tracker.fill_in_from(events)
        lasting = (event.at for event in events if isinstance(event, ev.Scheduled | ev.CommandBackgrounded))
        self._lasting_from = earliest(
            self._lasting_from, *(at for at in lasting if is_since(at, self._started))
        )
        return True


def peek_opening(path: str, *, sidechain: bool = False) -> Opening:
    tail, parser = Tail(path), TranscriptParser(sidechain=sidechain)
    events, opening = [], Opening()
    with suppress(OSError, Rewritten):
        for lines in tail.slices(8 << 10):
            events += parser.parse(lines)
            if (opening := read_opening(events)).complete or tail.position >= LONGEST_OPENING:
                break
    return opening
