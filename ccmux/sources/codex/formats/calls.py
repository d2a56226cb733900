"""Which tools a call uses. In code mode a call is a script, and only its text names them."""

import json
import re
from contextlib import suppress

from ccmux.model.session import Tasks, Tool
from ccmux.sources.codex.formats.records import TEXT, Payload
from ccmux.sources.common.decoding import decode

STARTS = ("function_call", "custom_tool_call")
ENDS = ("function_call_output", "custom_tool_call_output")
QUESTION = "request_user_input"  # the tool whose call lasts until the user has answered
_LONGEST_TEXT = 200
_AGENT_TOOLS = re.compile(r"collaboration|multi_agent")
STRING = r""""(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+'|`(?:[^`\\]|\\.)*+`"""
_SCRIPT_CALL = re.compile(rf"{STRING}|//[^\n]*|\btools\.(\w+)\s*\(", re.S)
_COMMAND = re.compile(rf"""\bcmd["']?\s*:\s*({STRING})""", re.S)
_STEP = re.compile(rf"""\bstep["']?\s*:\s*({STRING})""", re.S)
_STATUS = re.compile(r"""\bstatus["']?\s*:\s*["'](\w+)""")
_POLLED = re.compile(r"""\bsession_id["']?\s*:\s*(\d+)""")
# A result's own words, as text or as a script prints them. What a command wrote comes later, or is quoted.
_BEFORE_OUTPUT = rb"\A(?:(?!Output:).)*?"
_AFTER_TIME = rb'[^\\]\\"wall_time_seconds\\": ?[\d.e-]+, ?\\"'
_STILL_RUNNING = re.compile(
    rb'(?:%bProcess running with session ID |%bsession_id\\": ?)(\d+)' % (_BEFORE_OUTPUT, _AFTER_TIME)
)
_HAS_EXITED = re.compile(
    rb"%b(?:Process exited with code|Unknown process id)|%bexit_code" % (_BEFORE_OUTPUT, _AFTER_TIME)
)
_HEAD = 1000  # bytes of a result


def text_of(call: Payload) -> str:
    return decode(TEXT, call.input) or decode(TEXT, call.arguments) or ""


def full_name(call: Payload) -> str:
    namespace, name = call.namespace or "", call.name or ""
    return f"{namespace.rstrip('_')}__{name}" if namespace.startswith("mcp__") else name


def tools_of(call: Payload, at: float | None) -> list[Tool]:
    """Without those that start, steer or await agents."""
    if _AGENT_TOOLS.match(call.namespace or ""):
        return []
    text, names = text_of(call), [full_name(call)]
    if call.name == "exec":
        names = list(dict.fromkeys(filter(None, _SCRIPT_CALL.findall(text)))) or names
    command = _COMMAND.search(text)
    summary = _unquoted(command[1]) if command else None
    return [
        Tool(name[:_LONGEST_TEXT], None, summary if name == "exec_command" else None, at)
        for name in names
        if name and not _AGENT_TOOLS.match(name)
    ]


def plan_of(call: Payload) -> Tasks | None:
    text = text_of(call)
    statuses = _STATUS.findall(text)
    steps = dict(zip(reversed(statuses), reversed(_STEP.findall(text)), strict=False))
    current = _unquoted(steps["in_progress"]) if "in_progress" in steps else None
    return Tasks(statuses.count("completed"), len(statuses), current) if statuses else None


def running_process(result: Payload) -> str | None:
    """The id of the command that a call has left running."""
    found = _STILL_RUNNING.search(memoryview(result.output)[:_HEAD])
    return found[1].decode() if found else None


def polled_process(call: Payload) -> str | None:
    found = _POLLED.search(text_of(call))
    return found[1] if found else None


def has_exited(result: Payload) -> bool:
    return _HAS_EXITED.search(memoryview(result.output)[:_HEAD]) is not None


def may_need_approval(call: Payload) -> bool:
    return "require_escalated" in text_of(call)


def _unquoted(literal: str) -> str:
    with suppress(ValueError):
        return str(json.loads(literal)).encode(errors="replace").decode()[:_LONGEST_TEXT]
    return literal[1:-1][:_LONGEST_TEXT]
