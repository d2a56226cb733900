"""Usage limits as text: such as `5h 82% ↻15:00`."""

from collections.abc import Iterator, Sequence

from ccmux.model.session import Limit, Session
from ccmux.render.columns import Line
from ccmux.render.theme import Theme, clock_time
from ccmux.text import Span, width_of

_RESETS = {"unicode": "↻", "ascii": "until "}
_GAP = Span("  ")


def pressing_limits(sessions: Sequence[Session], now: float, theme: Theme) -> list[Span]:
    """For the status line: those past the warning level, the highest first."""
    accounts = _accounts(sessions, theme)
    high = [
        (name, limit) for name, limits in accounts.items() for limit in limits if theme.level(limit.percent)
    ]
    return [
        Span(f"{name} " * (len(accounts) > 1) + _text(limit, now, theme), theme.level(limit.percent))
        for name, limit in sorted(high, key=lambda pair: -pair[1].percent)
    ]


def limit_rows(sessions: Sequence[Session], width: int, now: float, theme: Theme) -> list[Line]:
    """All of them, with their forecasts. A window is never split over two rows."""
    rows: list[Line] = []
    for name, limits in _accounts(sessions, theme).items():
        parts = [list(_with_forecast(limit, now, theme)) for limit in limits]
        whole = [Span(name, theme.dim), *(span for part in parts for span in (_GAP, *part))]
        if rows and width_of([*rows[-1], _GAP, _GAP, *whole]) <= width:
            rows[-1] += [_GAP, _GAP, *whole]
        elif width_of(whole) <= width:
            rows.append(whole)
        else:
            rows += [[Span(name, theme.dim)], *([_GAP, *part] for part in parts)]
    return rows


def cost_text(session: Session) -> str:
    return "" if session.cost is None else f"${session.cost:,.2f}"


def _accounts(sessions: Sequence[Session], theme: Theme) -> dict[str, Sequence[Limit]]:
    named = {
        ":".join(filter(None, (one.host, one.account or one.program))): one.limits
        for one in sessions
        if one.limits
    }
    return {theme.fit(name): named[name] for name in sorted(named)}


def _with_forecast(limit: Limit, now: float, theme: Theme) -> Iterator[Span]:
    yield Span(_text(limit, now, theme), theme.level(limit.percent))
    if limit.full_at:
        yield Span(f", full by {clock_time(limit.full_at, now)}", theme.settings.color_warning)


def _text(limit: Limit, now: float, theme: Theme) -> str:
    size, unit = next(
        (size, unit) for size, unit in ((1440, "d"), (60, "h"), (1, "m")) if limit.minutes % size == 0
    )
    family = f"{theme.fit(limit.family, 16)} " if limit.family else ""
    resets = _RESETS[theme.settings.theme] + clock_time(limit.resets, now)
    return f"{family}{limit.minutes // size}{unit} {int(limit.percent)}% {resets}"
