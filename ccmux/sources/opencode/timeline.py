"""Who ran when in one conversation of OpenCode's."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager

from ccmux.model.session import Agent
from ccmux.model.timeline import Call, Lane, Stretch, Timeline, merged
from ccmux.sources.common.decoding import seconds
from ccmux.sources.opencode.formats.rows import QUESTION, MessageRow, Part, SessionRow
from ccmux.sources.opencode.store import DEEPEST, Store

_BETWEEN_RESPONSES = 0.5


class TimelineReader:
    def __init__(self, open_it: Callable[[], AbstractContextManager[tuple[Store, SessionRow]]]) -> None:
        self._open = open_it

    def size(self) -> int:
        """It shows no progress."""
        return 1

    def read(self, now: float | None = None, on_progress: Callable[[int], object] = bool) -> Timeline:
        with self._open() as (store, row):
            messages = [message for message in store.messages(row.id) if message.created]
            lanes = list(_lanes(store, row.id, None, 0, now))
        on_progress(1)
        milestones = [(one.created or 0, kind) for one in messages if (kind := _milestone(one))]
        context = [(one.completed, one.used_tokens) for one in messages if one.completed and one.used_tokens]
        return Timeline(lanes, milestones, context)


def _milestone(message: MessageRow) -> str | None:
    if message.error and not message.was_interrupted:
        return "failure"
    return "prompt" if message.is_prompt else "compaction" if message.is_summary else None


def _lanes(store: Store, key: str, agent: Agent | None, depth: int, now: float | None) -> Iterator[Lane]:
    lane, launches = Lane(agent, [], [], depth, []), dict[str, Part]()
    messages = list(store.messages(key))
    last = next((message for message in reversed(messages) if not message.is_prompt), None)
    for message in messages:
        if (start := message.created) is None:
            continue
        calls = [part for part in store.parts(message) if part.type == "tool" and part.started]
        # One that a kill has left open ends with its last sign of life.
        goes_on = now if message is last else None
        end = max(
            start, message.completed or goes_on or max((call.started or 0 for call in calls), default=0)
        )
        lane.stretches.append(Stretch(start, start if message.is_prompt else end))
        for call in calls:
            began = call.started or start
            ended, tool = max(seconds(call.state.time.end) or end, began), call.as_tool(None)
            if call.child:
                launches.setdefault(call.child, call)
            elif call.tool == QUESTION:
                lane.waits.append(Stretch(began, ended))
            else:
                lane.calls.append(Call(began, ended, tool.name, tool.summary, call.state.status == "error"))
    lane.stretches = merged(lane.stretches, _BETWEEN_RESPONSES)
    yield lane
    for child, call in launches.items() if depth < DEEPEST else ():
        own = call.as_agent(child, agent.id if agent else None)
        yield from _lanes(store, child, own, depth + 1, now if call.is_running else None)
