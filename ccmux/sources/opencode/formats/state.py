"""A conversation as a Session."""

from collections.abc import Callable, Iterable, Iterator, Sequence

from msgspec.structs import replace

from ccmux.model.session import Agent, Context, Session, State
from ccmux.model.times import is_before, latest
from ccmux.sources.common.decoding import seconds
from ccmux.sources.opencode.formats.log import Ask
from ccmux.sources.opencode.formats.rows import QUESTION, TASK, Part
from ccmux.sources.opencode.formats.turn import OPEN, Conversation, Turn

Windows = Callable[[str | None, str | None], int | None]  # by provider and model
_MARKED_WHEN_ALLOWED = ("bash", TASK)  # by their metadata. For the others, nothing tells until they end
_EARLY = 0.2  # a request can be logged before its call's start
_ANY_TOOLS = ("external_directory", "doom_loop")
_PERMISSIONS = dict.fromkeys(("write", "patch", "apply_patch", "multiedit"), "edit")


def at_rest(base: Session, conversation: Conversation, windows: Windows) -> Session:
    """As it is with no process working on it."""
    row, turn = conversation.row, conversation.turn
    return replace(
        base,
        id=row.id,
        name=row.name,
        cwd=base.cwd or row.directory,
        state=State.FAILED if turn is Turn.FAILED else State.IDLE,
        reason="interrupted" if turn is Turn.INTERRUPTED else None,
        error=conversation.error,
        since=latest(conversation.last_at, base.started),
        tasks=conversation.tasks,
        prompt=conversation.prompt,
        reply=conversation.reply,
        model=conversation.response.model if conversation.response else None,
        context=_context(conversation, windows),
        cost=row.cost if isinstance(row.cost, float) and 0 < row.cost < 1e11 else None,
        started=base.started or seconds(row.created),
        active=latest(*(member.last_at for member in conversation.family)) or base.started,
        prompt_taken_at=conversation.prompted_at,
        shortens_tools=False,
    )


def at_work(session: Session, conversation: Conversation, windows: Windows) -> Session:
    """`session` is from `at_rest`."""
    calls = [(member, call) for member in conversation.family for call in member.calls if not call.child]
    return replace(
        session,
        state=State.WORKING,
        since=conversation.prompted_at,
        agents=tuple(_agents(conversation, None, windows)),
        tools=tuple(
            call.as_tool(None if one is conversation else one.row.id)
            for one, call in calls
            if call.tool != TASK
        ),
        is_main_at_work=conversation.turn in OPEN,
    )


def running_calls(conversation: Conversation) -> list[Part]:
    return [call for member in conversation.family for call in member.calls]


def questions(conversation: Conversation) -> list[Part]:
    return [call for call in running_calls(conversation) if call.tool == QUESTION]


def may_be_asking(conversation: Conversation) -> list[Part]:
    """The calls of which nothing shows that they were allowed."""
    calls = (call for call in running_calls(conversation) if call.tool != QUESTION)
    return [call for call in calls if not (is_sure_while_asking(call) and call.state.metadata)]


def is_sure_while_asking(call: Part) -> bool:
    return call.tool in _MARKED_WHEN_ALLOWED


def asked_at(call: Part, asks: Sequence[Ask]) -> float | None:
    """A request names no call, so this goes by its kind and its time."""
    kinds = (call.tool, _PERMISSIONS.get(call.tool), *_ANY_TOOLS)
    return latest(
        *(ask.at for ask in asks if ask.permission in kinds and not is_before(ask.at + _EARLY, call.started))
    )


def _agents(conversation: Conversation, parent: str | None, windows: Windows) -> Iterator[Agent]:
    children = {child.row.id: child for child in conversation.children}
    for call in conversation.calls:
        if call.child and (child := children.get(call.child)):
            yield call.as_agent(call.child, parent, _context(child, windows))
            yield from _agents(child, call.child, windows)


def _context(conversation: Conversation, windows: Windows) -> Context | None:
    counted = conversation.counted
    tokens, window = (
        (counted.used_tokens, windows(counted.provider, counted.model)) if counted else (None, None)
    )
    if not (tokens and window and 0 < tokens < 2**53):
        return None
    return Context(tokens, window, min(int(100 * tokens / window + 0.5), 100), False)


def retries(conversation: Conversation, errors: Iterable[tuple[str, float]]) -> int | None:
    """`errors` has the session and the time of each failed request."""
    response = conversation.response
    if response is None or conversation.turn is not Turn.RESPONDING or conversation.has_output:
        return None
    return (
        sum(key == conversation.row.id and not is_before(at, response.created) for key, at in errors) or None
    )
