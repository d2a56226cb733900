"""Finding the lines of a file that hold some text, in any letter case, without decoding the rest."""

import os
from collections.abc import Callable, Iterator

from stringzilla import utf8_uncased_search  # type: ignore[import-not-found]

from ccmux.system.files import open_regular
from ccmux.system.tail import LONGEST_LINE

_CHUNK = 256 << 10  # small enough to stay in the processor's cache
_MOST_GROWTH = 3  # in bytes, of a letter in another case


def lines_with(path: str, needle: bytes, on_progress: Callable[[], object]) -> Iterator[bytes]:
    """Raises OSError. A line over the limit is passed over."""
    overlap = _MOST_GROWTH * len(needle) + 4
    with open_regular(path) as (descriptor, status):
        position = 0
        while position < status.st_size and (chunk := os.pread(descriptor, _CHUNK + overlap, position)):
            on_progress()
            done = 0  # within the chunk; past it, after a line that runs on
            # The search wants whole characters.
            start, end = _character_start(chunk, 0, 1), _character_start(chunk, len(chunk) - 1, -1)
            end = end if len(chunk) > _CHUNK and chunk[-1] > 0x7F else len(chunk)
            while (begin := max(start, done)) < end and (
                hit := utf8_uncased_search(memoryview(chunk)[begin:end], needle)
            ) >= 0:
                first, last = _line_around(descriptor, chunk, position, begin + hit)
                if last - first <= LONGEST_LINE:
                    yield os.pread(descriptor, last - first, first)
                done = last + 1 - position
            position += max(done, _CHUNK)


def _character_start(chunk: bytes, index: int, step: int) -> int:
    while 0 <= index < len(chunk) and chunk[index] & 0xC0 == 0x80:
        index += step
    return index


def _line_around(descriptor: int, chunk: bytes, position: int, hit: int) -> tuple[int, int]:
    """The offsets in the file of the line's start and end. `chunk` was read from `position`."""
    start, found = position, chunk.rfind(b"\n", 0, hit)
    while found < 0 and start > 0:
        length = min(start, _CHUNK)
        start -= length
        found = os.pread(descriptor, length, start).rfind(b"\n")
    first, found = start + found + 1, chunk.find(b"\n", hit)
    while found < 0 and chunk:
        position += len(chunk)
        chunk = os.pread(descriptor, _CHUNK, position)
        found = chunk.find(b"\n")
    return first, position + max(found, 0)
