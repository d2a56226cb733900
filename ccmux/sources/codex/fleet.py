"""What a scan has found, and which of its threads each pane may be showing."""

from collections.abc import Mapping

from msgspec import Struct

from ccmux.model.screen import Pane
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

    def threads_in(self, pane: str, before: Mapping[str, str | None], now: float) -> list[Candidate]:
        """`before` has the thread that each pane showed last."""
        viewer, title = self.viewers[pane], self.title_of(pane)
        worker = self.worker_of(viewer)
        candidates = self._candidates(viewer, worker, now)
        is_named = title.id_start or any(map(title.shown, (thread.label for thread in candidates)))
        if worker is viewer.worker and not is_named:
            # Its own threads, and no name to go by: `exec`, an older version, or one that has had no prompt.
            is_fresh = bool(worker.threads) and worker.threads[max(worker.threads)] is None
            return [] if is_fresh else sorted(candidates, key=lambda thread: thread.chosen_at)[-1:]
        if not (is_named or viewer.layout.has_name):
            pool = possible(title, self._unclaimed(pane, before, now), (), before[pane], fit_all=True)
            return pool if any(worker.threads[thread.id] for thread in pool) else []
        elsewhere = self._shown_elsewhere(pane, worker)
        may_be_new = any(path is None and key not in elsewhere for key, path in worker.threads.items())
        if not (is_named or may_be_new or title.is_busy) and title.is_bare and title.has_project:
            return possible(title, self._behind_another(pane, candidates), (), before[pane], fit_all=True)
        return possible(title, candidates, elsewhere, before[pane])

    def has_side_chat(self, thread_id: str) -> bool:
        origins = (rollout.thread.origin for rollout in self.rollouts.values())
        return any(origin and origin.side_chat_of == thread_id for origin in origins)

    def _behind_another(self, pane: str, candidates: list[Candidate]) -> list[Candidate]:
        """Those whose side chat or subagent it may have in view, which takes the name out of the title."""
        children = self.families(self.worker_of(self.viewers[pane]))
        titles = list(map(self.title_of, self.viewers))
        return [
            thread
            for thread in candidates
            if thread.is_in_directory and (children[thread.id] or self.has_side_chat(thread.id))
            if not any(title.shown(thread.label) for title in titles)
        ]

    def _unclaimed(self, pane: str, before: Mapping[str, str | None], now: float) -> list[Candidate]:
        """For a title that never has a name. A thread is another pane's if that can show no other."""
        viewer = self.viewers[pane]
        others = [key for key, other in self.viewers.items() if key != pane and other.cwd == viewer.cwd]
        pools = (self._within_reach(other, now) for other in others)
        taken = {*(before[other] for other in others), *(pool[0].id for pool in pools if len(pool) == 1)}
        return [thread for thread in self._within_reach(pane, now) if thread.id not in taken]

    def _within_reach(self, pane: str, now: float) -> list[Candidate]:
        """Those that it may have begun or turned to, with a prompt or without."""
        viewer = self.viewers[pane]
        worker = self.worker_of(viewer)
        fresh = (key for key, path in worker.threads.items() if path is None)
        every = self._candidates(viewer, worker, now)
        every += (Candidate(key, None, None, True, False, False, created(key)) for key in fresh)
        elsewhere, resumed = self._shown_elsewhere(pane, worker), viewer.invocation.resumes
        return [
            thread
            for thread in every
            if thread.is_in_directory and thread.id not in elsewhere
            if thread.chosen_at >= viewer.worker.started or thread.is_in_turn or thread.id == resumed
        ]

    def _candidates(self, viewer: Viewer, worker: Worker, now: float) -> list[Candidate]:
        names, candidates = self.homes[viewer.home].names, []
        for key, children in self.families(worker).items():
            main = self.rollouts[key].thread
            turns = [is_in_turn(thread, worker.started, now) for thread in (main, *children.values())]
            is_here, chosen_at = main.cwd == viewer.cwd, main.chosen_at or 0
            candidates.append(
                Candidate(key, names.get(key), main.prompt, is_here, any(turns), turns[0], chosen_at)
            )
        return candidates

    def _shown_elsewhere(self, pane: str, daemon: Worker) -> set[str]:
        """The threads with which the daemon's other panes began, if their titles still fit those."""
        home, title = self.viewers[pane].home, self.title_of(pane)
        at_home = {key: viewer for key, viewer in self.viewers.items() if viewer.home == home}
        viewers = {key: viewer for key, viewer in at_home.items() if not viewer.worker.threads}
        starts = {viewer.worker.process.pid: viewer.worker.started for viewer in viewers.values()}
        firsts, shown = first_threads(starts, daemon.threads), set()
        for key, other in viewers.items():
            if key != pane and (first := other.invocation.resumes or firsts.get(other.worker.process.pid)):
                its_title = self.title_of(key)
                fits = its_title.items == title.items or its_title.shown(self.homes[home].names.get(first))
                if fits or not other.layout.has_name:
                    shown.add(first)
        return shown
