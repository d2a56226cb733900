"""Writing the rollout of a made-up Codex thread, in the forms that 0.177.3 uses."""

import json
import time
import uuid
from datetime import UTC, datetime
from pathlib import Path


class CodexScribe:
    def __init__(self, home: Path, cwd: str, **meta: object) -> None:
        self.cwd = cwd
        self.session_id = str(uuid.UUID(f"{round(time.time() * 1000):012x}7{uuid.uuid4().hex[:19]}"))
        self.transcript = home / "sessions" / time.strftime("%Y/%m/%d") / f"rollout-{self.session_id}.jsonl"
        self.transcript.parent.mkdir(parents=True, exist_ok=True)
        self._ordinal = 0
        self.record("session_meta", id=self.session_id, cwd=cwd, **meta)

    def record(self, kind: str, **payload: object) -> None:
        line = {"timestamp": datetime.now(UTC).isoformat(), "ordinal": self._ordinal, "type": kind}
        self._ordinal += 1
        with self.transcript.open("a", encoding="ascii") as file:
            file.write(json.dumps(line | {"payload": payload}) + "\n")

    def prompt(self, text: str = "Go") -> None:
        self.record("event_msg", type="task_started", model_context_window=258_400)
        self.record("token_usage_record", model="gpt-5.5", usage={"total_tokens": 62_000})
        self._message("UserMessage", text)

    def call(self, script: str) -> str:
        call = f"call_{self._ordinal}"
        self.record("response_item", type="custom_tool_call", name="exec", call_id=call, input=script)
        return call

    def answer(self, call: str) -> None:
        self.record("response_item", type="custom_tool_call_output", call_id=call, output="ok")

    def say(self, text: str = "Done.") -> None:
        self._message("AgentMessage", text)
        self.record("event_msg", type="task_complete")

    def _message(self, kind: str, text: str) -> None:
        self.record("event_msg", type="item_completed", item={"type": kind, "content": [{"text": text}]})
