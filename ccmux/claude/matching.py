"""Finding a process's transcript where its session file is absent or stale (2.1.100 and older).

One transcript goes to one process. Where several could have written it, none gets it.
"""

from collections.abc import Sequence

from msgspec import Struct

from ccmux.claude.opening import Opening

_MOMENT = 2.0  # two traces this close in time belong to one act
_STARTUP = 5.0


class Claimant(Struct, frozen=True, kw_only=True):
    key: str
    started: float
    path: str | None = None  # the transcript that it is known to have had
    modified: float = 0.0  # of that transcript
    is_named: bool = False  # a file or an argument names its session, written yet or not
    status_at: float | None = None  # None for a version that reports no status
    title_at: float = 0.0
    teammate: tuple[str, str] | None = None


class Candidate(Struct, frozen=True):
    """An unclaimed transcript in the claimants' project folder."""

    path: str
    modified: float
    last_at: float  # of its last record: old files get fresh modification times too
    opening: Opening


def match(claimants: Sequence[Claimant], candidates: Sequence[Candidate]) -> dict[str, str]:
    """The transcript of each claimant that has moved on to one of the candidates."""
    held: dict[str, Candidate] = {}
    for candidate in sorted(candidates, key=lambda candidate: candidate.modified):
        able = [one for one in claimants if _could_write(one, held.get(one.key), candidate)]
        if chosen := _choose(able, held, candidate):
            held[chosen.key] = candidate
    return {key: candidate.path for key, candidate in held.items()}


def _could_write(claimant: Claimant, held: Candidate | None, candidate: Candidate) -> bool:
    opening = candidate.opening
    last_write = held.modified if held else claimant.modified
    if opening.teammate != claimant.teammate or candidate.last_at < claimant.started:
        return False
    if last_write > candidate.modified:
        return False
    if claimant.status_at is not None and not (
        opening.after_clear
        and opening.created - _MOMENT <= claimant.status_at <= candidate.modified + _MOMENT
    ):
        return False  # its status changes whenever it acts, and did not change with this file
    if opening.created < claimant.started:
        return claimant.status_at is None  # --continue, /resume or a fork
    if opening.after_clear:
        return last_write <= opening.created + _MOMENT
    return not (held or claimant.path or claimant.is_named)


def _choose(able: Sequence[Claimant], held: dict[str, Candidate], candidate: Candidate) -> Claimant | None:
    created = candidate.opening.created
    tie_breakers = (
        lambda one: True,
        lambda one: not candidate.opening.after_clear and not one.path and one.key not in held,
        lambda one: min(abs(one.title_at - created), abs(one.title_at - candidate.last_at)) < _MOMENT,
        lambda one: 0 <= created - one.started < _STARTUP,
    )
    for fits in tie_breakers:
        if len(fitting := list(filter(fits, able))) == 1:
            return fitting[0]
    return None


def match_startup_marks(starts: dict[str, float], marks: dict[str, float]) -> dict[str, str]:
    """A session id for each process, from the `todos/` files that 1.0 and 2.0 create as they start."""
    found: dict[str, str] = {}
    free = sorted(marks, key=marks.__getitem__)
    for key in sorted(starts, key=starts.__getitem__):
        mark = next((mark for mark in free if 0 <= marks[mark] - starts[key] < 2 * _STARTUP), None)
        if mark:
            free.remove(mark)
            found[key] = mark
    return found
