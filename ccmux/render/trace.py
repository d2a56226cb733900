"""A timeline in the Trace Event format, which Perfetto and chrome://tracing open."""

from itertools import count
from typing import Any

from ccmux.model.timeline import Call, Lane, Stretch, Timeline
from ccmux.render.theme import tool_name
from ccmux.text import clean

Event = dict[str, Any]
_PROCESS = 1


def trace(timeline: Timeline, program: str) -> dict[str, Any]:
    starts = [lane.stretches[0].start for lane in timeline.lanes if lane.stretches]
    origin = min([*starts, *(at for at, _ in (*timeline.milestones, *timeline.context))], default=0.0)

    def micros(moment: float) -> int:
        return round((moment - origin) * 1e6)

    def timed(stretch: Stretch, thread: int, name: str, category: str, **details: object) -> Event:
        start, end = micros(stretch.start), micros(stretch.end)
        return _event("X", name, thread, ts=start, dur=end - start, cat=category, args=details)

    events = [_event("M", "process_name", 0, args={"name": program})]
    threads = count(1)
    for lane in timeline.lanes:
        description = clean(lane.agent.description or "") if lane.agent else ""
        for row, calls in enumerate(_rows(lane)):
            thread = next(threads)
            events.append(_event("M", "thread_name", thread, args={"name": clean(lane.name)}))
            events.append(_event("M", "thread_sort_index", thread, args={"sort_index": thread}))
            if row == 0:
                for stretch in lane.work:
                    events.append(timed(stretch, thread, lane.name, "agent", description=description))
                events += (timed(wait, thread, "waiting for you", "wait") for wait in lane.waits)
            for call in calls:
                details = {"summary": clean(call.summary or ""), "failed": call.failed}
                events.append(timed(call, thread, tool_name(call.name), "tool", **details))
    for at, kind in timeline.milestones:
        events.append(_event("i", kind, 1, ts=micros(at), s="t"))
    for at, tokens in timeline.context:
        events.append(_event("C", "context", 1, ts=micros(at), args={"tokens": tokens}))
    return {"traceEvents": events, "displayTimeUnit": "ms"}


def _event(phase: str, name: str, thread: int, **fields: object) -> Event:
    return {"ph": phase, "name": clean(name), "pid": _PROCESS, "tid": thread, "ts": 0, **fields}


def _rows(lane: Lane) -> list[list[Call]]:
    """Slices of one thread must nest, so calls that overlap go on threads of their own."""
    rows: list[list[Call]] = [[]]
    for call in lane.calls:
        row = next((row for row in rows if not row or row[-1].end <= call.start), None)
        if row is None:
            rows.append(row := [])
        row.append(call)
    return rows
