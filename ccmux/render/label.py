"""The label on a pane's border: as much as fits, dropping the least important parts first."""

from enum import IntEnum, auto

from ccmux.model.session import Session
from ccmux.render.theme import NAME_CELLS, Theme, reason_word, shows_reason, tasks_text, tool_name
from ccmux.text import Span, duration, width_of

LONG_CALL = 60  # seconds after which a call's age is shown, in whole minutes
_SHORT_NAME = 16


class _Squeeze(IntEnum):
    """Each step gives up one more thing."""

    NOTHING = auto()
    LONG_TOPIC = auto()
    TOPIC = auto()
    LONG_NAME = auto()
    TASKS = auto()
    CONTEXT = auto()
    AGES = auto()
    TOOLS = auto()
    AGENT_NAMES = auto()
    AGENTS = auto()
    DELAY = auto()


def label(session: Session, width: int, now: float, theme: Theme) -> list[Span]:
    for squeeze in _Squeeze:
        name_cells = NAME_CELLS if squeeze < _Squeeze.LONG_NAME else _SHORT_NAME
        if width_of(spans := _spans(session, squeeze, name_cells, now, theme)) <= width:
            return spans
    room = width - width_of(_spans(session, _Squeeze.DELAY, 0, now, theme)) - 1
    spans = _spans(session, _Squeeze.DELAY, room if room > 3 else 0, now, theme)
    return spans if width_of(spans) <= width else spans[:1]


def next_change(session: Session, now: float) -> float | None:
    """When the age of a tool will next read differently."""
    starts = [tool.started for tool in session.tools if tool.started]
    return min((now + LONG_CALL - (now - start) % LONG_CALL for start in starts), default=None)


def _spans(session: Session, squeeze: _Squeeze, name_cells: int, now: float, theme: Theme) -> list[Span]:
    glyphs, dot = theme.glyphs, theme.glyphs["dot"]
    spans = [theme.mark(session.mark)]
    if name_cells:
        spans.append(Span(" " + theme.fit(session.shown_name, name_cells)))
    if session.topic and squeeze < _Squeeze.TOPIC:
        topic = theme.fit(session.topic, NAME_CELLS if squeeze < _Squeeze.LONG_TOPIC else _SHORT_NAME)
        spans.append(Span(" " + topic, theme.dim))
    if session.reason and shows_reason(session):
        spans += [Span(f" {dot} "), Span(theme.fit(reason_word(session)), theme.colour(session.mark))]
    delay = theme.delay(session, now, NAME_CELLS if squeeze < _Squeeze.LONG_NAME else _SHORT_NAME)
    if delay and squeeze < _Squeeze.DELAY:
        spans += [Span(f" {dot} "), delay]
    if session.agents and squeeze < _Squeeze.AGENT_NAMES:
        spans.append(Span(f" {glyphs['agents']} {theme.listed(agent.type for agent in session.agents)}"))
    elif session.agents and squeeze < _Squeeze.AGENTS:
        spans.append(Span(f" {glyphs['agents']}{len(session.agents)}"))
    if session.tools and squeeze < _Squeeze.TOOLS:
        tools = _tools(session, now if squeeze < _Squeeze.AGES else None, theme)
        spans.append(Span(f" {glyphs['tools']} {tools}"))
    elif session.background and squeeze < _Squeeze.TOOLS:
        spans.append(Span(f" {dot} {theme.background(session)}"))
    if session.tasks and squeeze < _Squeeze.TASKS:
        spans.append(Span(f"  {tasks_text(session)}"))
    if session.context and squeeze < _Squeeze.CONTEXT:
        spans += [Span("  "), theme.context(session.context)]
    return spans


def _tools(session: Session, now: float | None, theme: Theme) -> str:
    """Without `now`, no ages are shown."""
    ages: dict[str, float] = {}
    for tool in session.tools:
        name = theme.fit(tool_name(tool.name))
        ages[name] = max(ages.get(name, 0), now - tool.started if now and tool.started else 0)
    parts = (f"{name} {duration(age)}" if age >= LONG_CALL else name for name, age in sorted(ages.items()))
    return ", ".join(parts)
