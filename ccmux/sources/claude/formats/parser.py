"""Whole lines of a transcript in, events out."""

import re
from collections.abc import Callable, Iterator

from msgspec.json import Decoder

from ccmux.sources.claude.formats import calls
from ccmux.sources.claude.formats import events as ev
from ccmux.sources.claude.formats.decoding import decode, seconds
from ccmux.sources.claude.formats.records import Block, Content, Record, Typed, Usage

_RECORD = Decoder(Record)
_TYPED = Decoder(Typed)
_TEXT = Decoder(str)
_CONTENT: Decoder[Content] = Decoder(Content)
_COMMAND = re.compile(r"\s*(?:<command-message>[^<]*</command-message>\s*)?<command-name>/?([^<]{0,200})<")
_COMMAND_OUTPUT = ("<local-command-stdout>", "<local-command-stderr>", "<bash-stdout>", "<bash-stderr>")
_FINAL_STOPS = frozenset({"end_turn", "stop_sequence", "refusal"})

Events = Iterator[ev.Event]


class TranscriptParser:
    """`sidechain` is for a subagent's own file; elsewhere a subagent's records are left out."""

    def __init__(self, *, sidechain: bool = False) -> None:
        self.records = 0
        self.foreign = 0  # of an unknown type, and with no session id
        self.skipped = 0  # lines that are no record, or a known record in an unknown shape
        self.misshapen = 0  # the latter alone: a sign that the format has moved
        self._sidechain = sidechain
        self._at: float | None = None
        self._place: tuple[object, ...] = ()

    def parse(self, lines: bytes) -> list[ev.Event]:
        events: list[ev.Event] = []
        view, start = memoryview(lines), 0
        while start < len(lines):
            end = lines.find(b"\n", start)
            end = len(lines) if end < 0 else end
            if (record := decode(_RECORD, view[start:end])) is not None:
                self._read(record, events)
            elif not _is_blank(view[start:end]):
                self._reject(view[start:end])
            start = end + 1
        return events

    def _reject(self, line: memoryview) -> None:
        typed = decode(_TYPED, line)
        if typed is None:
            self.skipped += 1
        elif typed.type in _READERS:
            self.skipped += 1
            self.misshapen += 1

    def _read(self, record: Record, events: list[ev.Event]) -> None:
        if record.type in _READERS or record.type in _UNREAD or record.session_id:
            self.records += 1
        else:
            self.foreign += 1
        if record.is_sidechain and not self._sidechain:
            return
        if reader := _READERS.get(record.type):
            self._at = at = seconds(record.timestamp) or self._at
            place = (record.session_id, record.cwd, record.version)
            is_first_id = record.session_id and not self._place
            if place != self._place and (record.cwd or is_first_id):
                self._place = place
                team, name = record.team_name, record.agent_name
                events.append(ev.Located(at, *place, (team, name) if team and name else None))
            events += reader(at, record)


def _is_blank(line: memoryview) -> bool:
    """A crash can leave NULs where a line was to be."""
    return not str(line, "utf-8-sig", "replace").strip(" \t\r\0")


def _text(content: Content) -> str:
    if isinstance(content, list):
        texts = (b if isinstance(b, str) else decode(_TEXT, b.text) for b in content if _is_text(b))
        return "\n".join(text for text in texts if text)
    return content or ""


def _is_text(block: Block | str) -> bool:
    return isinstance(block, str) or block.type == "text"


def _blocks(content: Content, kind: str) -> list[Block]:
    if not isinstance(content, list):
        return []
    return [block for block in content if not isinstance(block, str) and block.type == kind]


def _context_tokens(usage: Usage | None) -> int | None:
    if usage is None:
        return None
    # The outer figures add up every iteration, so they count the context more than once.
    if usage.iterations:
        usage = next((one for one in reversed(usage.iterations) if one.type == "message"), usage)
    cached = (usage.cache_read_input_tokens or 0) + (usage.cache_creation_input_tokens or 0)
    total = (usage.input_tokens or 0) + cached
    return total if 0 < total < 2**53 else None


def _assistant(at: float | None, record: Record) -> Events:
    if record.is_api_error_message:
        yield ev.RequestFailed(at)
        return
    if (message := record.message) is None:
        return
    uses = _blocks(message.content, "tool_use")
    synthetic = message.model == "<synthetic>"
    if not uses and (synthetic or message.stop_reason in _FINAL_STOPS):
        ending = ev.Ending.FINAL
    elif not uses and message.stop_reason is None and _blocks(message.content, "text"):
        ending = ev.Ending.UNSURE
    else:
        ending = ev.Ending.CONTINUES
    tokens = None if synthetic else _context_tokens(message.usage)
    yield ev.Responded(at, message.id, ending, tokens, calls.brief(message.model), record.requested_model)
    for use in uses:
        if use.id and use.name:
            yield from calls.read_call(at, use.id, use.name, use.input)


def _user(at: float | None, record: Record) -> Events:
    if record.message is None or record.is_compact_summary:
        return
    results = _blocks(record.message.content, "tool_result")
    for result in results:
        if result.tool_use_id:
            # A record has one `toolUseResult`, so it describes a result only when that stands alone.
            details = record.tool_use_result if len(results) == 1 else None
            yield from calls.read_result(at, result.tool_use_id, bool(result.is_error), details)
    if results and results == record.message.content:
        return
    text = _text(record.message.content)
    if text.startswith("[Request interrupted by user"):
        yield ev.Interrupted(at)
    elif calls.is_notice(text) or (record.is_meta and "\n<task-notification>\n" in text):
        yield from calls.read_notices(at, text, ev.Carrier.DELIVERED)
        yield ev.Prompted(at, 0, by_user=False)
    elif results:
        return
    elif local := _local_command(at, text):
        yield local
    elif not text.startswith(("<local-command-caveat>", "Caveat: ")):
        yield ev.Prompted(at, calls.digest(text), by_user=not record.is_meta)


def _local_command(at: float | None, text: str) -> ev.Event | None:
    if command := _COMMAND.match(text):
        return ev.CommandRun(at, command[1])
    return ev.CommandFinished(at) if text.startswith(_COMMAND_OUTPUT) else None


def _system(at: float | None, record: Record) -> Events:
    if record.subtype == "turn_duration":
        yield ev.TurnEnded(at, record.pending_background_agent_count)
    elif record.subtype == "compact_boundary":
        tokens = record.compact_metadata.post_tokens if record.compact_metadata else None
        yield ev.Compacted(at, tokens if tokens and 0 < tokens < 2**53 else None)
    elif record.subtype == "local_command" and (
        local := _local_command(at, decode(_TEXT, record.content) or "")
    ):
        yield local


def _queue_operation(at: float | None, record: Record) -> Events:
    if record.operation == "enqueue" and calls.is_notice(text := _text(decode(_CONTENT, record.content))):
        yield from calls.read_notices(at, text, ev.Carrier.QUEUED)


def _attachment(at: float | None, record: Record) -> Events:
    if record.attachment and record.attachment.type == "queued_command":
        text = _text(decode(_CONTENT, record.attachment.prompt))
        if calls.is_notice(text):
            yield from calls.read_notices(at, text, ev.Carrier.DELIVERED)


def _call_started(at: float | None, record: Record) -> Events:
    if record.tool_use_id and record.name:
        yield from calls.read_call(at, record.tool_use_id, record.name, record.input, early=True)


def _declined_call(at: float | None, record: Record) -> Events:
    if record.call and record.call.id:
        yield ev.CallAnswered(at, record.call.id, failed=True)


def _api_request(at: float | None, record: Record) -> Events:
    source = record.query_source or ""
    if source.startswith("agent:" if record.is_sidechain else ("repl_main_thread", "sdk")):
        yield ev.RequestSent(at)


def _progress(at: float | None, record: Record) -> Events:
    if record.data and record.data.agent_id and record.parent_tool_use_id:
        yield ev.AgentIdentified(at, record.parent_tool_use_id, record.data.agent_id)


def _title(at: float | None, record: Record) -> Events:
    if name := calls.brief(record.custom_title, record.ai_title):
        yield ev.Named(at, name, by_user=bool(record.custom_title))


def _relocated(at: float | None, record: Record) -> Events:
    if record.relocated_cwd:
        yield ev.Relocated(at, record.relocated_cwd)


def _cost_state(at: float | None, _: Record) -> Events:
    """Seen from 2.1.250 on, and only as a process leaves. There, /exit writes nothing else."""
    yield ev.Left(at)


_READERS: dict[str, Callable[[float | None, Record], Events]] = {
    "assistant": _assistant,
    "user": _user,
    "system": _system,
    "queue-operation": _queue_operation,
    "attachment": _attachment,
    "call-started": _call_started,
    "declined-call": _declined_call,
    "api-request": _api_request,
    "progress": _progress,
    "ai-title": _title,
    "custom-title": _title,
    "relocated": _relocated,
    "cost-state": _cost_state,
}
# These say nothing that ccmux shows, but a file that holds only them is still a transcript.
_UNREAD = frozenset({"summary", "file-history-snapshot", "last-prompt", "mode", "permission-mode"})
