"""Writing the files of a made-up session, in the forms that Claude Code 2.1.358 uses.

The demo, the tests and the benchmarks share it. It needs only the standard library.
"""

import json
import time
import uuid
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from ccmux.sources.claude.formats.paths import folder_of

Json = dict[str, Any]
VERSION = "2.1.358"


class Scribe:
    """`agent` arguments are the ids that `launch` returns; None is the main agent."""

    def __init__(
        self, config: Path, cwd: str, pid: int | None = None, *, model: str = "claude-opus-4-5"
    ) -> None:
        self.config = config
        self.cwd = cwd
        self.pid = pid
        self.model = model
        self.tokens = 20_000
        self.branch: str | None = None
        self.session_id = str(uuid.uuid4())
        self.clock: float | None = None  # the time to write, in place of the present
        self.details: Json = {"startedAt": round(time.time() * 1000)}  # of the session file
        self._launches: dict[str, Json] = {}

    @property
    def transcript(self) -> Path:
        return self.config / "projects" / folder_of(self.cwd) / f"{self.session_id}.jsonl"

    @property
    def session_file(self) -> Path:
        return self.config / "sessions" / f"{self.pid}.json"

    @property
    def agents(self) -> list[str]:
        """Those that run."""
        return list(self._launches)

    def agent_file(self, agent: str, ending: str = "jsonl") -> Path:
        return self.transcript.with_suffix("") / "subagents" / f"agent-{agent}.{ending}"

    def status(self, status: str | None, waiting_for: str | None = None, **details: object) -> None:
        self.details |= details
        fields = {"pid": self.pid, "sessionId": self.session_id, "cwd": self.cwd, "kind": "interactive"}
        if status:
            fields |= {"version": VERSION, "status": status, "waitingFor": waiting_for}
            fields["statusUpdatedAt"] = round((self.clock or time.time()) * 1000)
        _write(self.session_file, fields | self.details)

    def record(self, kind: str, agent: str | None = None, **fields: object) -> None:
        moment = datetime.fromtimestamp(self.clock or time.time(), UTC)
        stamp = moment.isoformat(timespec="milliseconds").replace("+00:00", "Z")
        common = {"timestamp": stamp, "sessionId": self.session_id, "cwd": self.cwd, "version": VERSION}
        branch = {"gitBranch": self.branch} if self.branch else {}
        line = {"type": kind, "isSidechain": agent is not None, **common, **branch, **fields}
        path = self.agent_file(agent) if agent else self.transcript
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("a", encoding="ascii") as file:
            file.write(json.dumps(line, separators=(",", ":")) + "\n")

    def prompt(self, text: str = "Go", agent: str | None = None) -> None:
        self.record("user", agent, message={"role": "user", "content": text})

    def respond(self, *blocks: Json, agent: str | None = None, stop: str | None = "tool_use") -> None:
        usage = {"input_tokens": 0, "cache_read_input_tokens": 24_000 if agent else self.tokens}
        message = {"id": _new_id("msg_"), "model": self.model, "content": blocks, "stop_reason": stop}
        self.record("assistant", agent, message=message | {"usage": usage})

    def say(self, text: str = "Done.", agent: str | None = None) -> None:
        self.respond({"type": "text", "text": text}, agent=agent, stop="end_turn")

    def fail(self) -> None:
        message = {"model": "<synthetic>", "content": [{"type": "text", "text": "API Error: 529"}]}
        self.record("assistant", message=message, isApiErrorMessage=True)

    def call(self, name: str, agent: str | None = None, **given: object) -> str:
        call = _new_id("toolu_")
        self.respond({"type": "tool_use", "id": call, "name": name, "input": given}, agent=agent)
        return call

    def answer(self, call: str, agent: str | None = None, text: str = "ok", **details: object) -> None:
        content = [{"type": "tool_result", "tool_use_id": call, "content": text}]
        self.record("user", agent, message={"role": "user", "content": content}, toolUseResult=details)

    def launch(self, agent_type: str, description: str = "Work", parent: str | None = None) -> str:
        agent = _new_id("a")
        given = {"subagent_type": agent_type, "description": description, "prompt": description}
        call = self.call("Agent", parent, **given)
        meta = {"agentType": agent_type, "description": description, "toolUseId": call}
        self._launches[agent] = meta | {"parentAgentId": parent, "requestShape": "background"}
        _write(self.agent_file(agent, "meta.json"), self._launches[agent])
        self.prompt(description, agent)
        self.answer(call, parent, status="async_launched", isAsync=True, agentId=agent)
        return agent

    def finish(self, agent: str) -> None:
        meta = self._launches.pop(agent)
        self.say(agent=agent)
        _write(self.agent_file(agent, "meta.json"), meta | {"finished": True})
        self.notify(agent, meta["toolUseId"])

    def notify(self, task: str, call: str, status: str = "completed") -> None:
        fields = f"<task-id>{task}</task-id>\n<tool-use-id>{call}</tool-use-id>\n<status>{status}</status>"
        text = f"<task-notification>\n{fields}\n</task-notification>"
        self.record("queue-operation", operation="enqueue", content=text)

    def tasks(self, done: int, total: int) -> None:
        for number in range(1, total + 1):
            status = "completed" if number <= done else "in_progress" if number == done + 1 else "pending"
            task = {"subject": f"Step {number}", "status": status}
            _write(self.config / "tasks" / self.session_id / f"{number}.json", task)

    def clear(self) -> None:
        self.session_id = str(uuid.uuid4())
        self.prompt("<command-name>/clear</command-name>")


def _new_id(prefix: str) -> str:
    return prefix + uuid.uuid4().hex[:16]


def _write(path: Path, value: Json) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(value), encoding="ascii")
