"""Processes that work on one conversation write to one transcript, and no record names its writer."""

import math
from collections.abc import Mapping, Sequence

from ccmux.model.session import Agent, Tool
from ccmux.model.times import is_before


class Sharing:
    """Work is a process's own if no other can have begun it."""

    def __init__(self) -> None:
        self._spans: dict[str, tuple[float, float]] = {}  # by key: when that process may have begun some
        self._shared_until: float | None = None

    def update(self, sharers: Mapping[str, float | None], now: float) -> None:
        """`sharers` is as in a Listing."""
        # One that has gone while at work has left that work open in the transcript.
        spans = self._spans.items()
        self._spans = {key: (start, min(end, now)) for key, (start, end) in spans if key not in sharers}
        self._spans |= {key: (start, math.inf) for key, start in sharers.items() if start is not None}
        if sharers:
            self._shared_until = math.inf
        elif self._shared_until:
            self._shared_until = min(self._shared_until, now)

    def was_shared(self, moment: float | None) -> bool:
        return is_before(moment, self._shared_until)

    def is_own(self, work: Agent | Tool) -> bool:
        began = work.started
        return not any(began is None or start <= began <= end for start, end in self._spans.values())

    def own_work(self, agents: Sequence[Agent], tools: Sequence[Tool]) -> tuple[list[Agent], list[Tool]]:
        own = {agent.id: agent for agent in agents if self.is_own(agent)}
        own_tools = [tool for tool in tools if (tool.agent in own if tool.agent else self.is_own(tool))]
        return list(own.values()), own_tools
