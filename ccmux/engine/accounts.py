"""Giving each session the limits of its account: its program, host and config directory."""

import os
from collections.abc import Iterable, Mapping, Sequence

from msgspec.structs import replace

from ccmux.model.limits import Reading, is_in_force, limits_from
from ccmux.model.session import Session

_FORECAST_LIFE = 300.0


def with_limits(
    sessions: Sequence[Session], readings: Mapping[str, Sequence[Reading]], now: float
) -> Sequence[Session]:
    """For one source's. A host has worked out its own, which may have reset since it last spoke."""
    if not readings and not any(session.limits for session in sessions):
        return sessions
    by_directory = {directory: limits_from(heard, now) for directory, heard in readings.items()}

    def completed(session: Session) -> Session:
        if session.host:
            return replace(session, limits=tuple(one for one in session.limits[:16] if is_in_force(one, now)))
        if limits := by_directory.get(session.config_dir or ""):
            return replace(session, limits=limits, account=_name(session, list(by_directory)))
        return session

    return list(map(completed, sessions))


def limits_change_at(sessions: Iterable[Session], now: float) -> float | None:
    limits = [limit for session in sessions for limit in session.limits]
    forecasts = [now + _FORECAST_LIFE] if any(limit.full_at for limit in limits) else []
    return min((*forecasts, *(limit.resets for limit in limits)), default=None)


def _name(session: Session, directories: Sequence[str]) -> str:
    """Such as `claude` and `claude-work`."""
    parent, name = os.path.split(session.config_dir or "")
    has_namesake = sum(os.path.basename(other) == name for other in directories) > 1
    name = name.lstrip(".") if session.program in name else f"{session.program} {name}"
    return f"{os.path.basename(parent)}/{name}" if has_namesake else name
