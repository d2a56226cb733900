"""One store and its log, followed."""

import os
from collections.abc import Callable
from contextlib import suppress

from ccmux.sources.opencode.formats.log import Log
from ccmux.sources.opencode.formats.turn import OPEN, Conversation
from ccmux.sources.opencode.processes import Launch
from ccmux.sources.opencode.store import Store
from ccmux.system.tail import Rewritten, Tail
from ccmux.system.watch.watcher import Watcher

_LOG_END = 4 << 20


class Home:
    def __init__(self, launch: Launch, watcher: Watcher, on_change: Callable[[], object]) -> None:
        self.data, self.store, self.log = launch.data, Store(launch.store), Log()
        self.failure: OSError | None = None
        self._log_path = launch.log
        self._tail: Tail | None = None
        self._known: dict[str, tuple[object, Conversation]] = {}  # by id, with its stamp
        self._used: set[str] = set()
        self._watches = [
            watcher.file(path, lambda _: on_change()) for path in (f"{launch.store}-wal", launch.log)
        ]

    def begin_round(self) -> None:
        self._known = {key: known for key, known in self._known.items() if key in self._used}
        self._used = set()
        try:
            with suppress(FileNotFoundError):
                self._tail = self._tail or Tail(
                    self._log_path, max(os.path.getsize(self._log_path) - _LOG_END, 0)
                )
                for lines in self._tail.slices():
                    self.log.apply(lines)
        except (OSError, Rewritten):
            self._tail = None

    def conversation(self, key: str) -> Conversation | None:
        """Within the store's `reading`. One at rest is read again only once it has changed."""
        stamp, known = self.store.stamp(key), self._known.get(key)
        is_current = known and known[0] == stamp and (known[1].turn not in OPEN or key in self._used)
        if not is_current:
            if (row := self.store.session(key)) is None:
                return None
            self._known[key] = stamp, self.store.conversation(row)
        self._used.add(key)
        return self._known[key][1]

    def close(self) -> None:
        for watch in self._watches:
            watch.close()
        self.store.close()
