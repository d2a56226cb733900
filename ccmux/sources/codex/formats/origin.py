"""A rollout's first line, which says whose thread it is and where its earlier turns are."""

from msgspec import Struct
from msgspec.json import Decoder

from ccmux.sources.common.decoding import decode, seconds

_LONGEST_ROLE = 200


class Base(Struct, rename={"rollout_id": "thread_id"}):
    """The part of an earlier rollout that a rewind or a fork has kept."""

    rollout_id: str
    end_ordinal_exclusive: int
    end_byte_offset: int


class Origin(Struct, frozen=True, kw_only=True):
    id: str | None = None
    created: float | None = None
    cwd: str | None = None
    branch: str | None = None
    base: Base | None = None
    side_chat_of: str | None = None
    # The rest is for a subagent, which is any thread with a role.
    role: str | None = None
    parent_id: str | None = None  # older versions name none for their built-in agents
    main_id: str | None = None
    path: str | None = None
    nickname: str | None = None
    first_own_ordinal: int | None = None  # its file begins with a copy of its parent's history


class _Spawn(Struct):
    parent_thread_id: str | None = None
    agent_role: str | None = None
    agent_path: str | None = None
    agent_nickname: str | None = None


class _Subagent(Struct):
    thread_spawn: _Spawn | None = None  # in 0.118, only this names the parent
    other: str | None = None


class _Source(Struct):
    subagent: str | _Subagent | None = None
    internal: str | None = None


class _Git(Struct):
    branch: str | None = None


class _Meta(_Spawn):
    id: str | None = None
    session_id: str | None = None
    forked_from_id: str | None = None
    source: str | _Source | None = None
    thread_source: str | None = None
    subagent_history_start_ordinal: int | None = None
    history_base: Base | None = None
    cwd: str | None = None
    git: _Git | None = None


class _Line(Struct):
    type: str
    payload: _Meta
    timestamp: str | None = None


_LINE = Decoder(_Line)


def read_origin(line: bytes) -> Origin | None:
    if (record := decode(_LINE, line)) is None or record.type != "session_meta":
        return None
    meta = record.payload
    source = meta.source if isinstance(meta.source, _Source) else _Source()
    subagent = source.subagent if isinstance(source.subagent, _Subagent) else _Subagent(other=source.subagent)
    spawn = subagent.thread_spawn or _Spawn()
    parent_id = meta.parent_thread_id or spawn.parent_thread_id
    role = meta.agent_role or spawn.agent_role or subagent.other or source.internal or "default"
    is_subagent = bool(parent_id or source.subagent or source.internal)
    return Origin(
        id=meta.id,
        created=seconds(record.timestamp),
        cwd=meta.cwd,
        branch=meta.git.branch if meta.git else None,
        base=meta.history_base,
        side_chat_of=meta.forked_from_id if meta.thread_source == "tui_side_chat" else None,
        role=role[:_LONGEST_ROLE] if is_subagent else None,
        parent_id=parent_id,
        main_id=meta.session_id,
        path=meta.agent_path or spawn.agent_path,
        nickname=meta.agent_nickname or spawn.agent_nickname,
        first_own_ordinal=meta.subagent_history_start_ordinal,
    )
