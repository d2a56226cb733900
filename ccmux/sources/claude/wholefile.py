"""Reading a transcript from its first byte to its last."""

import os
from collections.abc import Callable, Iterator

from ccmux.errors import CcmuxError
from ccmux.sources.claude.formats import paths
from ccmux.sources.claude.formats.transcript.events import Event
from ccmux.sources.claude.formats.transcript.opening import Opening, read_opening
from ccmux.sources.claude.formats.transcript.parser import TranscriptParser
from ccmux.system.files import read_small
from ccmux.system.tail import Rewritten, Tail


class WholeFile:
    """A file that is not `growing` may lack its last newline."""

    def __init__(self, path: str, *, growing: bool = False) -> None:
        self.path = path
        self.opening = Opening()
        self._growing = growing
        self._tail = Tail(path)
        self._parser = TranscriptParser(sidechain=paths.agent_id(os.path.basename(path)) is not None)

    @property
    def skipped_lines(self) -> int:
        return self._parser.skipped + self._tail.overlong

    def slices(self, on_progress: Callable[[int], object] = lambda _: None) -> Iterator[list[Event]]:
        """The events not yet read. `on_progress` gets the size of each slice."""
        try:
            for lines in self._lines():
                events = self._parser.parse(lines)
                if not self.opening.created:
                    self.opening = read_opening(events)
                yield events
                on_progress(len(lines))
        except OSError as error:
            raise CcmuxError(f"cannot read {self.path}: {error.strerror}") from error
        except Rewritten:
            raise CcmuxError(f"{self.path} was replaced while it was being read") from None

    def require_transcript(self) -> None:
        """An empty file passes: it is a session that has not begun."""
        if not self._parser.records and (self.skipped_lines or self._parser.foreign):
            raise CcmuxError(f"{self.path} is not a Claude Code transcript: {self._why_not()}")

    def _why_not(self) -> str:
        try:
            (read_small(self.path) or b"").partition(b"\n")[0].decode()
        except UnicodeDecodeError:
            return "it is not UTF-8 text. Convert a copy that was saved as UTF-16 back to UTF-8"
        return "no line is one of its records, which are JSON in UTF-8"

    def _lines(self) -> Iterator[bytes]:
        yield self._tail.read()
        while self._tail.is_behind:
            yield self._tail.read()
        if not self._growing:
            yield self._tail.unfinished_line()
