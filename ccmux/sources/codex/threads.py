"""How threads belong together: main threads, their subagents at any depth, and side chats."""

from collections.abc import Mapping

from ccmux.sources.codex.formats.thread import Thread
from ccmux.sources.codex.rollout import Rollout


def families(threads: Mapping[str, Thread]) -> dict[str, dict[str, Thread]]:
    """Each main thread, with its subagents."""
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


def in_reach(rollouts: Mapping[str, Rollout], key: str | None) -> list[Rollout]:
    """Those whose dialogs can open in that thread's pane: with its side chats, and all their agents."""

    def root(thread_id: str) -> str:
        while (rollout := rollouts.get(thread_id)) and (meta := rollout.thread.meta):
            is_side_chat = meta.thread_source == "tui_side_chat"
            above = meta.parent_thread_id or (meta.forked_from_id if is_side_chat else None)
            if above is None or above >= thread_id:  # ids sort by time
                break
            thread_id = above
        return thread_id

    return [rollout for other, rollout in rollouts.items() if key is None or root(other) == root(key)]
