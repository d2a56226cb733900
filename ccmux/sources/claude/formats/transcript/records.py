"""The shapes of transcript records. Only the fields named here are ever decoded.

Fields that can be huge, or that vary in shape, stay `Raw` until the parser needs them.
"""

from typing import Any

from msgspec import Raw, Struct, field

_ABSENT = Raw(b"null")


class _Shape(Struct, gc=False):
    pass


class Usage(_Shape):
    type: str | None = None
    input_tokens: int | None = None
    cache_read_input_tokens: int | None = None
    cache_creation_input_tokens: int | None = None
    iterations: "list[Usage] | None" = None


class Block(_Shape):
    type: str | None = None
    id: str | None = None
    name: str | None = None
    tool_use_id: str | None = None
    is_error: bool | None = None
    text: Raw = _ABSENT
    input: Raw = _ABSENT
    content: Raw = _ABSENT


Content = str | list[Block | str] | None


class Message(_Shape):
    id: str | None = None
    model: str | None = None
    stop_reason: str | None = None
    usage: Usage | None = None
    content: Content = None

    @property
    def blocks(self) -> list[Block]:
        content = self.content
        return [block for block in content if isinstance(block, Block)] if isinstance(content, list) else []

    @property
    def results(self) -> list[Block]:
        content = self.content if isinstance(self.content, list) else ()
        return [block for block in content if type(block) is Block and block.type == "tool_result"]


class Todo(_Shape, rename="camel"):
    """An item of TodoWrite, or a file under `tasks/`."""

    status: str
    content: str | None = None
    subject: str | None = None
    active_form: str | None = None


class ToolInput(_Shape):
    """Any tool may use these names for anything, so their types are checked where they are used."""

    subagent_type: Any = None
    description: Any = None
    prompt: Any = None
    command: Any = None
    file_path: Any = None
    notebook_path: Any = None
    pattern: Any = None
    url: Any = None
    query: Any = None
    skill: Any = None
    subject: Any = None
    to: Any = None
    id: Any = None
    todos: Raw = _ABSENT


class PolledTask(_Shape):
    task_id: Any = None
    status: Any = None


class ToolResult(_Shape, rename="camel"):
    status: Any = None
    is_async: Any = None
    background: Any = None
    agent_id: Any = None
    resumed_agent_id: Any = None
    background_task_id: Any = None
    task_id: Any = None
    run_id: Any = None
    timeout_ms: Any = None
    shell_id: Any = None
    id: Any = None
    name: Any = None
    recurring: Any = None
    next_fire_at: Any = None
    scheduled_for: Any = None
    has_own_pane: Any = field(default=None, name="is_splitpane")
    stopped_task: Any = field(default=None, name="task_id")
    stopped_task_type: Any = field(default=None, name="task_type")
    killed_shell: Any = field(default=None, name="shell_id")
    task: PolledTask | str | None = None


class Detail(_Shape, rename="camel"):
    """The small objects nested in a record, such as `attachment` and `compactMetadata`."""

    type: str | None = None
    id: str | None = None
    agent_id: str | None = None
    post_tokens: int | None = None
    messages_summarized: int | None = None
    resets_at: float | None = None
    kind: str | None = None
    source: str | None = None
    command_mode: str | None = None
    is_meta: bool | None = None
    prompt: Raw = _ABSENT


class Typed(_Shape):
    type: str


class Record(Typed, rename="camel"):
    subtype: str | None = None
    uuid: str | None = None
    parent_uuid: str | None = ""  # null for a first record
    timestamp: str | float | None = None
    session_id: str | None = None
    cwd: str | None = None
    version: str | None = None
    git_branch: str | None = None
    pr_url: str | None = None
    is_sidechain: bool | None = None
    is_meta: bool | None = None
    is_compact_summary: bool | None = None
    is_api_error_message: bool | None = None
    message: Message | None = None
    requested_model: str | None = None
    tool_use_result: Raw = _ABSENT
    permission_decision: Detail | None = None
    tool_denial_by_person: bool | None = None
    tool_denial_before_run: bool | None = None
    tool_use_id: str | None = None
    parent_tool_use_id: str | None = field(default=None, name="parentToolUseID")
    name: str | None = None
    input: Raw = _ABSENT
    operation: str | None = None
    content: Raw = _ABSENT
    query_source: str | None = None
    pending_background_agent_count: int | None = None
    attachment: Detail | None = None
    data: Detail | None = None
    call: Detail | None = None
    compact_metadata: Detail | None = None
    quota_limits: Detail | None = None
    api_error: str | None = None
    retry_attempt: int | None = None
    tail: Raw = _ABSENT
    task_id: str | None = None
    cron: str | None = None
    prompt_source: str | None = None
    origin: Detail | None = None
    ai_title: str | None = None
    custom_title: str | None = None
    relocated_cwd: str | None = None
    team_name: str | None = None
    agent_name: str | None = None
