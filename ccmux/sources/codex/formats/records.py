"""The shapes of a rollout's lines. Only the fields named here are ever decoded."""

from collections.abc import Iterable, Iterator

from msgspec import UNSET, Raw, Struct, UnsetType
from msgspec.json import Decoder

from ccmux.model.limits import Reading
from ccmux.model.messages import Message
from ccmux.sources.common.decoding import decode, seconds

ROLLBACK = "thread_rolled_back"  # 0.142.2 rewinds within a rollout, by `num_turns` prompts
_ABSENT = Raw(b"null")


class Usage(Struct):
    total_tokens: int | None = None


class Detail(Struct):
    """The small objects nested in a payload: `error`, `info`, `goal` and the like."""

    message: str | None = None
    last_token_usage: Usage | None = None
    model_context_window: int | None = None
    objective: str | None = None
    status: str | None = None
    turn_trigger: str | None = None
    cwd: str | None = None


class Part(Struct):
    text: str | None = None


class Item(Struct):
    type: str | None = None
    process_id: str | int | None = None
    content: Raw = _ABSENT
    text: Raw = _ABSENT


class _Window(Struct):
    used_percent: float | None = None
    window_minutes: int | None = None
    resets_at: float | None = None


class _RateLimits(Struct):
    limit_id: str | None = None
    primary: _Window | None = None  # on some plans this is the week
    secondary: _Window | None = None


class Payload(Struct):
    type: str | None = None
    cwd: str | None = None
    model: str | None = None
    model_context_window: int | None = None
    usage: Usage | None = None
    info: Detail | None = None
    error: Detail | None = None
    goal: Detail | None = None
    rate_limits: _RateLimits | None = None
    turn_attribution: Detail | None = None
    thread_settings: Detail | None = None
    item: Item | None = None
    process_id: str | int | None = None
    name: str | None = None
    namespace: str | None = None
    call_id: str | None = None
    arguments: Raw = _ABSENT
    input: Raw = _ABSENT
    output: Raw = _ABSENT
    message: Raw = _ABSENT
    num_turns: int = 0
    last_agent_message: str | UnsetType | None = UNSET


class Record(Struct):
    type: str
    payload: Payload
    timestamp: str | None = None
    ordinal: int | None = None

    @property
    def at(self) -> float | None:
        return seconds(self.timestamp)


class Name(Struct):
    """A line of session_index.jsonl."""

    id: str
    thread_name: str


class Owner(Struct):
    """daemon.pid has `pid`, and each line of history.jsonl has `session_id`."""

    pid: int | None = None
    session_id: str | None = None


NAME, OWNER, TEXT = Decoder(Name), Decoder(Owner), Decoder(str)
_RECORD, _PARTS = Decoder(Record), Decoder(list[Part])


def records(lines: bytes) -> Iterator[Record | None]:
    """None stands for a line that is no record."""
    return (decode(_RECORD, line) for line in lines.split(b"\n") if line.strip())


def message_in(record: Record) -> Message | None:
    payload, item = record.payload, record.payload.item
    if record.type != "event_msg":  # other records repeat the message, among Codex's own prompts
        return None
    if item and item.type in ("UserMessage", "AgentMessage"):
        text = "\n".join(part.text for part in decode(_PARTS, item.content) or () if part.text)
        is_prompt = item.type == "UserMessage"
    elif payload.type in ("user_message", "agent_message"):  # as in 0.142.2
        text, is_prompt = decode(TEXT, payload.message) or "", payload.type == "user_message"
    else:
        return None
    text = _in_plain_words(text.strip()) if is_prompt else text.strip()
    return Message(record.at, text, is_prompt) if text else None


class _Reply(Struct):
    question: str = ""
    answer: str = ""


_REPLIES = Decoder(list[_Reply])
_REPLY_TAG = "send_user_message_question_reply"


def _in_plain_words(prompt: str) -> str:
    """The answer to a question that waited above the box is recorded as a prompt, in markup."""
    inner = prompt.removeprefix(f"<{_REPLY_TAG}>").removesuffix(f"</{_REPLY_TAG}>")
    replies = decode(_REPLIES, inner.encode()) if inner != prompt else None
    return "\n".join(f"Re: {reply.question}\n{reply.answer}" for reply in replies) if replies else prompt


def readings_in(record: Record) -> Iterator[Reading]:
    limits = record.payload.rate_limits
    for window in filter(None, (limits.primary, limits.secondary) if limits else ()):
        if (
            limits
            and window.used_percent is not None
            and window.window_minutes
            and window.resets_at
            and record.at
        ):
            family = "" if limits.limit_id in (None, "codex") else str(limits.limit_id)[:40]
            yield Reading(window.window_minutes, window.used_percent, window.resets_at, record.at, family)


def goal_in(record: Record) -> str | None:
    """One that is being pursued. `/goal` leaves no prompt but this."""
    goal = record.payload.goal
    return goal.objective if goal and goal.status == "active" else None


def without_rolled_back(latest_first: Iterable[Record]) -> Iterator[Record]:
    to_drop = 0
    for record in latest_first:
        if record.payload.type == ROLLBACK:
            to_drop += record.payload.num_turns
        elif to_drop <= 0:
            yield record
        elif (message := message_in(record)) and message.is_prompt:
            to_drop -= 1
