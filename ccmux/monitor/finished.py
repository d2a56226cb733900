"""Reading a transcript that the user names, from its first byte to its last."""

import codecs
import math
import os
from collections.abc import Callable, Iterator

from msgspec.structs import replace

from ccmux.claude import labels, paths
from ccmux.claude.events import Event
from ccmux.claude.opening import read_opening
from ccmux.claude.parser import TranscriptParser
from ccmux.errors import CcmuxError
from ccmux.model import Kind, Session
from ccmux.monitor.listing import Listing
from ccmux.monitor.session import SessionMonitor
from ccmux.system.files import open_regular
from ccmux.system.tail import Rewritten, Tail
from ccmux.system.watch import Watcher


def inspect(path: str) -> Session:
    """The state at the end of a transcript, with what its subagents' files add."""
    path = os.path.abspath(path)
    listing = Listing(key=f"file:{paths.session_id(path)}", kind=Kind.RECENT, transcript=path)
    monitor = SessionMonitor(listing, Watcher(None), lambda: None)
    assert monitor.conversation
    whole, main = WholeFile(path), monitor.conversation.main
    for events in whole.slices():
        main.tracker.apply(events)
    whole.require_transcript()
    main.freeze()
    monitor.conversation.opening = whole.opening
    monitor.update(math.inf, {})
    while monitor.is_behind or monitor.wants_past:
        if monitor.wants_past:
            monitor.read_past()
        monitor.update(math.inf, {})
    session = monitor.session
    return replace(
        session,
        id=main.tracker.session_id or paths.session_id(path),
        label=labels.labels([labels.project_parts(session.cwd, paths.project_folder(path))])[0],
        started=whole.opening.created or None,
        skipped_lines=whole.skipped_lines,
    )


class WholeFile:
    """Unlike a live transcript, it may lack its last newline, or have been saved again as UTF-16."""

    def __init__(self, path: str) -> None:
        self.path = path
        self.opening = read_opening([])
        self.skipped_lines = 0
        self._parser = TranscriptParser(sidechain=paths.agent_id(os.path.basename(path)) is not None)

    def slices(self, on_progress: Callable[[int], object] = lambda _: None) -> Iterator[list[Event]]:
        tail = Tail(self.path)
        try:
            for lines in _utf16_lines(self.path) if _is_utf16(self.path) else _lines(tail):
                events = self._parser.parse(lines)
                if not self.opening.created:
                    self.opening = read_opening(events)
                on_progress(len(lines))
                yield events
        except OSError as error:
            raise CcmuxError(f"cannot read {self.path}: {error.strerror}") from error
        except Rewritten:
            raise CcmuxError(f"{self.path} was replaced while it was being read") from None
        self.skipped_lines = self._parser.skipped + tail.overlong

    def require_transcript(self) -> None:
        """An empty file is a session that has not begun."""
        if not self._parser.records and (self.skipped_lines or self._parser.foreign):
            raise CcmuxError(f"{self.path} is not a Claude Code transcript")


def _is_utf16(path: str) -> bool:
    with open_regular(path) as (descriptor, _):
        return os.read(descriptor, 2) in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)


def _lines(tail: Tail) -> Iterator[bytes]:
    yield tail.read()
    while tail.is_behind:
        yield tail.read()
    yield tail.unfinished_line()


def _utf16_lines(path: str) -> Iterator[bytes]:
    with open(path, encoding="utf-16", errors="replace", newline="\n") as file:
        while lines := file.readlines(1 << 20):
            yield "".join(lines).encode()
