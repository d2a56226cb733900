"""Past and present conversations, and the search through them. There is no index."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import takewhile
from operator import itemgetter
from typing import NamedTuple

from msgspec.structs import replace

from ccmux.engine.engine import with_label
from ccmux.errors import CcmuxError
from ccmux.live import Live, open_by_id
from ccmux.model.session import Session
from ccmux.sources.registry import AGENTS

LONGEST_WORD = 1000


class Found(NamedTuple):
    session: Session
    match: str | None = None


class History:
    def __init__(self, live: Live, id_start: str = "") -> None:
        archives = map(live.archive, AGENTS)
        stored = [(archive, *entry) for archive in archives for entry in archive.conversations(id_start)]
        self._stored = sorted(stored, key=itemgetter(2), reverse=True)
        self._open = open_by_id([session for session in live.sessions if session.is_local])
        self.total = len(stored)
        self.searched = 0
        self.unreadable = 0

    def find(self, words: Sequence[str] = (), on_progress: Callable[[], object] = bool) -> Iterator[Found]:
        """Those that have all the words, the last written first. `on_progress` may raise, to end it."""
        if any(len(word) > LONGEST_WORD for word in words):
            raise CcmuxError(f"a word to search for may have {LONGEST_WORD} characters at most")
        words = sorted((word.strip() for word in words if word.strip()), key=len, reverse=True)
        listed = set()
        for archive, ref, _ in self._stored:
            self.searched += 1
            on_progress()
            try:
                matches = list(takewhile(bool, (archive.search(ref, word, on_progress) for word in words)))
                session = archive.summary(ref) if len(matches) == len(words) else None
            except OSError as error:
                self.unreadable += not isinstance(error, FileNotFoundError)
                continue
            if session and session.id not in listed:  # a session that moves may leave a stub behind
                listed.add(session.id)
                yield Found(self._as_it_is_now(session), matches[0] if words else None)

    def _as_it_is_now(self, stored: Session) -> Session:
        """A live session is read from near its end, which may lie long after its prompt."""
        live = self._open.get(stored.id)
        return replace(live, prompt=live.prompt or stored.prompt) if live else with_label(stored)


def latest_first(conversations: Iterable[Found]) -> list[Found]:
    return sorted(conversations, key=lambda found: -(found.session.active or 0))
