"""An account's usage limits, from the figures that its sessions have heard, in whatever order."""

from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import NamedTuple

from ccmux.model.session import Limit

_SAME_RESET = 60.0  # a server may give one reset to within some seconds
_SLACK = 86_400.0
_RECENT = 0.1  # of a window: the time over which the present rate is taken
_LEAST_SPAN = 1 / 150  # of a window
_LEAST_RISE = 2  # a figure may be rounded to a whole percent
_MOST_READINGS = 200


class Reading(NamedTuple):
    minutes: int
    percent: float
    resets: float
    at: float
    family: str = ""  # empty for the account's own limit; a model may have one besides


def is_in_force(limit: Limit | Reading, now: float) -> bool:
    is_sane = 0 < limit.minutes < 1_000_000 and 0 <= limit.percent < 1000
    return is_sane and now < limit.resets < now + limit.minutes * 60 + 7 * _SLACK


def with_reading(readings: tuple[Reading, ...], new: Reading) -> tuple[Reading, ...]:
    """Unless it only repeats a figure."""
    alike = (
        old
        for old in readings
        if (old.family, old.minutes, old.percent) == (new.family, new.minutes, new.percent)
    )
    is_repeat = any(abs(old.resets - new.resets) < _SAME_RESET for old in alike)
    return readings if is_repeat else (*readings[-_MOST_READINGS:], new)


def limits_from(readings: Iterable[Reading], now: float) -> tuple[Limit, ...]:
    """For each window, the latest reset and its highest figure: a newer record can carry an older one."""

    def window(reading: Reading) -> tuple[str, int]:
        return reading.family, reading.minutes

    in_force = sorted(
        (reading for reading in readings if is_in_force(reading, now) and reading.at > 0), key=window
    )
    return tuple(_limit(list(group), now) for _, group in groupby(in_force, window))


def _limit(readings: Sequence[Reading], now: float) -> Limit:
    resets = max(reading.resets for reading in readings)
    current = [reading for reading in readings if reading.resets > resets - _SAME_RESET]
    highest = max(current, key=lambda reading: reading.percent)
    full_at = _full_at(current, highest.percent, now)
    is_in_time = full_at is not None and full_at < resets
    return Limit(highest.minutes, highest.percent, resets, highest.family, full_at if is_in_time else None)


def _full_at(readings: Sequence[Reading], percent: float, now: float) -> float | None:
    """By the minute, so that it does not change at every look."""
    now -= now % 60 - 60
    period = readings[0].minutes * 60
    start = max(now - period * _RECENT, min(reading.at for reading in readings))
    # After a gap, what was used elsewhere may have been spread over all of it.
    before = max((one for one in readings if one.at <= start), key=lambda one: (one.percent, one.at))
    rise, span = percent - before.percent, now - before.at
    if rise < _LEAST_RISE or percent >= 100 or span < period * _LEAST_SPAN:
        return None
    return now + (100 - percent) * span / rise
