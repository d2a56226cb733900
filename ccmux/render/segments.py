"""The parts of the status line: a window's badge, the counts, and the sessions."""

from collections import Counter
from collections.abc import Sequence

from ccmux.config import Settings
from ccmux.model.session import BUSY, Mark, Session, State
from ccmux.render.theme import Theme
from ccmux.text import Span

NAME_CELLS = 24  # in a tab too
_COUNTED = (Mark.WAITING, Mark.FAILED, Mark.FINISHED, Mark.WORKING)


def counts(sessions: Sequence[Session], theme: Theme) -> list[Span]:
    ours = [session for session in sessions if session.belongs_here]
    marks = Counter(session.mark for session in ours)
    parts = [theme.mark(mark, str(marks[mark])) for mark in _COUNTED if marks[mark]]
    if agents := sum(len(session.agents) for session in ours):
        parts.append(Span(f"{theme.glyphs['agents']}{agents}"))
    return [span for part in parts for span in (Span(" "), part)][1:]


def tab_name(active: Session, most_urgent: Session, theme: Theme) -> str:
    """The badge that follows it is the most urgent session's, so that name comes last."""
    if most_urgent is active or not theme.settings.badge:
        return theme.fit(active.shown_name, NAME_CELLS)
    return "+".join(theme.fit(session.shown_name, NAME_CELLS // 2) for session in (active, most_urgent))


def leaves_at(session: Session, settings: Settings) -> float | None:
    """When an idle session drops out of the status line. One that works or needs you stays."""
    stays = session.state in BUSY or session.needs_you
    return None if stays or not settings.idle_timeout else (session.active or 0) + settings.idle_timeout


def in_segment(sessions: Sequence[Session], now: float, settings: Settings) -> list[Session]:
    current = [
        session
        for session in sessions
        if not session.hidden and session.state is not State.ENDED
        if (leaving := leaves_at(session, settings)) is None or now < leaving
    ]
    urgent = [session for session in current if session.needs_you]
    others = [session for session in current if not session.needs_you]
    urgent.sort(key=lambda session: session.urgency)
    others.sort(key=lambda session: -(session.active or 0))
    return [*urgent, *others][: settings.max_sessions]


def segment_entry(session: Session, theme: Theme) -> list[Span]:
    name = theme.fit(session.shown_name, NAME_CELLS)
    percent = theme.context(session.context) if session.context else None
    if session.needs_you:
        return [theme.mark(session.mark, " " + name), *([Span(" "), percent] if percent else [])]
    return [Span(f"{name} {percent.text}", percent.colour)] if percent else [Span(name)]
