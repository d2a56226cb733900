"""Finding a process's transcript where its session file is absent or stale (2.1.100 and older).

One transcript goes to one process. Where several could have written it, none gets it.
"""

from collections.abc import Iterable, Sequence

from msgspec import Struct

from ccmux.model.times import is_before
from ccmux.sources.claude.formats.transcript.opening import Opening

_MOMENT = 2.0  # two changes this close in time have the same cause
_STARTUP = 5.0
_FINAL_WRITE_DELAY = 2.0  # /clear may add a last record to the old file just after it begins the new one
_PLUGIN_FOLDERS = ("claude-plugins", "claude-mem")  # plugins run sessions of their own there


class Claimant(Struct, frozen=True, kw_only=True):
    key: str
    started: float
    path: str | None = None  # the transcript that it is known to have had
    modified: float | None = None  # of that transcript
    is_named: bool = False  # a file or an argument names its session, even if that has no transcript yet
    reports_status: bool = False
    status_at: float | None = None
    title_at: float | None = None  # when its pane's title last changed
    teammate: tuple[str, str] | None = None


class Candidate(Struct, frozen=True):
    """An unclaimed transcript in the claimants' project folder."""

    path: str
    modified: float
    last_at: float | None  # of its last record: old files get fresh modification times too
    opening: Opening


def match(claimants: Sequence[Claimant], candidates: Sequence[Candidate]) -> dict[str, str]:
    """The transcript of each claimant that has moved on to one of the candidates."""
    held: dict[str, Candidate] = {}  # by claimant
    for candidate in sorted(candidates, key=lambda candidate: candidate.modified):
        able = [
            claimant for claimant in claimants if _could_write(claimant, held.get(claimant.key), candidate)
        ]
        if chosen := _choose(able, held, candidate):
            held[chosen.key] = candidate
    return {key: candidate.path for key, candidate in held.items()}


def _could_write(claimant: Claimant, held: Candidate | None, candidate: Candidate) -> bool:
    opening, created = candidate.opening, candidate.opening.created
    if created is None or candidate.last_at is None or opening.teammate != claimant.teammate:
        return False
    last_write = held.modified if held else claimant.modified
    if candidate.last_at < claimant.started or is_before(candidate.modified, last_write):
        return False
    is_older_than_process = created < claimant.started  # --continue, /resume or a fork
    if claimant.reports_status:
        # Its status changes whenever it acts, so only a /clear that changed it can have made this file.
        earliest, latest = created - _MOMENT, candidate.modified + _MOMENT
        changed_with_it = claimant.status_at is not None and earliest <= claimant.status_at <= latest
        if is_older_than_process or not (opening.after_clear and changed_with_it):
            return False
    if is_older_than_process:
        return True
    if opening.after_clear:
        return not is_before(created + _MOMENT, last_write)
    return not (held or claimant.path or claimant.is_named)


def _choose(able: Sequence[Claimant], held: dict[str, Candidate], candidate: Candidate) -> Claimant | None:
    """The only one that could have written it, or the only one that some sign points to."""
    created = candidate.opening.created

    def has_none_yet(claimant: Claimant) -> bool:
        return not candidate.opening.after_clear and not claimant.path and claimant.key not in held

    def changed_title_with_it(claimant: Claimant) -> bool:
        moments = [moment for moment in (created, candidate.last_at) if moment is not None]
        title_at = claimant.title_at
        return title_at is not None and any(abs(title_at - moment) < _MOMENT for moment in moments)

    def started_just_before(claimant: Claimant) -> bool:
        return created is not None and 0 <= created - claimant.started < _STARTUP

    if len(able) == 1:
        return able[0]
    for sign in (has_none_yet, changed_title_with_it, started_just_before):
        if len(fitting := list(filter(sign, able))) == 1:
            return fitting[0]
    return None


def match_startup_todos(starts: dict[str, float], todos: dict[str, float]) -> dict[str, str]:
    """A session id for each process, from the `todos/` files that 1.0 and 2.0 create as they start."""
    found: dict[str, str] = {}
    free = sorted(todos, key=todos.__getitem__)
    for key in sorted(starts, key=starts.__getitem__):
        in_time = (todo_id for todo_id in free if 0 <= todos[todo_id] - starts[key] < 2 * _STARTUP)
        if todo_id := next(in_time, None):
            free.remove(todo_id)
            found[key] = todo_id
    return found


def is_plugin_folder(folder: str) -> bool:
    return any(name in folder for name in _PLUGIN_FOLDERS)


def is_superseded(modified: float, others: Iterable[Opening]) -> bool:
    """Whether another session of the project began after this one's last update."""
    before_final_write = modified - _FINAL_WRITE_DELAY
    return any(is_before(before_final_write if new.after_clear else modified, new.created) for new in others)
