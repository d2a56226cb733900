"""The rows of its store. Only the fields named here are ever decoded."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from msgspec import Struct, field
from msgspec.json import Decoder

from ccmux.model.messages import EXCERPT
from ccmux.model.session import Agent, Context, Tool
from ccmux.sources.common.decoding import seconds

TASK, QUESTION = "task", "question"
_SUMMARIES = ("command", "filePath", "pattern", "url", "query", "name", "description")
_UNNAMED = ("New session - ", "Child session - ")


class SessionRow(NamedTuple):
    id: str
    parent: str | None
    directory: str
    title: str
    cost: float
    created: int
    updated: int

    @property
    def name(self) -> str | None:
        return None if self.title.startswith(_UNNAMED) else self.title[:EXCERPT]


class _Times(Struct):
    created: float | None = None
    completed: float | None = None
    start: float | None = None
    end: float | None = None


class _ErrorData(Struct):
    message: str | None = None


class _Error(Struct):
    name: str = ""
    data: _ErrorData = field(default_factory=_ErrorData)


class _Tokens(Struct):
    total: int | None = None
    output: int = 0


class MessageRow(Struct):
    """A prompt, or one response."""

    role: str
    time: _Times
    id: str = ""
    agent: str | None = None
    finish: str | None = None
    error: _Error | None = None
    tokens: _Tokens | None = None
    provider: str | None = field(name="providerID", default=None)
    model: str | None = field(name="modelID", default=None)
    mode: str | None = None

    @property
    def is_prompt(self) -> bool:
        return self.role == "user"

    @property
    def is_summary(self) -> bool:
        return self.mode == "compaction"

    @property
    def was_interrupted(self) -> bool:
        return self.error is not None and self.error.name == "MessageAbortedError"

    @property
    def created(self) -> float | None:
        return seconds(self.time.created)

    @property
    def completed(self) -> float | None:
        return seconds(self.time.completed)

    @property
    def used_tokens(self) -> int | None:
        return self.tokens.total if self.tokens and self.tokens.output > 0 else None


class _Metadata(Struct):
    session: str | None = field(name="sessionId", default=None)


class CallState(Struct):
    status: str = ""
    input: dict[str, Any] = {}
    metadata: _Metadata | None = None
    error: str | None = None
    time: _Times = field(default_factory=_Times)


class Part(Struct):
    type: str
    text: str = ""
    synthetic: bool = False
    tool: str = ""
    call: str = field(name="callID", default="")
    state: CallState = field(default_factory=CallState)

    @property
    def is_running(self) -> bool:
        return self.type == "tool" and self.state.status == "running"

    @property
    def started(self) -> float | None:
        return seconds(self.state.time.start)

    @property
    def child(self) -> str | None:
        """The session of the subagent that it has launched."""
        return self.state.metadata.session if self.tool == TASK and self.state.metadata else None

    def given(self, *names: str) -> str | None:
        """The first of those arguments that is a text."""
        values = (self.state.input.get(name) for name in names)
        return next((value[:EXCERPT] for value in values if isinstance(value, str) and value), None)

    def as_agent(self, child: str, parent: str | None, context: Context | None = None) -> Agent:
        kind = self.given("subagent_type") or "general"
        return Agent(child, kind, self.given("description"), parent, self.started, context)

    def as_tool(self, agent: str | None) -> Tool:
        return Tool(self.tool[:EXCERPT], agent, self.given(*_SUMMARIES), self.started)


def text_of(parts: Iterable[Part]) -> str:
    """Without what OpenCode has added, such as the content of a file that was named."""
    return "\n".join(part.text for part in parts if part.type == "text" and not part.synthetic).strip()


MESSAGE, PART = Decoder(MessageRow), Decoder(Part)
