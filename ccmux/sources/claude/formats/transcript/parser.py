"""Whole lines of a transcript in, events out.

What runs for every record tests `type(value) is`, since an `isinstance` that fails is slow for a Struct.
"""

import re
from collections.abc import Callable, Iterable

from msgspec.json import Decoder

from ccmux.sources.claude.formats.transcript import calls
from ccmux.sources.claude.formats.transcript import events as ev
from ccmux.sources.claude.formats.transcript.chain import Chain
from ccmux.sources.claude.formats.transcript.records import Block, Content, Message, Record, Typed, Usage
from ccmux.sources.common.decoding import UNDECODABLE, decode, decode_exactly, seconds

_RECORD = Decoder(Record)
_TYPED = Decoder(Typed)
_TEXT = Decoder(str)
_CONTENT: Decoder[Content] = Decoder(Content)
_COMMAND = re.compile(r"\s*(?:<command-message>[^<]*</command-message>\s*)?<command-name>/?([^<]{0,200})<")
_COMMAND_OUTPUT = ("<local-command-stdout>", "<local-command-stderr>", "<bash-stdout>", "<bash-stderr>")
_ADDED = re.compile(r"\s*<(system-reminder|ide_\w+|bash-input)>")
_PASTE_TAG = re.compile(r"</?pasted_content[^>]{0,200}>\n?")
_CALL_BLOCKS = ("tool_use", "server_tool_use", "mcp_tool_use")
_CONTINUES = ev.Ending.CONTINUES
_MOST_OPEN_CALLS = 1024
_FINAL_STOPS = frozenset({"end_turn", "stop_sequence", "refusal"})

Events = Iterable[ev.Event]


class TranscriptParser:
    """`sidechain` is for a subagent's own file; elsewhere a subagent's records are left out."""

    def __init__(self, *, sidechain: bool = False) -> None:
        self.records = 0
        self.unknown_records = 0  # of an unknown type, and with no session id
        self.skipped = 0  # lines that are not records
        self.malformed_records = 0  # with a field in an unknown shape: the format may have changed
        self.last_timestamp: str | float | None = None  # of any record, also one that gives no event
        self._sidechain = sidechain
        self._at: float | None = None
        self._place: tuple[object, ...] = ()
        self._chain = Chain()
        self._tools: dict[str, str] = {}  # of the calls that have no result yet, by id

    def parse(self, lines: bytes) -> list[ev.Event]:
        events: list[ev.Event] = []
        view, start = memoryview(lines), 0
        while start < len(lines):
            end = lines.find(b"\n", start)
            end = len(lines) if end < 0 else end
            try:
                record = _RECORD.decode(view[start:end])
            except UNDECODABLE:
                self._salvage(view[start:end], events)
            else:
                self._read(record, events)
            start = end + 1
        return events

    def _salvage(self, line: memoryview, events: list[ev.Event]) -> None:
        if (record := decode_exactly(_RECORD, line)) is not None:
            self._read(record, events)
        elif (typed := decode_exactly(_TYPED, line)) is None:
            self.skipped += not _is_blank(line)
        elif typed.type in _READERS:
            self.malformed_records += 1
            if (record := decode(_RECORD, line)) is None:
                self.skipped += 1
            else:
                self._read(record, events)

    def _read(self, record: Record, events: list[ev.Event]) -> None:
        reader = _READERS.get(record.type)
        if reader or record.type in _UNREAD or record.session_id:
            self.records += 1
        else:
            self.unknown_records += 1
        self.last_timestamp = record.timestamp or self.last_timestamp
        if reader is None or (record.is_sidechain and not self._sidechain):
            return
        self._at = at = seconds(record.timestamp) or self._at
        place = (record.session_id, record.cwd, record.version, record.git_branch)
        if place != self._place and (record.cwd or (record.session_id and not self._place)):
            self._place = place
            team, name = record.team_name, record.agent_name
            teammate = (team, name) if team and name else None
            events.append(ev.Located(at, *place[:3], teammate, calls.brief(record.git_branch)))
        if record.uuid and self._chain.is_broken_by(record, at):
            events.append(ev.Rewound(at))
        if reader is _user and record.message and (results := record.message.results):
            self._read_results(at, record, results, events)
            if results == record.message.content:
                return
        for event in reader(at, record):
            if type(event) is ev.ToolCalled:
                self._note_call(event.call_id, event.name)
            elif type(event) is ev.AgentCalled:
                self._note_call(event.call_id, "Agent")
            events.append(event)

    def _note_call(self, call_id: str, tool: str) -> None:
        self._tools[call_id] = tool
        if len(self._tools) > _MOST_OPEN_CALLS:
            del self._tools[next(iter(self._tools))]

    def _read_results(
        self, at: float | None, record: Record, results: list[Block], events: list[ev.Event]
    ) -> None:
        # A record has one `toolUseResult`, so it describes a result only when that stands alone.
        is_alone = len(results) == 1
        for result in results:
            if call_id := result.tool_use_id:
                if is_alone and (decision := calls.read_decision(record, result)):
                    events.append(ev.UserDecided(at, call_id, decision))
                if (tool := self._tools.pop(call_id, None)) in calls.PLAIN_TOOLS:
                    events.append(ev.CallAnswered(at, call_id, bool(result.is_error)))
                else:
                    details = record.tool_use_result if is_alone else None
                    events += calls.read_result(at, result, details, tool)


def _is_blank(line: memoryview) -> bool:
    """A crash can leave NULs where a line was to be."""
    return not str(line, "utf-8-sig", "replace").strip(" \t\r\0")


def _text(content: Content) -> str:
    if not isinstance(content, list):
        return content or ""
    texts = []
    for block in content:
        if isinstance(block, str):
            texts.append(block)
        elif block.type == "text":
            texts.append(decode(_TEXT, block.text) or "")
    return "\n".join(filter(None, texts)) if texts else ""


def _context_tokens(usage: Usage | None) -> int | None:
    if usage is None:
        return None
    # The outer figures add up every iteration, so they count the context more than once.
    if usage.iterations:
        usage = next((step for step in reversed(usage.iterations) if step.type == "message"), usage)
    cached = (usage.cache_read_input_tokens or 0) + (usage.cache_creation_input_tokens or 0)
    total = (usage.input_tokens or 0) + cached
    return total if 0 < total < 2**53 else None


def _assistant(at: float | None, record: Record) -> Events:
    if record.is_api_error_message:
        return [_failure(at, record)]
    if (message := record.message) is None:
        return []
    content = message.content
    events: list[ev.Event] = []
    has_text = has_own_call = ends_in_call = False
    has_bare_text = isinstance(content, str)
    for block in content if isinstance(content, list) else ():
        if isinstance(block, str):
            has_bare_text = True
            continue
        ends_in_call = block.type in _CALL_BLOCKS
        if ends_in_call and block.id and block.name:
            events += calls.read_call(at, block.id, block.name, block.input)
        elif block.tool_use_id:  # the result of a call that the server ran is part of the response
            events.append(ev.CallAnswered(at, block.tool_use_id, bool(block.is_error)))
            ends_in_call = True
        has_text = has_text or block.type == "text"
        has_own_call = has_own_call or block.type == "tool_use"
    ending = _CONTINUES if has_own_call or ends_in_call else _ending(message, has_text)
    is_real = message.model != "<synthetic>"
    tokens = _context_tokens(message.usage) if is_real else None
    response = ev.Responded(
        at, message.id, ending, tokens, calls.brief(message.model), record.requested_model
    )
    if is_real and (has_text or has_bare_text) and (text := _text(content).strip()):
        return [response, ev.MessageWritten(at, text, is_prompt=False), *events]
    return [response, *events]


def _ending(message: Message, has_text: bool) -> ev.Ending:
    if message.model == "<synthetic>" or message.stop_reason in _FINAL_STOPS:
        return ev.Ending.FINAL
    return ev.Ending.UNSURE if message.stop_reason is None and has_text else _CONTINUES


def _failure(at: float | None, record: Record) -> ev.RequestFailed:
    message = calls.brief(_text(record.message.content) if record.message else None, record.api_error)
    resets = record.quota_limits.resets_at if record.quota_limits else None
    is_at_limit = record.api_error == "usage_limit_reached"
    return ev.RequestFailed(at, message, is_at_limit, seconds(resets * 1000) if resets else None)


def _user(at: float | None, record: Record) -> Events:
    if record.message is None or record.is_compact_summary:
        return
    text = _text(record.message.content)
    is_typed = record.origin is not None and record.origin.kind == "human"  # so any marker in it is quoted
    has_notice = calls.is_notice(text) or (record.is_meta and "\n<task-notification>\n" in text)
    if text.startswith("[Request interrupted by user"):
        yield ev.Interrupted(at)
    elif has_notice and not is_typed:
        yield from calls.read_notices(at, text, ev.Carrier.DELIVERED)
        yield ev.Prompted(at, None, ev.Origin.REPEATER if calls.is_monitor_event(text) else ev.Origin.OTHER)
    elif record.message.results:
        return
    elif record.prompt_source != "system" and (local := _local_command(at, text)):
        yield local
    elif not is_typed and (teammates := list(calls.read_teammate_messages(at, text))):
        yield from teammates
        yield ev.Prompted(at, calls.digest(text), ev.Origin.OTHER)
    elif not text.startswith(("<local-command-caveat>", "Caveat: ")):
        is_users = not record.is_meta and record.prompt_source != "system"
        yield ev.Prompted(at, calls.digest(text), ev.Origin.USER if is_users else ev.Origin.OTHER)
        if is_users:
            yield from _typed_prompt(at, text)


def _typed_prompt(at: float | None, text: str) -> Events:
    """A prompt, without what Claude Code or an editor has put around it."""
    while added := _ADDED.match(text):
        text = text.partition(f"</{added[1]}>")[2]
    if typed := _PASTE_TAG.sub("", text).strip():
        yield ev.MessageWritten(at, typed, is_prompt=True)


def _local_command(at: float | None, text: str) -> ev.Event | None:
    if command := _COMMAND.match(text):
        return ev.CommandRun(at, command[1])
    return ev.CommandFinished(at) if text.startswith(_COMMAND_OUTPUT) else None


def _system(at: float | None, record: Record) -> Events:
    if record.subtype == "turn_duration":
        yield ev.TurnEnded(at, record.pending_background_agent_count)
    elif record.subtype == "compact_boundary":
        detail = record.compact_metadata
        # `/rewind` can summarise a part, and its figure is then far below that of `/context`.
        tokens = detail.post_tokens if detail and detail.messages_summarized is None else None
        yield ev.Compacted(at, tokens if tokens and 0 < tokens < 2**53 else None)
    elif record.subtype == "local_command":
        if local := _local_command(at, decode(_TEXT, record.content) or ""):
            yield local
    elif record.subtype == "agents_killed":
        yield ev.AgentsStopped(at)
    elif record.subtype == "scheduled_task_fire":
        yield ev.ScheduleFired(at, record.task_id, calls.brief(record.cron))
    elif record.subtype == "api_error" and record.retry_attempt:
        yield ev.Retrying(at, record.retry_attempt)
    elif record.subtype == "informational":
        text = decode(_TEXT, record.content) or ""
        if "continue automatically" in text or text.startswith("Automatic continue"):
            yield ev.ContinuingSet(at, "continue automatically" in text)


def _queue_operation(at: float | None, record: Record) -> Events:
    text = _text(decode(_CONTENT, record.content))
    if record.operation != "enqueue":
        put_back = _PASTE_TAG.sub("", text).strip() if record.operation == "popAll" else None
        yield ev.Unqueued(at, calls.digest(text) if text else None, record.operation == "dequeue", put_back)
    elif calls.is_notice(text):
        yield from calls.read_notices(at, text, ev.Carrier.QUEUED)
        starts_turn = not calls.reports_only_stops(text)
        yield ev.Queued(at, calls.digest(text), is_notice=True, starts_turn=starts_turn)
    else:
        yield ev.Queued(at, calls.digest(text), is_notice=False, starts_turn=True)


def _attachment(at: float | None, record: Record) -> Events:
    attachment = record.attachment
    if attachment and attachment.type == "queued_command":
        text = _text(decode(_CONTENT, attachment.prompt))
        if calls.is_notice(text):
            yield from calls.read_notices(at, text, ev.Carrier.DELIVERED)
        elif teammates := list(calls.read_teammate_messages(at, text)):
            yield from teammates
        elif attachment.command_mode in (None, "prompt") and not attachment.is_meta:
            yield ev.Steered(at)
            yield from _typed_prompt(None, text)  # its time is when it was queued, not when the model got it


def _call_started(at: float | None, record: Record) -> Events:
    if record.tool_use_id and record.name:
        yield from calls.read_call(at, record.tool_use_id, record.name, record.input, early=True)


def _declined_call(at: float | None, record: Record) -> Events:
    if record.call and record.call.id:
        yield ev.CallAnswered(at, record.call.id, failed=True)


def _api_request(at: float | None, record: Record) -> Events:
    source = record.query_source or ""
    if source.startswith("agent:" if record.is_sidechain else ("repl_main_thread", "sdk")):
        # `tail` has the messages that are new since the last request.
        tail = bytes(memoryview(record.tail)[:4])
        yield ev.RequestSent(at, is_retry=None if tail == b"null" else tail == b"[]")


def _progress(at: float | None, record: Record) -> Events:
    if record.data and record.data.agent_id and record.parent_tool_use_id:
        yield ev.AgentIdentified(at, record.parent_tool_use_id, record.data.agent_id)


def _title(at: float | None, record: Record) -> Events:
    if name := calls.brief(record.custom_title, record.ai_title):
        yield ev.Named(at, name, by_user=bool(record.custom_title))


def _relocated(at: float | None, record: Record) -> Events:
    if record.relocated_cwd:
        yield ev.Relocated(at, record.relocated_cwd)


def _pull_request(at: float | None, record: Record) -> Events:
    if url := calls.brief(record.pr_url):
        yield ev.PullRequestOpened(at, url)


def _cost_state(at: float | None, _: Record) -> Events:
    """Since 2.1.250 it is written when a process leaves a session. /exit writes nothing else."""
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
    "pr-link": _pull_request,
    "cost-state": _cost_state,
}
# These say nothing that ccmux shows, but a file that holds only them is still a transcript.
_UNREAD = frozenset({"summary", "file-history-snapshot", "last-prompt", "mode", "permission-mode"})
