"""Finding rollouts, and reading a thread across the several in which it may lie."""

import glob
import time
from collections.abc import Iterator
from os.path import join
from typing import NamedTuple

from ccmux.sources.codex.formats.origin import Base, Origin, read_origin
from ccmux.sources.codex.formats.paths import ARCHIVE, created, home_of, rollout_id, thread_id
from ccmux.system.tail import SLICE, Rewritten, Tail, lines_back

_ANY_DAY = "sessions/*/*/*"
_FIRST_LINE = 64 << 10  # it holds the model's instructions


class Part(NamedTuple):
    path: str
    kept: Base | None = None  # how much of it counts, if not all

    @property
    def end(self) -> int | None:
        return self.kept.end_byte_offset if self.kept else None


def rollouts_in(home: str) -> dict[str, str]:
    """The latest of each thread, by its id."""
    paths = sorted([*_rollouts(home, ARCHIVE), *_rollouts(home, _ANY_DAY)], key=rollout_id)
    return {key: path for path in paths if (key := thread_id(path))}


def origin_of(path: str) -> Origin | None:
    """Raises OSError."""
    try:
        return read_origin(next(filter(None, Tail(path).slices(_FIRST_LINE)), b"").partition(b"\n")[0])
    except Rewritten:
        return None


def earlier_parts(path: str) -> Iterator[Part]:
    """What a rewind or a fork has kept of other rollouts, the latest first. Raises OSError."""
    seen = {path}
    # What a subagent or a side chat begins with is not shown as its own.
    while (origin := origin_of(path)) and origin.base and not (origin.role or origin.side_chat_of):
        found = _find(home_of(path), origin.base.rollout_id)
        if found is None or found in seen:
            return
        seen.add(path := found)
        yield Part(path, origin.base)


def parts_of(path: str) -> Iterator[Part]:
    yield Part(path)
    yield from earlier_parts(path)


def slices_back(part: Part, length: int = SLICE) -> Iterator[bytes]:
    return lines_back(part.path, length, part.end)


def _find(home: str, key: str) -> str | None:
    if thread_id(f"{key}.jsonl") != key:
        return None
    its_day = time.strftime("sessions/%Y/%m/%d", time.localtime(created(key)))
    paths = (path for folder in (its_day, ARCHIVE, _ANY_DAY) for path in _rollouts(home, folder, key))
    return next(paths, None)


def _rollouts(home: str, folder: str, ending: str = "") -> list[str]:
    return glob.glob(join(glob.escape(home), folder, f"rollout-*{ending}.jsonl"))
