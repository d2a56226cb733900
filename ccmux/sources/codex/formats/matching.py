"""Which thread a pane shows. With the daemon, nothing pairs the two exactly, so clues must do."""

import re
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from ccmux.sources.codex.formats.titles import Title

THREAD_ID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_LONGEST_START = 120.0  # from a process to its first thread


class Candidate(NamedTuple):
    id: str
    name: str | None
    prompt: str | None
    is_in_directory: bool
    is_in_turn: bool  # it or one of its agents
    is_main_in_turn: bool
    chosen_at: float


def created(thread_id: str) -> float:
    """A UUIDv7 begins with its time."""
    return int(thread_id.replace("-", "")[:12], 16) / 1000


def first_threads(starts: Mapping[int, float], thread_ids: Collection[str]) -> dict[int, str]:
    """By pid, the thread that each process made as it began. Of two that began together, neither gets one."""
    found: dict[int, str] = {}
    order = sorted(starts, key=starts.__getitem__)
    for earlier, pid, later in zip([None, *order], order, [*order[1:], None], strict=False):
        until = min(starts[pid] + _LONGEST_START, starts[later] if later else float("inf"))
        own = [one for one in thread_ids if starts[pid] <= created(one) < until]
        may_be_earliers = earlier and earlier not in found and starts[pid] - starts[earlier] < 5
        if own and not may_be_earliers:
            found[pid] = min(own, key=created)
    return found


def possible(
    title: Title, candidates: Sequence[Candidate], shown_elsewhere: Collection[str], before: str | None
) -> list[Candidate]:
    """The threads that a pane with this title may show. `before` is the one that it showed last."""
    if title.id_start:
        return [one for one in candidates if one.id.startswith(title.id_start)]
    is_busy = title.is_spinning or title.asks
    pool = [one for one in candidates if title.names(one.name) or (not one.name and title.names(one.prompt))]
    if not pool and is_busy:  # a name that is not on disk yet, or a title of the user's own
        unnamed = (one for one in candidates if not (title.name and one.name))
        pool = [
            one for one in unnamed if one.is_in_turn and one.is_in_directory and one.id not in shown_elsewhere
        ]
    pool = [one for one in pool if one.is_in_directory] or pool
    pool = [one for one in pool if one.id not in shown_elsewhere] or pool
    # A rollout runs ahead of the title, so a resting title is no reason to leave a thread.
    if is_busy or before not in {one.id for one in pool}:
        pool = [
            one for one in pool if (one.is_in_turn if title.asks else one.is_main_in_turn == is_busy)
        ] or pool
    latest = max(pool, key=lambda one: one.chosen_at, default=None)
    return [latest] if latest and latest.id == before else pool
