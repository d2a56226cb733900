"""Which thread a pane shows. With the daemon, nothing links the two, so it is inferred."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from ccmux.sources.codex.formats.paths import created
from ccmux.sources.codex.formats.titles import Title

_LONGEST_START = 120.0  # from a process to its first thread


class Candidate(NamedTuple):
    id: str
    name: str | None
    prompt: str | None
    cwd: str | None
    is_in_turn: bool  # it or one of its agents
    is_main_in_turn: bool
    chosen_at: float
    members: Mapping[str, str | None] = {}  # its subagents, and its side chats with their names; by id

    @property
    def label(self) -> str | None:
        """Until a name has been generated, the title has the start of the prompt."""
        return self.name or self.prompt

    def is_named_by(self, title: Title) -> bool:
        if title.id_start:
            return any(key.startswith(title.id_start) for key in (self.id, *self.members))
        return any(map(title.shown, (self.label, *self.members.values())))


def first_threads(starts: Mapping[int, float], thread_ids: Collection[str]) -> dict[int, str]:
    """By pid, the thread that each process made as it began. Of two that began together, neither gets one."""
    found: dict[int, str] = {}
    order = sorted(starts, key=starts.__getitem__)
    for earlier, pid, later in zip([None, *order], order, [*order[1:], None], strict=False):
        until = min(starts[pid] + _LONGEST_START, starts[later] if later else float("inf"))
        own = [thread_id for thread_id in thread_ids if starts[pid] <= created(thread_id) < until]
        earlier_may_own = earlier and earlier not in found and starts[pid] - starts[earlier] < 5
        if own and not earlier_may_own:
            found[pid] = min(own, key=created)
    return found


def possible(
    title: Title,
    cwds: Collection[str | None],
    candidates: Sequence[Candidate],
    shown_elsewhere: Collection[str],
    before: str | None,
    *,
    fit_all: bool = False,
) -> list[Candidate]:
    """The threads that a pane with this title may show, if it is in one of `cwds`.

    `before` is the one that it showed last. `fit_all` says that the title leaves out the name.
    """
    if title.id_start:
        return [thread for thread in candidates if thread.is_named_by(title)]
    pool = [thread for thread in candidates if fit_all or thread.is_named_by(title)]
    if not pool and title.is_busy:  # a name that is not on disk yet, or a subagent in view
        unnamed = (thread for thread in candidates if title.is_bare or not thread.name)
        working_here = (thread for thread in unnamed if thread.is_in_turn and thread.cwd in cwds)
        pool = [thread for thread in working_here if thread.id not in shown_elsewhere]
    if not pool and not title.is_bare:  # its first name reaches the title and the disk in either order
        last = (thread for thread in candidates if thread.id == before)
        pool = [thread for thread in last if not thread.name or title.shown(thread.prompt)]
    pool = [thread for thread in pool if thread.cwd in cwds] or pool
    pool = [thread for thread in pool if thread.id not in shown_elsewhere] or pool
    # A rollout changes before the title does, so an idle title is no reason to leave a thread.
    if title.asks:
        pool = [thread for thread in pool if thread.is_in_turn] or pool
    elif title.is_busy or before not in {thread.id for thread in pool}:
        pool = [thread for thread in pool if thread.is_main_in_turn == title.is_busy] or pool
    latest = max(pool, key=lambda thread: thread.chosen_at, default=None)
    return [latest] if latest and latest.id == before else pool


def unless_shared(
    pools: Mapping[str, list[Candidate]], named_by: Mapping[str, list[Candidate]]
) -> dict[str, list[Candidate]]:
    """Two panes may show one thread. But if it has a namesake in its directory, one is likely mistaken."""
    viewers = Counter(pool[0].id for pool in pools.values() if len(pool) == 1)
    in_doubt = {
        pane: [thread for thread in named_by[pane] if thread.cwd == pool[0].cwd] or pool
        for pane, pool in pools.items()
        if len(pool) == 1 and viewers[pool[0].id] > 1
    }
    return {**pools, **in_doubt}
