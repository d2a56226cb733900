"""The table of `ccmux history`, and of the dashboard's view of the past."""

from collections.abc import Iterable

from ccmux.model.session import Session, State
from ccmux.render.columns import Column, Line, layout
from ccmux.render.theme import Theme
from ccmux.text import Span, clean, duration

_COLUMNS = (
    Column("ID"),
    Column("AGE", right=True),
    Column("PROJECT", least=10),
    Column("NAME", least=12, drop=1),
    Column("BRANCH", least=8, drop=2),
    Column("WORDS", least=24),
)


def history_table(
    found: Iterable[tuple[Session, str | None]], width: int | None, now: float, theme: Theme
) -> list[Line]:
    rows = [
        [
            [Span(clean(session.short_id), theme.dim)],
            [_age(session, now, theme)],
            [Span(theme.fit(session.label))],
            [Span(theme.fit(session.name or ""))],
            [Span(theme.fit(session.branch or ""))],
            [Span(theme.fit(match or session.prompt or session.reply or "", 120))],
        ]
        for session, match in found
    ]
    return layout(_COLUMNS, rows, width, theme)


def _age(session: Session, now: float, theme: Theme) -> Span:
    if session.state is State.ENDED:
        return Span(duration(now - session.active) if session.active else "")
    return theme.mark(session.mark, " open")
