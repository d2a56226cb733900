"""Tool calls, their results and task notifications, as events."""

import re
from collections.abc import Iterator, Sequence
from zlib import crc32

from msgspec import Raw
from msgspec.json import Decoder

from ccmux.model.session import Tasks
from ccmux.sources.claude.formats.transcript import events as ev
from ccmux.sources.claude.formats.transcript.records import Block, Record, Todo, ToolInput, ToolResult
from ccmux.sources.common.decoding import decode, seconds

_AGENT_TOOLS = frozenset({"Agent", "Task"})  # renamed in 2.1.63
# They start and end no other work, and their results are most of a transcript's bytes.
PLAIN_TOOLS = frozenset({"Read", "Write", "Edit", "MultiEdit", "Grep", "Glob", "WebFetch", "WebSearch"})
ASKING_TOOLS = {"AskUserQuestion": "question", "ExitPlanMode": "permission"}  # with the reason to wait
DEFAULT_AGENT_TYPE = "general-purpose"

_INPUT = Decoder(ToolInput)
_RESULT = Decoder(ToolResult)
_TODOS = Decoder(list[Todo])
_NO_RESULT = ToolResult()
_LONGEST_TEXT = 200
_UNFINISHED = frozenset({"running", "pending", "in_progress", "started"})
_PROSE_TAGS = ("summary", "result", "event")  # they hold the agent's own words, which may quote any marker
_STOPPED = frozenset({"killed", "stopped"})
_PAUSED = "is waiting on its own background work"  # how a notice's summary ends, seen on 2.1.358
_BACKGROUNDED_MCP = re.compile(
    rb'[^"]{0,9}(?:"type":\s*"text",\s*"text":\s*)?"MCP tool \\"(?P<tool>[^"]{1,200})" is still running'
    rb'[^"]{0,80}moved to the background as task (?P<task>\w{1,40})'
)
_STOPPED_CALL = b"\"The user doesn't want to proceed with this tool use."
_TEAMMATE_MESSAGE = r'<teammate-message teammate_id="([^"]{1,200})"[^>]*>\s*(\{\s*"type":\s*"\w+")?'
_TEAMMATE_IDLE = ('idle_notification"', 'shutdown_approved"', 'teammate_terminated"')
_TAG = (
    r"<(?P<closes>/?)(?P<name>task[-_](?:notification|id)|tool[-_]use[-_]id|status|summary|result|event)>"
    r"(?P<value>[^<]{0,400})"
)


def digest(text: str) -> int:
    return crc32(text.strip().encode())


def brief(*candidates: object) -> str | None:
    """The first candidate that is text, cut so that a huge value is never kept."""
    for candidate in candidates:
        if isinstance(candidate, str) and candidate:
            return candidate[:_LONGEST_TEXT]
    return None


def progress(todos: Sequence[Todo]) -> Tasks:
    listed = [todo for todo in todos if todo.status != "deleted"]
    active = (todo for todo in listed if todo.status == "in_progress")
    current = (brief(todo.active_form, todo.subject, todo.content) for todo in active)
    return Tasks(sum(todo.status == "completed" for todo in listed), len(listed), next(current, None))


def read_call(
    at: float | None, call_id: str, name: str, raw: Raw, *, early: bool = False
) -> Iterator[ev.Event]:
    given = decode(_INPUT, raw) or ToolInput()
    if name in _AGENT_TOOLS:
        key = digest(given.prompt) if isinstance(given.prompt, str) else None
        agent_type = brief(given.subagent_type) or DEFAULT_AGENT_TYPE
        yield ev.AgentCalled(at, call_id, agent_type, brief(given.description), key)
        return
    target = brief(given.command, given.file_path, given.notebook_path, given.pattern, given.url)
    summary = target or brief(given.query, given.skill, given.subject, given.description)
    yield ev.ToolCalled(at, call_id, name[:_LONGEST_TEXT], summary, early, has_started=early)
    if name == "TodoWrite" and (todos := decode(_TODOS, given.todos)) is not None:
        yield ev.TodosWritten(at, progress(todos))
    elif name == "CronDelete" and (task_id := brief(given.id)):
        yield ev.Unscheduled(at, task_id)
    elif name == "SendMessage" and (teammate := brief(given.to)):
        yield ev.TeammateSeen(at, teammate, is_active=True)


def read_result(at: float | None, block: Block, raw: Raw | None, tool: str | None) -> Iterator[ev.Event]:
    """`tool` is None where the call has not been read. Only the tool that gives a receipt is believed."""
    assert block.tool_use_id
    call_id, failed = block.tool_use_id, bool(block.is_error)
    is_foreign = tool is not None and tool.startswith("mcp__")  # its server chooses the details
    result = (None if raw is None or is_foreign else decode(_RESULT, raw)) or _NO_RESULT
    if result == _NO_RESULT and not _BACKGROUNDED_MCP.match(memoryview(block.content)):
        yield ev.CallAnswered(at, call_id, failed)
        return
    agent_id, task_id = brief(result.agent_id), brief(result.task_id)

    def is_from(*tools: str) -> bool:
        return tool is None or tool in tools

    # Since 2.1.200 an agent's result only says "launched"; its end comes as a task notification.
    launched = result.status == "async_launched" or result.is_async is True
    forked = result.status == "forked" and result.background is True
    if launched and task_id and not agent_id and is_from("Workflow"):
        yield ev.CommandBackgrounded(at, call_id, task_id, "Workflow", brief(result.run_id))
    elif (launched or forked) and is_from(*_AGENT_TOOLS, "Skill"):
        yield ev.AgentBackgrounded(at, call_id, agent_id)
    elif (resumed := brief(result.resumed_agent_id)) and is_from("SendMessage"):
        yield ev.AgentResumed(at, call_id, resumed)
    elif (shell := brief(result.background_task_id)) and is_from("Bash", "PowerShell"):
        yield ev.CommandBackgrounded(at, call_id, shell, "Bash")
    elif task_id and result.timeout_ms is not None and is_from("Monitor"):
        yield ev.CommandBackgrounded(at, call_id, task_id, "Monitor")
    elif moved := _moved_mcp_task(block, raw, tool):
        yield ev.CommandBackgrounded(at, call_id, moved, None)
    else:
        yield ev.CallAnswered(at, call_id, failed, agent_id)
        if over := _task_reported_over(result):
            yield ev.TasksEnded(at, (over,), None, ev.Carrier.RESULT)
        elif result.next_fire_at is not None and is_from("CronCreate"):
            yield ev.Scheduled(at, brief(result.id), _moment(result.next_fire_at), result.recurring is True)
        elif result.scheduled_for is not None and is_from("ScheduleWakeup"):
            yield ev.Scheduled(at, None, _moment(result.scheduled_for))
        elif result.has_own_pane is True and (teammate := brief(result.name)) and is_from(*_AGENT_TOOLS):
            yield ev.TeammateSeen(at, teammate, is_active=True, is_new=True)


def _moved_mcp_task(block: Block, raw: Raw | None, tool: str | None) -> str | None:
    """This receipt is only text, which any tool can print. It counts from the tool that it names."""
    if (receipt := _BACKGROUNDED_MCP.match(memoryview(block.content))) is None:
        return None
    if tool is None:  # the details of Claude Code's own tools are objects
        is_its_own = raw is not None and bytes(memoryview(raw)[:1]) == b"["
    else:
        is_its_own = _letters(tool.encode()) == _letters(b"mcp" + receipt["tool"])
    return receipt["task"].decode() if is_its_own else None


def _letters(name: bytes) -> bytes:
    return re.sub(rb"[^A-Za-z0-9]", b"", name)


def read_decision(record: Record, block: Block) -> ev.Decision | None:
    """Older versions say neither who approved a call, nor whether it had begun when it was stopped."""
    source = record.permission_decision.source if record.permission_decision else None
    if source == "user_reject" or (record.tool_denial_by_person and record.tool_denial_before_run):
        return ev.Decision.REFUSED
    if source in ("user_temporary", "user_permanent"):
        return ev.Decision.APPROVED
    is_stopped = block.is_error and memoryview(block.content)[: len(_STOPPED_CALL)] == _STOPPED_CALL
    return ev.Decision.STOPPED if is_stopped else None


def _moment(value: object) -> float | None:
    return seconds(value) if isinstance(value, str | int | float) else None


def _task_reported_over(result: ToolResult) -> str | None:
    """The task that TaskStop or KillShell ended, or that TaskOutput or BashOutput found ended."""
    if result.stopped_task_type:
        return brief(result.stopped_task)
    if result.task and not isinstance(result.task, str) and _is_final(result.task.status):
        return brief(result.task.task_id)
    return brief(result.killed_shell, result.shell_id if _is_final(result.status) else None)


def _is_final(status: object) -> bool:
    return isinstance(status, str) and status not in _UNFINISHED


def is_notice(text: str) -> bool:
    """A marker further into a text is merely quoted."""
    return text[:100].lstrip().startswith(("<task-notification>", "<task_notification>"))


def read_notices(at: float | None, text: str, carrier: ev.Carrier) -> Iterator[ev.Event]:
    for fields in _notices(text):
        first = dict(reversed(fields))
        task_ids = tuple(value for name, value in fields if name == "task-id")
        status = first.get("status")
        if status == "completed" and first.get("summary", "").endswith(_PAUSED):
            yield ev.AgentsPaused(at, task_ids, carrier)
        elif _is_final(status):
            yield ev.TasksEnded(at, task_ids, first.get("tool-use-id"), carrier, status == "failed")


def is_monitor_event(text: str) -> bool:
    """Whether its notices only report on work that goes on."""
    return not any(name == "status" for fields in _notices(text) for name, _ in fields)


def reports_only_stops(text: str) -> bool:
    return all(dict(fields).get("status") in _STOPPED for fields in _notices(text))


def read_teammate_messages(at: float | None, text: str) -> Iterator[ev.TeammateSeen]:
    """They are at the start of the text, after a line of introduction at most."""
    if "<teammate-message" in text[:200]:
        for name, opening in re.findall(_TEAMMATE_MESSAGE, text):
            yield ev.TeammateSeen(at, name, is_active=not opening.endswith(_TEAMMATE_IDLE))


def _notices(text: str) -> list[list[tuple[str, str]]]:
    """The fields of each notice in a text. It looks like XML, but nothing in it is escaped."""
    notices: list[list[tuple[str, str]]] = []
    prose, depth = None, 0
    for tag in re.finditer(_TAG, text):
        name = tag["name"].replace("_", "-")
        if name == prose or (not depth and name in _PROSE_TAGS and not tag["closes"]):
            if name == "summary" and not depth and notices:
                notices[-1].append((name, tag["value"].strip()))
            depth += -1 if tag["closes"] else 1
            prose = name if depth else None
        elif depth or tag["closes"]:
            continue
        elif name == "task-notification":
            notices.append([])
        elif notices:
            notices[-1].append((name, tag["value"].strip()))
    return notices
