"""Tool calls, their results and task notifications, as events."""

import re
from collections.abc import Iterator, Sequence
from zlib import crc32

from msgspec import Raw
from msgspec.json import Decoder

from ccmux.model import Tasks
from ccmux.sources.claude.formats import events as ev
from ccmux.sources.claude.formats.decoding import decode
from ccmux.sources.claude.formats.records import Todo, ToolInput, ToolResult

AGENT_TOOLS = frozenset({"Agent", "Task"})  # renamed in 2.1.63
DEFAULT_AGENT_TYPE = "general-purpose"

_INPUT = Decoder(ToolInput)
_RESULT = Decoder(ToolResult)
_TODOS = Decoder(list[Todo])
_NO_RESULT = ToolResult()
_LONGEST_TEXT = 200
_UNFINISHED = frozenset({"running", "pending", "in_progress", "started"})
_PROSE_TAGS = ("summary", "result", "event")  # they hold the agent's own words, which may quote any marker
_TAG = re.compile(
    r"<(?P<closes>/?)(?P<name>task[-_](?:notification|id)|tool[-_]use[-_]id|status|summary|result|event)>"
    r"(?P<value>[^<]{0,200})"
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
    current = (brief(t.active_form, t.subject, t.content) for t in listed if t.status == "in_progress")
    return Tasks(sum(todo.status == "completed" for todo in listed), len(listed), next(current, None))


def read_call(
    at: float | None, call_id: str, name: str, raw: Raw, *, early: bool = False
) -> Iterator[ev.Event]:
    given = decode(_INPUT, raw) or ToolInput()
    if name in AGENT_TOOLS:
        key = digest(given.prompt) if isinstance(given.prompt, str) else None
        agent_type = brief(given.subagent_type) or DEFAULT_AGENT_TYPE
        yield ev.AgentCalled(at, call_id, agent_type, brief(given.description), key)
        return
    target = brief(given.command, given.file_path, given.notebook_path, given.pattern, given.url)
    summary = target or brief(given.query, given.skill, given.subject, given.description)
    yield ev.ToolCalled(at, call_id, name[:_LONGEST_TEXT], summary, early)
    if name == "TodoWrite" and (todos := decode(_TODOS, given.todos)) is not None:
        yield ev.TodosWritten(at, progress(todos))


def read_result(at: float | None, call_id: str, failed: bool, raw: Raw | None) -> Iterator[ev.Event]:
    result = (None if raw is None else decode(_RESULT, raw)) or _NO_RESULT
    agent_id, task_id = brief(result.agent_id), brief(result.task_id)
    # Since 2.1.200 an agent's result only says "launched"; its end comes as a task notification.
    launched = result.status == "async_launched" or result.is_async is True
    if launched and task_id and not agent_id:
        yield ev.CommandBackgrounded(at, call_id, task_id, "Workflow", brief(result.run_id))
    elif launched or (result.status == "forked" and result.background is True):
        yield ev.AgentBackgrounded(at, call_id, agent_id)
    elif resumed := brief(result.resumed_agent_id):
        yield ev.AgentResumed(at, call_id, resumed)
    elif shell := brief(result.background_task_id):
        yield ev.CommandBackgrounded(at, call_id, shell, "Bash")
    elif task_id and result.timeout_ms is not None:
        yield ev.CommandBackgrounded(at, call_id, task_id, "Monitor")
    else:
        yield ev.CallAnswered(at, call_id, failed, agent_id)
        if over := _task_reported_over(result):
            yield ev.TasksEnded(at, (over,), None, ev.Carrier.RESULT)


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
        if _is_final(status := first.get("status")):
            task_ids = tuple(value for name, value in fields if name == "task-id")
            yield ev.TasksEnded(at, task_ids, first.get("tool-use-id"), carrier, status == "failed")


def _notices(text: str) -> list[list[tuple[str, str]]]:
    """The fields of each notice in a text. It looks like XML, but nothing in it is escaped."""
    notices: list[list[tuple[str, str]]] = []
    prose, depth = None, 0
    for tag in _TAG.finditer(text):
        name = tag["name"].replace("_", "-")
        if name == prose or (not depth and name in _PROSE_TAGS and not tag["closes"]):
            depth += -1 if tag["closes"] else 1
            prose = name if depth else None
        elif depth or tag["closes"]:
            continue
        elif name == "task-notification":
            notices.append([])
        elif notices:
            notices[-1].append((name, tag["value"].strip()))
    return notices
