"""Finding the lines of a JSON file that may hold some text, in any letter case, without decoding them."""

import json
import os
from collections.abc import Callable, Iterator
from functools import cache, lru_cache

from hyperscan import HS_FLAG_CASELESS, HS_FLAG_SINGLEMATCH, Database, Scratch

from ccmux.system.files import open_regular
from ccmux.system.tail import LONGEST_LINE

_CHUNK = 256 << 10  # small enough to stay in the processor's cache
_MOST_LETTERS = 24  # of the text that are looked for, since a long pattern is slow to compile
_OVERLAP = 12 * _MOST_LETTERS  # the bytes that they can take, as escapes
_LONGEST_PATTERN = 8000  # half of what Hyperscan takes. A Greek letter can have dozens of spellings
_CASED = range(0x20000)  # Unicode's later planes have no letter with a case


def lines_with(path: str, text: str, on_progress: Callable[[], object]) -> Iterator[bytes]:
    """All that hold it, and a few that nearly do. Raises OSError. A line over the limit is passed over."""
    pattern = _compiled(text.casefold()[:_MOST_LETTERS])
    scratch = Scratch(pattern)  # threads cannot share one

    def first_match_end(data: memoryview) -> int | None:
        ends: list[int] = []
        pattern.scan(data, lambda _id, _start, end, *_: ends.append(end), scratch=scratch)  # type: ignore[type-var]
        return min(ends, default=None)

    with open_regular(path) as (descriptor, status):
        position = 0
        while position < status.st_size and (chunk := os.pread(descriptor, _CHUNK + _OVERLAP, position)):
            on_progress()
            done = 0  # within the chunk; past it, after a line that runs on
            while end := first_match_end(memoryview(chunk)[done:]):
                first, last = _line_around(descriptor, chunk, position, done + end - 1)
                if last - first <= LONGEST_LINE:
                    yield os.pread(descriptor, last - first, first)
                done = last + 1 - position
            position += max(done, _CHUNK)


@lru_cache
def _compiled(folded: str) -> Database:
    """Hyperscan folds only ASCII here: its Unicode mode needs valid UTF-8, and lacks "ß" for "ss"."""
    expression = ""
    for index, letter in enumerate(folded):
        others = {other: fold for other, fold in _folds().items() if letter in fold}
        expression += f"(?:{'|'.join(map(_in_json, (letter, *others)))})"
        if index and any(folded[index - 1] + letter in fold for fold in others.values()):
            expression += "?"  # one character may have stood for this letter and the one before
        if len(expression) > _LONGEST_PATTERN:
            break
    pattern = Database()
    pattern.compile([expression.encode()], flags=HS_FLAG_CASELESS | HS_FLAG_SINGLEMATCH)
    return pattern


def _in_json(letter: str) -> str:
    """A pattern for it, as it is or as an escape."""
    forms = {
        json.dumps(letter, ensure_ascii=escapes)[1:-1].encode(errors="replace") for escapes in (False, True)
    }
    return "|".join("".join(rf"\x{byte:02x}" for byte in form) for form in sorted(forms))


@cache
def _folds() -> dict[str, str]:
    """What each character becomes without its case, where that is something else."""
    return {letter: fold for letter in map(chr, _CASED) if (fold := letter.casefold()) != letter}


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
