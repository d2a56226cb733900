"""Reading a transcript from its first byte to its last."""

import codecs
import os
from collections.abc import Callable, Iterator

from ccmux.claude import paths
from ccmux.claude.events import Event
from ccmux.claude.opening import Opening, read_opening
from ccmux.claude.parser import TranscriptParser
from ccmux.errors import CcmuxError
from ccmux.system.files import open_regular
from ccmux.system.tail import SLICE, Rewritten, Tail


class WholeFile:
    """A file that is not `growing` may lack its last newline, or have been saved again as UTF-16."""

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
            raise CcmuxError(f"{self.path} is not a Claude Code transcript")

    def _lines(self) -> Iterator[bytes]:
        if not self._growing and self._is_utf16():
            with open(self.path, encoding="utf-16", errors="replace", newline="\n") as file:
                while lines := file.readlines(SLICE):
                    yield "".join(lines).encode()
            return
        yield self._tail.read()
        while self._tail.is_behind:
            yield self._tail.read()
        if not self._growing:
            yield self._tail.unfinished_line()

    def _is_utf16(self) -> bool:
        with open_regular(self.path) as (descriptor, _):
            return os.read(descriptor, 2) in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
