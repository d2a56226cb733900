"""The record of which conversations are open where, in one tmux server."""

from collections.abc import Callable, Collection, Sequence

from ccmux.reopening import Placed
from ccmux.system.files import server_file
from ccmux.system.stored import StoredFile, Versioned

VERSION = 1


class Record(Versioned):
    server: str  # the run of the server that `open` is of
    open: tuple[Placed, ...]
    lost: tuple[Placed, ...]  # they ended with an earlier run, and have not been opened since

    def taken_over_by(self, server: str) -> "Record":
        if server == self.server or not (self.open or self.lost):
            return self
        lost = {one.conversation.id: one for one in (*self.lost, *self.open)}
        return Record(VERSION, server, (), tuple(lost.values()))

    def with_open(self, server: str, now_open: Sequence[Placed]) -> "Record":
        record = self.taken_over_by(server).without_lost({one.conversation.id for one in now_open})
        return (
            record
            if record.open == tuple(now_open)
            else Record(VERSION, server, tuple(now_open), record.lost)
        )

    def without_lost(self, ids: Collection[str]) -> "Record":
        lost = tuple(one for one in self.lost if one.conversation.id not in ids)
        return Record(self.version, self.server, self.open, lost)


def record_file(socket: str, warn: Callable[[str], object]) -> StoredFile[Record]:
    empty = Record(VERSION, "", (), ())
    return StoredFile(server_file(socket, "json"), empty, "the record of open conversations", warn)
