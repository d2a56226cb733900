"""What a scan has found, and which of its threads each pane may be showing."""

from collections import Counter
from collections.abc import Hashable, Mapping, Sequence

from msgspec import Struct

from ccmux.model.screen import Pane
from ccmux.model.times import is_before
from ccmux.sources.codex.formats.matching import Candidate, first_threads, possible
from ccmux.sources.codex.formats.paths import created
from ccmux.sources.codex.formats.state import is_in_turn
from ccmux.sources.codex.formats.thread import Thread, families
from ccmux.sources.codex.formats.titles import Title, read_title
from ccmux.sources.codex.home import Home
from ccmux.sources.codex.processes import Viewer, Worker
from ccmux.sources.codex.rollout import Rollout


class Fleet(Struct):
    rollouts: Mapping[str, Rollout] = {}  # by thread id
    panes: Mapping[str, Pane] = {}
    viewers: dict[str, Viewer] = {}  # by pane
    daemons: dict[str, Worker] = {}  # by home
    homes: dict[str, Home] = {}
    last_prompts: dict[str | None, float | None] = {}  # by thread id
    number: int = 0

    @property
    def workers(self) -> list[Worker]:
        return [*self.daemons.values(), *(viewer.worker for viewer in self.viewers.values())]

    def worker_of(self, viewer: Viewer) -> Worker:
        return viewer.worker if viewer.worker.threads else self.daemons.get(viewer.home, viewer.worker)

    def title_of(self, pane: str) -> Title:
        viewer = self.viewers[pane]
        return Title() if viewer.invocation.prints else read_title(self.panes[pane].title, viewer.cwd)

    def families(self, worker: Worker) -> dict[str, dict[str, Thread]]:
        return families({key: self.rollouts[key].thread for key in worker.threads if key in self.rollouts})

    def candidates(self, now: float) -> dict[str, list[Candidate]]:
        """By pane, the threads of its worker. The panes of a daemon share one list."""
        pids = {pane: self.worker_of(viewer).process.pid for pane, viewer in self.viewers.items()}
        one_of_each = {pid: self.viewers[pane] for pane, pid in pids.items()}
        lists = {pid: self._candidates(viewer, now) for pid, viewer in one_of_each.items()}
        return {pane: lists[pid] for pane, pid in pids.items()}

    def named(self, pane: str, candidates: Sequence[Candidate]) -> list[Candidate]:
        """Those that its title fits. A move forks a thread under the same name."""
        title = self.title_of(pane)
        is_only_a_project = title.is_bare and self.viewers[pane].layout.has_project
        return [] if is_only_a_project else [thread for thread in candidates if thread.is_named_by(title)]

    def may_name_only_namesakes(
        self,
        pane: str,
        named: list[Candidate],
        rest: list[Candidate],
        own: str | None,
        taken: set[str | None],
    ) -> bool:
        """A title can, while its own thread gets a name, and once `close` has unloaded that thread."""
        viewer, title = self.viewers[pane], self.title_of(pane)

        def is_anothers(thread: Candidate) -> bool:
            was_there_before = thread.id in taken or thread.chosen_at < viewer.worker.started
            return was_there_before and thread.id not in (own, viewer.invocation.resumes)

        if not (named and all(map(is_anothers, named))):
            return False
        is_unloaded = own is not None and own not in (thread.id for thread in rest)  # its lock may stay
        return is_unloaded or any(not thread.name or title.shown(thread.prompt) for thread in rest)

    def singled_out(self, pane: str, named_by: Mapping[str, list[Candidate]]) -> list[Candidate]:
        """Tasks with one prompt have one name. For a pane that asks, these are the only ones it can show."""
        named = named_by[pane]
        if len(named) < 2 or not self.title_of(pane).asks:
            return []
        in_turn = [thread for thread in named if thread.is_in_turn]
        ids = {thread.id for thread in named}
        namesakes = [key for key, theirs in named_by.items() if any(thread.id in ids for thread in theirs)]
        if namesakes == [pane]:  # it has moved, and left a thread behind
            return in_turn
        # A task that has moved may be where any other began, so all must be accounted for.
        if Counter(self.viewers[key].began_in for key in namesakes) != Counter(one.cwd for one in named):
            return []
        return [thread for thread in in_turn if thread.cwd == self.viewers[pane].began_in]

    def doubt(self, pane: str, named: Sequence[Candidate]) -> Hashable:
        """None if its title names just one thread. Otherwise it changes when the pane may show another."""
        viewer = self.viewers[pane]
        if len(named) == 1 or viewer.invocation.prints:
            return None
        newest = max(self.worker_of(viewer).threads, default=None)
        return len(named), newest, read_title(self.panes[pane].title).items

    def has_cleared(self, pane: str, now: float) -> bool:
        """Whether a turn has ended there since it began, in a thread that was then left for a new one."""
        viewer = self.viewers[pane]
        titles = [self.title_of(key) for key, other in self.viewers.items() if other.cwd in viewer.cwds]
        newest = max(map(created, self.worker_of(viewer).unprompted), default=0)
        return any(
            is_before(self.rollouts[thread.id].thread.last_at, newest)
            for thread in self._candidates(viewer, now)
            if thread.cwd in viewer.cwds and created(thread.id) >= viewer.worker.started
            if not thread.is_in_turn and not any(map(thread.is_named_by, titles))
        )

    def pools(
        self, candidates: Mapping[str, list[Candidate]], before: Mapping[str, str | None]
    ) -> dict[str, list[Candidate]]:
        """The threads that each pane may be showing. `before` has the one that it showed last."""
        nameless = (pane for pane, viewer in self.viewers.items() if not viewer.layout.has_name)
        reach = {pane: self._within_reach(pane, candidates[pane]) for pane in nameless}
        pools = {}
        for pane, viewer in self.viewers.items():
            title, worker = self.title_of(pane), self.worker_of(viewer)
            is_named = title.id_start or any(thread.is_named_by(title) for thread in candidates[pane])
            if worker is viewer.worker and not is_named:
                pools[pane] = _last_of_its_own(worker, candidates[pane])
            elif is_named or pane not in reach:
                pools[pane] = self._by_title(pane, candidates[pane], before[pane])
            else:
                unclaimed = _unclaimed(pane, reach, before)
                pool = possible(title, viewer.cwds, unclaimed, (), before[pane], fit_all=True)
                pools[pane] = pool if any(worker.threads[thread.id] for thread in pool) else []
        return pools

    def _by_title(self, pane: str, candidates: list[Candidate], before: str | None) -> list[Candidate]:
        viewer, title = self.viewers[pane], self.title_of(pane)
        worker = self.worker_of(viewer)
        firsts = self._first_threads(viewer.home, worker)
        elsewhere = self._shown_elsewhere(pane, firsts)
        pool = possible(title, viewer.cwds, candidates, elsewhere, before)
        if pool or title.is_busy or not (title.is_bare and title.has_project):
            # It can leave a thread only at rest, so not before that one's first turn has ended.
            first = (one for one in pool if one.id == firsts.get(pane) and one.is_main_in_turn)
            return [one for one in first if self.rollouts[one.id].thread.turns == 1] or pool
        began = viewer.worker.started
        newest = max(map(created, worker.unprompted - elsewhere), default=0)
        if newest >= began:  # it may have turned to that, unless its own thread has been used since
            candidates = [one for one in candidates if one.id == before and one.chosen_at > newest]
        titles, known = list(map(self.title_of, self.viewers)), (before, viewer.invocation.resumes)
        own = (thread for thread in candidates if thread.id in known or created(thread.id) >= began)
        # `/goal` and `/review` give a thread no name. A subagent or a new side chat in view hides it.
        untitled = [
            thread
            for thread in own
            if thread.members or not (thread.name or thread.id in elsewhere)
            if thread.cwd in viewer.cwds and not any(map(thread.is_named_by, titles))
        ]
        return possible(title, viewer.cwds, untitled, (), before, fit_all=True)

    def _within_reach(self, pane: str, candidates: list[Candidate]) -> list[Candidate]:
        """For a title that never has a name: those that it may have begun or turned to, prompted or not."""
        viewer = self.viewers[pane]
        worker = self.worker_of(viewer)
        unprompted = sorted(worker.unprompted)
        fresh = (Candidate(key, None, None, viewer.cwd, False, False, created(key)) for key in unprompted)
        elsewhere = self._shown_elsewhere(pane, self._first_threads(viewer.home, worker))
        resumed = viewer.invocation.resumes
        return [
            thread
            for thread in (*candidates, *fresh)
            if thread.cwd in viewer.cwds and thread.id not in elsewhere
            if thread.chosen_at >= viewer.worker.started or thread.is_in_turn or thread.id == resumed
        ]

    def _candidates(self, viewer: Viewer, now: float) -> list[Candidate]:
        worker, names, candidates = self.worker_of(viewer), self.homes[viewer.home].names, []
        for key, family in self.families(worker).items():
            main = self.rollouts[key].thread
            turns = [is_in_turn(thread, worker.started, now) for thread in (main, *family.values())]
            members = {
                other: (names.get(other) or member.prompt) if member.is_side_chat else None
                for other, member in family.items()
            }
            candidates.append(
                Candidate(
                    id=key,
                    name=names.get(key),
                    prompt=main.prompt,
                    cwd=main.cwd,
                    is_in_turn=any(turns),
                    is_main_in_turn=turns[0],
                    chosen_at=main.chosen_at or 0,
                    members=members,
                )
            )
        return candidates

    def _first_threads(self, home: str, daemon: Worker) -> dict[str, str]:
        """By pane, the thread with which each of the daemon's began, where that can be told."""
        at_home = {key: viewer for key, viewer in self.viewers.items() if viewer.home == home}
        viewers = {key: viewer for key, viewer in at_home.items() if not viewer.worker.threads}
        makers = (viewer.worker for viewer in viewers.values() if viewer.invocation.makes_a_thread)
        made = first_threads({worker.process.pid: worker.started for worker in makers}, daemon.threads)
        firsts = {}
        for key, viewer in viewers.items():
            if first := viewer.invocation.resumes or made.get(viewer.worker.process.pid):
                # Its own may have been unloaded, and this one be the next that any pane made.
                rollout = self.rollouts.get(first)
                if rollout is None or rollout.thread.cwd in {viewer.began_in, *viewer.cwds}:
                    firsts[key] = first
        return firsts

    def _forked_in_place(self, key: str) -> str | None:
        """The thread that a `/fork` has left for this one."""
        origin = self.rollouts[key].thread.origin if key in self.rollouts else None
        if origin is None or origin.base is None or origin.role or origin.side_chat_of:
            return None
        parent = self.rollouts.get(parent_id := origin.base.rollout_id)
        return parent_id if parent and parent_id != key and parent.thread.cwd == origin.cwd else None

    def _shown_elsewhere(self, pane: str, firsts: Mapping[str, str]) -> set[str]:
        """The threads with which the other panes began, if their titles still fit those."""
        viewer, title, shown = self.viewers[pane], self.title_of(pane), set()
        names, later = self.homes[viewer.home].names, self.worker_of(viewer).threads.keys() - firsts.values()
        left = set(map(self._forked_in_place, later))
        for key, first in firsts.items():
            if first in left and title.shown(names.get(first)):  # this pane may have resumed it
                continue
            its_title = self.title_of(key)
            fits = its_title.items == title.items or its_title.shown(names.get(first))
            if key != pane and (fits or not self.viewers[key].layout.has_name):
                shown.add(first)
        return shown


def _last_of_its_own(worker: Worker, candidates: list[Candidate]) -> list[Candidate]:
    """With no daemon, and no name to go by: `exec`, an older version, or one that has had no prompt."""
    is_fresh = bool(worker.threads) and worker.threads[max(worker.threads)] is None
    return [] if is_fresh else sorted(candidates, key=lambda thread: thread.chosen_at)[-1:]


def _unclaimed(
    pane: str, reach: Mapping[str, list[Candidate]], before: Mapping[str, str | None]
) -> list[Candidate]:
    """A thread is another pane's if that showed it last, or can show no other."""
    only = (pool[0].id for other, pool in reach.items() if other != pane and len(pool) == 1)
    taken = {*only, *(thread_id for other, thread_id in before.items() if other != pane)}
    return [thread for thread in reach[pane] if thread.id not in taken]
