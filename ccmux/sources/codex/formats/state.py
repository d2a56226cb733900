"""A thread and its subagents as a Session. Only the title or the screen can say that it waits."""

from collections.abc import Iterable, Mapping

from msgspec.structs import replace

from ccmux.model.session import Agent, Session, State, Tool
from ccmux.model.times import is_before, is_since, latest
from ccmux.sources.codex.formats.calls import QUESTION
from ccmux.sources.codex.formats.origin import Origin
from ccmux.sources.codex.formats.thread import Thread, Turn
from ccmux.sources.codex.formats.titles import Title


def is_in_turn(thread: Thread, worker_started: float | None, now: float) -> bool:
    """A turn dies with its worker, and the rollout does not record that."""
    goes_on = thread.turn is Turn.OPEN or is_before(now, thread.goes_on_until)
    return goes_on and is_since(thread.turn_since, worker_started)


def thread_label(thread: Thread) -> str | None:
    """What the screen calls a subagent. None for a main thread."""
    origin = thread.origin
    return (origin.path or origin.nickname) if origin and origin.role else None


def agent_of(thread_id: str, thread: Thread, root_id: str | None) -> Agent:
    origin = thread.origin
    assert origin and origin.role
    parent = None if origin.parent_id == root_id else origin.parent_id
    task = (origin.path or "").rpartition("/")[2] or origin.nickname
    return Agent(thread_id, origin.role, task, parent, thread.turn_since, thread.context)


def describe(
    base: Session,
    main: Thread,
    children: Mapping[str, Thread],
    title: Title,
    worker_started: float | None,
    now: float,
) -> Session:
    running = {key: child for key, child in children.items() if is_in_turn(child, worker_started, now)}
    working: dict[str | None, Thread] = {None: main} if is_in_turn(main, worker_started, now) else {}
    working.update(running.items())
    tools: list[Tool] = []
    for key, thread in working.items():
        agent = None if thread.is_side_chat else key
        tools += (replace(tool, agent=agent) for call in thread.calls.values() for tool in call)
    has_ended_here = main.turn is not Turn.OPEN and is_since(main.turn_since, worker_started)
    state, reason, event_at = State.IDLE, None, None
    if title.asks:
        is_question = not tools or any(tool.name.startswith(QUESTION) for tool in tools)
        state, reason = State.WAITING, "question" if is_question else "permission"
        event_at = latest(*(tool.started for tool in tools)) or main.last_at
    elif working or title.is_spinning:
        state = State.WORKING
    elif has_ended_here and main.turn is Turn.FAILED:
        state, event_at = State.FAILED, main.turn_since
    elif has_ended_here and main.turn is Turn.INTERRUPTED:
        reason = "interrupted"
    elif has_ended_here and main.has_replied:
        event_at = main.turn_since
    origin, commands = main.origin or Origin(), (command.tool for command in main.commands.values())
    since = main.work_since if None in working else None
    return replace(
        base,
        cwd=main.cwd or base.cwd,
        branch=origin.branch,
        state=state,
        reason=reason,
        error=main.error if state is State.FAILED else None,
        since=event_at or since or main.turn_since or base.started,
        agents=tuple(
            agent_of(key, child, base.id) for key, child in running.items() if not child.is_side_chat
        ),
        tools=tuple(tools),
        background=tuple(tool for tool in commands if is_since(tool.started, worker_started)),
        tasks=main.tasks,
        prompt=main.prompt,
        reply=main.reply,
        model=main.model,
        context=main.context,
        started=base.started or origin.created,
        active=latest(main.last_at, *(child.last_at for child in running.values())) or base.started,
        skipped_lines=main.skipped,
        event_at=event_at,
        prompt_taken_at=main.prompt_taken_at,
        is_main_at_work=None in working,
        # One script can ask twice, with no new call between.
        request_stamp=latest(event_at, *(thread.command_ended_at for thread in working.values())),
        shortens_tools=False,
    )


def without_title(session: Session, threads: Iterable[Thread]) -> Session:
    """For a thread of which no title would say that it waits."""
    if session.state is not State.WORKING:
        return session
    if asked_at := latest(*(tool.started for tool in session.tools if tool.name == QUESTION)):
        return replace(session, state=State.WAITING, reason="question", since=asked_at, event_at=asked_at)
    return replace(session, state=State.UNKNOWN) if any(thread.escalations for thread in threads) else session
