"""Comparing moments, any of which may be unknown. A moment is in seconds since the epoch."""


def latest(*moments: float | None) -> float | None:
    known = [moment for moment in moments if moment is not None]
    return max(known) if known else None


def earliest(*moments: float | None) -> float | None:
    known = [moment for moment in moments if moment is not None]
    return min(known) if known else None


def plus(moment: float | None, seconds: float) -> float | None:
    return None if moment is None else moment + seconds


def is_before(moment: float | None, other: float | None) -> bool:
    """False unless both are known."""
    return moment is not None and other is not None and moment < other


def is_since(moment: float | None, start: float | None) -> bool:
    """Whether it is at or after `start`. With no start, anything is."""
    return start is None or (moment is not None and moment >= start)
