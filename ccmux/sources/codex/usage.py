"""The usage figures in rollouts that no process has open: the account's latest may be in one of those."""

import time
from contextlib import suppress
from functools import lru_cache, reduce
from heapq import nlargest
from os.path import join

from ccmux.model.limits import Reading, with_reading
from ccmux.sources.codex.formats.records import readings_in, records
from ccmux.system.files import modified, names_in
from ccmux.system.tail import lines_back

_DAYS = 8  # the longest window is a week
_MOST_ROLLOUTS = 8
_END = 128 << 10


def past_readings(home: str) -> tuple[Reading, ...]:
    days = (
        time.strftime("sessions/%Y/%m/%d", time.localtime(time.time() - back * 86_400))
        for back in range(_DAYS)
    )
    paths = [join(home, day, name) for day in days for name in names_in(join(home, day))]
    found: tuple[Reading, ...] = ()
    for written, path in reversed(nlargest(_MOST_ROLLOUTS, ((modified(path) or 0, path) for path in paths))):
        found = reduce(with_reading, _readings_at_end(path, written), found)
    return found


@lru_cache(maxsize=4 * _MOST_ROLLOUTS)
def _readings_at_end(path: str, _written: float) -> list[Reading]:
    with suppress(OSError):
        lines = [line for line in next(lines_back(path, _END), b"").split(b"\n") if b'"used_percent"' in line]
        return [one for record in records(b"\n".join(lines)) if record for one in readings_in(record)]
    return []
