"""Reading the whole lines of a growing file, in bounded memory.

An unfinished line stays on disk, and is never searched twice. The file is not held open.
"""

import os
from collections.abc import Iterable, Iterator
from zlib import crc32

from ccmux.errors import CcmuxError
from ccmux.system.files import open_regular

LONGEST_LINE = 64 << 20
SLICE = 1 << 20
_CACHED = 256 << 10  # a slice this small is parsed from the processor's cache
_FINGERPRINT = 4096
_MOST_COMPARED = 4 << 20
_OVERHANG = 64 << 10


class Rewritten(Exception):
    """The bytes already read are no longer the file's."""


class Tail:
    """From an `offset` within a line, reading begins at the next line."""

    def __init__(self, path: str, offset: int = 0) -> None:
        self.path = path
        self.size = 0
        self.overlong = 0  # lines skipped for their length
        self.position = self._line_start = max(offset - 1, 0)
        self._skips_first_line = offset > 0
        self._inode: tuple[int, int] | None = None
        self._changed_at: int | None = None
        self._start = self.position
        self._checksum = 0  # of all that was read, while that is at most _MOST_COMPARED
        self._fingerprint = (0, 0)  # the length and checksum of the last bytes that were read

    @property
    def is_behind(self) -> bool:
        return self.position < self.size

    def read(self, limit: int | None = None) -> bytes:
        """The lines that end in the next slice. Raises OSError or Rewritten."""
        with open_regular(self.path) as (descriptor, status):
            self._check(descriptor, status)
            chunk = os.pread(descriptor, min(limit or SLICE, self.size - self.position), self.position)
            if not chunk:
                self.size = self.position
                return b""
            start, self.position = self.position, self.position + len(chunk)
            self._remember(descriptor, chunk)
            if (first := chunk.find(b"\n")) < 0:
                return b""
            end = chunk.rfind(b"\n") + 1
            begun, self._line_start = self._line_start, start + end
            if self._skips_first_line or start + first - begun > LONGEST_LINE:
                self.overlong += not self._skips_first_line
                self._skips_first_line = False
                return chunk[first + 1 : end]
            return chunk[:end] if begun == start else os.pread(descriptor, start + end - begun, begun)

    def slices(self, limit: int | None = None) -> Iterator[bytes]:
        """All the lines up to the present end."""
        yield self.read(limit)
        while self.is_behind:
            yield self.read(limit)

    def to_the_end(self, *, growing: bool) -> Iterator[bytes]:
        """For a file that the user has asked for. Unless it is `growing`, it may lack its last newline."""
        try:
            yield from self.slices(_CACHED)
            if not growing:
                yield self._unfinished_line()
        except OSError as error:
            raise CcmuxError(f"cannot read {self.path}: {error.strerror}") from error
        except Rewritten:
            raise CcmuxError(f"{self.path} was replaced while it was being read; try again") from None

    def _unfinished_line(self) -> bytes:
        """The last line, for a reader who knows that no newline is coming."""
        length = self.position - self._line_start
        if self._skips_first_line or length > LONGEST_LINE:
            self.overlong += not self._skips_first_line
            return b""
        with open_regular(self.path) as (descriptor, _):
            return os.pread(descriptor, length, self._line_start)

    def _remember(self, descriptor: int, chunk: bytes) -> None:
        if self.position - self._start <= _MOST_COMPARED:
            self._checksum = crc32(chunk, self._checksum)
        length = min(self.position, _FINGERPRINT)
        last = (
            chunk[-length:] if len(chunk) >= length else os.pread(descriptor, length, self.position - length)
        )
        self._fingerprint = length, crc32(last)

    def _check(self, descriptor: int, status: os.stat_result) -> None:
        """A file can be truncated or made again between two looks, and inode numbers are reused."""

        def still_ends_in(length: int, checksum: int) -> bool:
            return crc32(os.pread(descriptor, length, self.position - length)) == checksum

        inode, self.size = (status.st_dev, status.st_ino), status.st_size
        if (
            self._inode not in (None, inode)
            or self.size < self.position
            or not still_ends_in(*self._fingerprint)
        ):
            raise Rewritten(self.path)
        changed_without_growing = self._changed_at not in (None, status.st_ctime_ns) and not self.is_behind
        length = self.position - self._start
        if changed_without_growing and length <= _MOST_COMPARED and not still_ends_in(length, self._checksum):
            raise Rewritten(self.path)
        self._inode, self._changed_at = inode, status.st_ctime_ns


def lines_before(path: str, offset: int, markers: Iterable[bytes]) -> tuple[bytes, int]:
    """The lines that hold a marker and begin in the slice before `offset`, and that slice's start.

    A line that runs far past the end of the slice is left out.
    """
    start = max(offset - SLICE, 0)
    with open_regular(path) as (descriptor, status):
        position = max(start - 1, 0)  # one byte earlier, to tell whether a line begins right at `start`
        # Asking for more than there is makes malloc map new pages each time, which doubles the cost.
        chunk = os.pread(descriptor, max(min(offset + _OVERHANG, status.st_size) - position, 0), position)
    first, last = (1, offset - start) if start else (0, offset - 1)  # where in the chunk a line may begin
    found: dict[int, bytes] = {}
    for marker in markers:
        begin = chunk.rfind(b"\n")
        # For a short marker, searching backwards is the quicker way.
        while begin > 0 and (hit := chunk.rfind(marker, 0, begin)) >= 0:
            if first <= (begin := chunk.rfind(b"\n", 0, hit) + 1) <= last:
                found[begin] = chunk[begin : chunk.find(b"\n", hit) + 1]
    return b"".join(found[begin] for begin in sorted(found)), start


def lines_back(path: str, length: int = SLICE, end: int | None = None) -> Iterator[bytes]:
    """A file's lines in slices of about that length, the last slice first. Raises OSError."""
    with open_regular(path) as (descriptor, status):
        end = status.st_size if end is None else min(end, status.st_size)
        rest = b""  # the end of a line that began earlier
        while end > 0:
            start = max(end - length, 0)
            data = os.pread(descriptor, end - start, start) + rest
            rest, _, lines = data.partition(b"\n") if start else (b"", b"", data)
            rest, end = rest if len(rest) < LONGEST_LINE else b"", start
            if lines.strip():
                yield lines
