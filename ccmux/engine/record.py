"""The record of one tmux server: which conversations are open where, and how the latest were started."""

from collections.abc import Callable, Collection, Iterable, Sequence
from pathlib import Path

from ccmux.model.restore import Placed, Reopening
from ccmux.system.files import server_file, state_dir
from ccmux.system.stored import StoredFile, Versioned

VERSION = 1
MOST_ENDED = 200


class Record(Versioned):
    server: str  # the run of the server that `open` is of
    open: tuple[Placed, ...]
    lost: tuple[Placed, ...]  # they ended with an earlier run, and have not been opened since
    ended: tuple[Reopening, ...] = ()  # they are offered no more, but `resume` needs them; the latest last

    @property
    def conversations(self) -> list[Reopening]:
        """Within one process, the later conversation comes later."""
        return [*self.ended, *(placed.conversation for placed in (*self.lost, *self.open))]

    def taken_over_by(self, server: str) -> "Record":
        if server == self.server or not (self.open or self.lost):
            return self
        lost = {placed.conversation.id: placed for placed in (*self.lost, *self.open)}
        return Record(VERSION, server, (), tuple(lost.values()), self.ended)

    def with_open(self, server: str, now_open: Sequence[Placed]) -> "Record":
        record, ids = self.taken_over_by(server), {placed.conversation.id for placed in now_open}
        lost = tuple(placed for placed in record.lost if placed.conversation.id not in ids)
        ended = tuple(past for past in record._ended_with(record.open) if past.id not in ids)[-MOST_ENDED:]
        if (record.open, record.lost, record.ended) == (tuple(now_open), lost, ended):
            return record
        return Record(VERSION, server, tuple(now_open), lost, ended)

    def without_lost(self, ids: Collection[str]) -> "Record":
        lost = tuple(placed for placed in self.lost if placed.conversation.id not in ids)
        ended = self._ended_with(placed for placed in self.lost if placed.conversation.id in ids)
        return Record(self.version, self.server, self.open, lost, ended[-MOST_ENDED:])

    def _ended_with(self, more: Iterable[Placed]) -> tuple[Reopening, ...]:
        new = {placed.conversation.id: placed.conversation for placed in more}
        return (*(past for past in self.ended if past.id not in new), *new.values())


def record_file(socket: str, warn: Callable[[str], object]) -> StoredFile[Record]:
    return _stored(server_file(socket, "json"), warn)


def remembered(warn: Callable[[str], object]) -> list[Reopening]:
    """All that any tmux server has on record. It fails on one that it cannot read, which may hold limits."""
    found: list[Reopening] = []
    for path in Path(state_dir()).glob("*-" + "[0-9a-f]" * 8 + ".json"):
        found += _stored(str(path), warn).load().conversations
    return sorted(found, key=lambda conversation: conversation.started or 0)


def _stored(path: str, warn: Callable[[str], object]) -> StoredFile[Record]:
    return StoredFile(path, Record(VERSION, "", (), ()), "the record of open conversations", warn)
