"""The calls that a waiting thread may be asking about, read from its rollout on request."""

import os
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import lru_cache
from typing import Any

from msgspec.json import Decoder
from msgspec.structs import replace

from ccmux.model.screen import PLAN, OpenCall
from ccmux.sources.codex.formats import calls
from ccmux.sources.codex.formats.approvals import SCRIPT
from ccmux.sources.codex.formats.questions import ASYNC_QUESTION
from ccmux.sources.codex.formats.records import TEXT, Payload, records
from ccmux.sources.codex.formats.scripts import literal_calls
from ccmux.sources.codex.formats.state import thread_label
from ccmux.sources.codex.formats.thread import Turn
from ccmux.sources.codex.rollout import END, Rollout
from ccmux.sources.common.decoding import decode
from ccmux.system.tail import Rewritten, Tail

_ARGUMENTS = Decoder(dict[str, Any])


def open_calls(rollouts: Mapping[str, Rollout], key: str | None) -> list[OpenCall]:
    """With no thread to go by, any call may be the one; but no plan."""
    found = (call for rollout in _in_reach(rollouts, key) for call in _calls_of(rollout))
    return [call for call in found if key or call.name != PLAN]


def _calls_of(rollout: Rollout) -> Iterator[OpenCall]:
    thread = rollout.thread
    has_plan = thread.has_plan and thread.turn is Turn.COMPLETE
    if not (thread.turn is Turn.OPEN or has_plan):
        return
    with suppress(OSError, Rewritten):
        found, plan = _read(rollout.path, os.path.getsize(rollout.path), frozenset(thread.calls))
        if has_plan and plan:
            yield OpenCall(id=PLAN, name=PLAN, input={"text": plan})
        asker, directory = thread_label(thread), thread.cwd
        yield from (replace(call, asker=asker, directory=directory) for call in found)


@lru_cache(maxsize=16)  # the dashboard asks twice a second
def _read(path: str, size: int, call_ids: frozenset[str]) -> tuple[list[OpenCall], str | None]:
    """Those calls, with the questions that this turn has left to wait; and the last plan."""
    found: dict[str | None, Payload] = {}
    plan = None
    for lines in Tail(path, max(size - END, 0)).slices():
        for payload in (record.payload for record in records(lines) if record):
            if payload.type == "task_started":
                found.clear()
            elif payload.type in calls.STARTS and (
                payload.call_id in call_ids or _may_leave_question(payload)
            ):
                found[payload.call_id] = payload
            elif payload.item and payload.item.type == "Plan":
                plan = decode(TEXT, payload.item.text)
    return [
        OpenCall(
            id=f"{key} {number}", name=name, input=given if isinstance(given, dict) else {"input": given}
        )
        for key, payload in found.items()
        for number, (name, given) in enumerate(_tools(payload))
        if key in call_ids or name == ASYNC_QUESTION
    ], plan


def _may_leave_question(call: Payload) -> bool:
    return call.name == ASYNC_QUESTION or ASYNC_QUESTION in calls.text_of(call)


def _tools(call: Payload) -> list[tuple[str, Any]]:
    text, name = calls.text_of(call), calls.full_name(call)
    if name == SCRIPT:
        found = literal_calls(text)
        return [(SCRIPT, text)] if found is None else found
    arguments = decode(_ARGUMENTS, text.encode()) if call.type == "function_call" else None
    return [(name, text if arguments is None else arguments)]


def _in_reach(rollouts: Mapping[str, Rollout], key: str | None) -> list[Rollout]:
    """Those whose dialogs can open in that thread's pane: with its side chats, and all their agents."""

    def root(thread_id: str) -> str:
        while (rollout := rollouts.get(thread_id)) and (origin := rollout.thread.origin):
            above = origin.parent_id or origin.side_chat_of
            if above is None or above >= thread_id:  # ids sort by time
                break
            thread_id = above
        return thread_id

    return [rollout for other, rollout in rollouts.items() if key is None or root(other) == root(key)]
