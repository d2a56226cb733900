"""The rollouts of the threads that are hosted now, each followed as it grows."""

from collections.abc import Iterable, Mapping

from ccmux.sources.codex.formats.thread import Thread
from ccmux.sources.codex.processes import Worker
from ccmux.sources.codex.rollout import Rollout
from ccmux.system.watch.request import Watch
from ccmux.system.watch.watcher import Watcher


class Threads:
    def __init__(self, watcher: Watcher) -> None:
        self.rollouts: dict[str, Rollout] = {}  # by thread id
        self._watcher = watcher
        self._watches: dict[str, Watch] = {}

    @property
    def is_behind(self) -> bool:
        return any(rollout.is_stale for rollout in self.rollouts.values())

    def follow(self, workers: Iterable[Worker]) -> None:
        paths = {key: path for worker in workers for key, path in worker.threads.items() if path}
        for key in self.rollouts.keys() - paths.keys():
            del self.rollouts[key]
            self._watches.pop(key).close()
        for key in paths.keys() - self.rollouts.keys():
            self._add(key, Rollout(paths[key]))

    def read(self) -> bool:
        """A slice of each that has changed. False if none has."""
        stale = [rollout for rollout in self.rollouts.values() if rollout.is_stale]
        for rollout in stale:
            rollout.read()
        return bool(stale)

    def families(self, worker: Worker) -> dict[str, dict[str, Thread]]:
        """Each of a host's main threads, with its subagents at any depth."""
        return families({key: self.rollouts[key].thread for key in worker.threads if key in self.rollouts})

    def in_reach(self, key: str | None) -> list[Rollout]:
        """Those whose dialogs can open in that thread's pane: with its side chats, and all their agents."""

        def root(thread_id: str) -> str:
            while (rollout := rollouts.get(thread_id)) and (meta := rollout.thread.meta):
                is_side_chat = meta.thread_source == "tui_side_chat"
                above = meta.parent_thread_id or (meta.forked_from_id if is_side_chat else None)
                if above is None or above >= thread_id:  # ids sort by time
                    break
                thread_id = above
            return thread_id

        rollouts = dict(self.rollouts)
        return [one for other, one in rollouts.items() if key is None or root(other) == root(key)]

    def _add(self, key: str, rollout: Rollout) -> None:
        def changed(_: str) -> None:
            rollout.is_stale = True

        self.rollouts[key], self._watches[key] = rollout, self._watcher.file(rollout.path, changed)


def families(threads: Mapping[str, Thread]) -> dict[str, dict[str, Thread]]:
    metas = {key: thread.meta for key, thread in sorted(threads.items()) if thread.meta}
    found: dict[str, dict[str, Thread]] = {
        key: {} for key, meta in metas.items() if not meta.parent_thread_id
    }
    roots = {key: key for key in found}
    for key, meta in metas.items():  # ids sort by time, so a parent comes before its child
        if meta.parent_thread_id and (
            root := roots.get(meta.parent_thread_id) or roots.get(meta.session_id or "")
        ):
            roots[key], found[root][key] = root, threads[key]
    return found
