"""Past and present conversations, and the search through them. There is no index."""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import takewhile
from typing import NamedTuple

from ccmux.actions.opening import open_by_id
from ccmux.engine.engine import with_label
from ccmux.errors import CcmuxError
from ccmux.live import Live
from ccmux.model.messages import sentence_with
from ccmux.model.session import Session
from ccmux.sources.base import Source
from ccmux.system.files import modified

LONGEST_WORD = 1000


class Found(NamedTuple):
    session: Session
    match: str | None = None


class History:
    def __init__(self, live: Live, id_start: str = "") -> None:
        files = [
            (source, path) for source in live.sources.values() for path in source.find_transcripts(id_start)
        ]
        self._files = sorted(files, key=lambda file: -(modified(file[1]) or 0))
        self._live = open_by_id([one for one in live.sessions if one.is_local])
        self.total = len(files)
        self.searched = 0
        self.unreadable = 0

    def find(self, words: Sequence[str] = (), on_progress: Callable[[], object] = bool) -> Iterator[Found]:
        """Those that have all the words, the last written first. `on_progress` may raise, to end it."""
        if any(len(word) > LONGEST_WORD for word in words):
            raise CcmuxError(f"a word to search for may have {LONGEST_WORD} characters at most")
        words = sorted((word.strip() for word in words if word.strip()), key=len, reverse=True)
        listed = set()
        for source, path in self._files:
            self.searched += 1
            on_progress()
            try:
                matches = list(takewhile(bool, (_match(source, path, word, on_progress) for word in words)))
                session = source.glance(path) if len(matches) == len(words) else None
            except OSError as error:
                self.unreadable += not isinstance(error, FileNotFoundError)
                continue
            if session and session.id not in listed:  # a session that moves may leave a stub behind
                listed.add(session.id)
                yield Found(self._live.get(session.id) or with_label(session), matches[0] if words else None)


def latest_first(found: Iterable[Found]) -> list[Found]:
    return sorted(found, key=lambda one: -(one.session.active or 0))


def _match(source: Source, path: str, word: str, on_progress: Callable[[], object]) -> str | None:
    from ccmux.system.search import lines_with  # only a search pays for its library

    needles = [json.dumps(word, ensure_ascii=False)[1:-1].encode(errors="replace")]
    if not word.isascii():  # JSON may also write its letters as escapes, which no case folding can match
        needles.append(b"\\u")
    for needle in needles:
        for line in lines_with(path, needle, on_progress):
            if match := next(
                filter(None, (sentence_with(word, text) for text in source.searchable(line))), None
            ):
                return match
    return None
