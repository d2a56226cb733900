"""The table of `ccmux status`."""

from collections.abc import Collection, Sequence

from ccmux.model.program import Program
from ccmux.model.session import Kind, Session, State
from ccmux.render.columns import Column, Line, clip, layout
from ccmux.render.theme import Theme, branch_of, reason_word, state_word, tasks_text, tool_names
from ccmux.text import Span, clean, count, duration, end_of

_COLUMNS = (
    Column("SESSION", least=14),
    Column("STATE"),
    Column("FOR", drop=2, right=True),
    Column("WHERE", drop=3),
    Column("CONTEXT", drop=1, right=True),
    Column("TASKS", drop=5, right=True),
    Column("MODEL", drop=7),
    Column("ABOUT", least=12, drop=6),
    Column("BRANCH", least=10, drop=8),
    Column("DOING", least=20, drop=4),
)
_MESSAGE_CELLS = 48


def no_sessions(programs: Collection[Program]) -> str:
    names = " or ".join(program.full_name for program in programs)
    commands = " or ".join(f"`{program.name}`" for program in programs)
    return f"No {names} sessions. Start one with {commands}, or see ccmux at work with `ccmux demo`."


def table(
    sessions: Sequence[Session], zombies: int, width: int | None, now: float, theme: Theme
) -> list[Line]:
    rows = [_row(session, now, theme) for session in sorted(sessions, key=lambda session: session.urgency)]
    lines = layout(_COLUMNS, rows, width, theme)
    if zombies:
        footer = [
            Span(
                f"{count(zombies, 'zombie')} not listed: background jobs with no process and no state",
                theme.dim,
            )
        ]
        lines.append(clip(footer, width, theme.ellipsis) if width else footer)
    return lines


def _row(session: Session, now: float, theme: Theme) -> list[Line]:
    return [
        [Span(clean(session.shown_name)), Span(" (hidden)" * session.hidden, theme.dim)],
        [theme.mark(session.mark, " " + state_word(session))],
        [Span(duration(now - session.since) if session.since else "")],
        [Span(place(session))],
        [theme.context(session.context)] if session.context else [],
        [Span(tasks_text(session))],
        [Span(model_name(session))],
        [Span(theme.fit(about(session)))],
        [Span(theme.fit(branch_of(session)))],
        [Span(_doing(session, now, theme) or _last_message(session, theme))],
    ]


def place(session: Session) -> str:
    if session.job:
        return " ".join((*session.panes, "job", clean(session.job.id)))
    return session.pane or (session.kind if session.kind is not Kind.INTERACTIVE else f"pid {session.pid}")


def about(session: Session) -> str:
    """What follows its name: its topic, or else the label that a given name has replaced."""
    return session.label if session.given_name else session.topic or ""


def model_name(session: Session) -> str:
    return clean(session.model or "").removeprefix(f"{session.program}-")


def _last_message(session: Session, theme: Theme) -> str:
    if session.state is State.IDLE and session.reply:
        return end_of(session.reply, _MESSAGE_CELLS, theme.ellipsis)
    return theme.fit(session.prompt or "", _MESSAGE_CELLS) if session.state is State.WORKING else ""


def _doing(session: Session, now: float, theme: Theme) -> str:
    delay = theme.delay(session, now)
    parts = [theme.fit(reason_word(session)), delay.text if delay else ""]
    agent_types = [agent.type for agent in session.agents]
    for glyph, names in (("agents", agent_types), ("tools", tool_names(session))):
        if names:
            parts.append(f"{theme.glyphs[glyph]} {theme.listed(names)}")
    return " ".join(filter(None, (*parts, theme.background(session))))
