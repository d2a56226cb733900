"""Transcript records by hand, for the cases that a well-behaved Scribe never writes."""

import json
from datetime import UTC, datetime

from ccmux.model.screen import Screen
from ccmux.sources.claude.formats.transcript.parser import TranscriptParser
from ccmux.sources.claude.formats.transcript.tracker import Tracker
from tests.support.world import ROOT

FIXTURES = ROOT / "fixtures"
EPOCH = 1_790_000_000


def stamp(at):
    return datetime.fromtimestamp(EPOCH + at, UTC).isoformat()


def user(content, **fields):
    return {"type": "user", "message": {"content": content}, **fields}


def response(message_id, *blocks, tokens=1000, stop="tool_use", model="claude-opus-4-5", **fields):
    usage = {"input_tokens": tokens}
    message = {"id": message_id, "model": model, "content": blocks, "stop_reason": stop, "usage": usage}
    return {"type": "assistant", "message": message, **fields}


def text(words="Done."):
    return {"type": "text", "text": words}


def use(call, name="Bash", **given):
    return {"type": "tool_use", "id": call, "name": name, "input": given}


def agent(call, agent_type):
    return use(call, "Agent", subagent_type=agent_type)


def result(call, content="ok", **details):
    return user([{"type": "tool_result", "tool_use_id": call, "content": content}], toolUseResult=details)


def receipt(call, agent_id):
    return result(call, status="async_launched", agentId=agent_id)


def notice_text(*task_ids, call=None, status="completed", prose=""):
    ids = "".join(f"<task-id>{task_id}</task-id>\n" for task_id in task_ids)
    ids += f"<tool-use-id>{call}</tool-use-id>\n" if call else ""
    state = f"<status>{status}</status>\n" if status else ""
    return f"<task-notification>\n{ids}{state}{prose}</task-notification>"


def notice(*task_ids, **how):
    return {"type": "queue-operation", "operation": "enqueue", "content": notice_text(*task_ids, **how)}


def turn_end(pending=None):
    return {"type": "system", "subtype": "turn_duration"} | (
        {"pendingBackgroundAgentCount": pending} if pending else {}
    )


def at(seconds, record):
    return record | {"timestamp": stamp(seconds)}


def encode(*records):
    """A record with no time of its own gets its position."""
    lines = (json.dumps({"timestamp": stamp(index)} | record) for index, record in enumerate(records))
    return "".join(line + "\n" for line in lines).encode()


def track(*records):
    tracker = Tracker()
    tracker.apply(TranscriptParser().parse(encode(*records)))
    return tracker


def agents_of(tracker):
    return sorted(launch.type for launch in tracker.work.running.values())


def tools_of(tracker):
    return sorted(call.name for call in tracker.work.calls.values())


def unpack(recording, directory):
    """Write the files of a recording as they were at its end; return its events."""
    lines = (FIXTURES / "recordings" / recording / "events.jsonl").read_text(encoding="utf-8").split("\n")
    events = [json.loads(line) for line in lines if line]
    for event in events:
        if event["event"] in ("write", "append"):
            path = directory / event["path"]
            path.parent.mkdir(parents=True, exist_ok=True)
            with path.open("a" if event["event"] == "append" else "w", encoding="utf-8") as file:
                file.write(
                    event.get("text") or "".join(json.dumps(one) + "\n" for one in event.get("records", []))
                )
    return events


def screen(name, **more):
    numbers, *rows = (FIXTURES / f"screens/{name}.txt").read_text().splitlines()
    column, row, width = map(int, numbers.split())
    return Screen(rows=tuple(rows), width=width, cursor=(column, row), **more)
