"""A session's state: the session file's word where it has one, else the transcript's and the title's."""

from collections.abc import Sequence

from msgspec import Struct

from ccmux.model import BUSY, Agent, State, Tool
from ccmux.sources.claude.formats import titles
from ccmux.sources.claude.formats.jobs import BackgroundJob
from ccmux.sources.claude.formats.sidecars import SessionFile
from ccmux.sources.claude.formats.tracker import Tracker, Turn
from ccmux.times import earliest, is_before, is_since, latest, plus

RESTING_STATUSES = ("idle", "shell")
KNOWN_STATUSES = ("busy", "waiting", *RESTING_STATUSES)
NEWEST_KNOWN = (2, 1, 358)
SETTLED = 1.0  # how long an end must stand when more work is likely to follow it
_BLIP = 0.3  # the status reads idle for up to 250 ms between two turns
_JOB_START = 10.0  # the longest that a worker is given to begin
_REASONS = {"permission prompt": "permission", "input needed": "question"}
_ASKING_TOOLS = {"AskUserQuestion": "question", "ExitPlanMode": "permission"}
_TITLE_SPINS_SINCE = (2, 1, 100)


class Evidence(Struct, frozen=True, kw_only=True):
    now: float
    main: Tracker
    agents: Sequence[Agent]
    tools: Sequence[Tool]
    started: float | None = None  # of the process
    file: SessionFile | None = None
    job: BackgroundJob | None = None
    status_at: float | None = None
    title: str = ""
    title_at: float | None = None
    gets_keys: bool = True
    was: State | None = None
    agents_seen_at: float | None = None


class Verdict(Struct, frozen=True):
    state: State
    since: float | None
    reason: str | None = None
    until: float | None = None  # when it lapses, even if nothing more happens


def release(version: str | None) -> tuple[int, ...]:
    parts = (version or "").partition("-")[0].split(".")
    return tuple(int(part) for part in parts if part.isdecimal() and len(part) < 9)


def judge(seen: Evidence) -> Verdict:
    if seen.job is None:
        return _of_process(seen)
    verdict = _of_process(seen) if seen.file else Verdict(seen.job.state_without_session, seen.job.updated)
    return _while_handed_over(seen, seen.job, verdict) or _at_rest_in_job(seen, seen.job, verdict) or verdict


def _while_handed_over(seen: Evidence, job: BackgroundJob, verdict: Verdict) -> Verdict | None:
    """A job made from a parked session reads failed, blocked and idle in turn, before any work goes on."""
    if job.parked_pid is None or job.created is None:
        return None
    until: float | None = job.created + _JOB_START
    if seen.file and seen.file.status:
        has_begun = verdict.state is not State.IDLE or seen.was not in (None, State.SUSPENDED)
        if has_begun or seen.status_at is None:
            return None
        until = earliest(until, seen.status_at + SETTLED)
    if job.created - SETTLED < seen.now and is_before(seen.now, until):
        return Verdict(State.SUSPENDED, job.created, until=until)
    return None


def _at_rest_in_job(seen: Evidence, job: BackgroundJob, verdict: Verdict) -> Verdict | None:
    if verdict.state is not State.IDLE or verdict.reason:
        return None
    began, answered = latest(job.created, seen.started), seen.main.responded_at
    has_answered = answered is not None and is_since(answered, began)
    # A new worker reports idle before it takes up its prompt.
    if began and job.is_active and not has_answered and began - SETTLED < seen.now < began + _JOB_START:
        return Verdict(State.WORKING, job.created, until=began + _JOB_START)
    # Before any answer, "blocked" only means that it has not been given a prompt.
    if job.state == "blocked" and has_answered and is_since(job.updated, answered):
        return Verdict(State.WAITING, job.updated, "question")
    return None


def _of_process(seen: Evidence) -> Verdict:
    status = seen.file.status if seen.file else None
    waiting_for = seen.file.waiting_for if seen.file else None
    if status == "busy":
        return Verdict(State.WORKING, seen.status_at)
    if status == "waiting" and waiting_for != "dialog open":
        return Verdict(State.WAITING, seen.status_at, _REASONS.get(waiting_for or "", waiting_for))
    if status == "waiting":
        # A menu that the user opened needs nobody, but it hides whether work goes on behind it.
        goes_on = seen.agents or (seen.was is not State.IDLE and _in_turn(seen))
        return Verdict(State.WORKING, seen.status_at) if goes_on else _at_rest(seen, seen.status_at)
    if status in RESTING_STATUSES:
        return _after_blip(seen)
    return _without_status(seen)


def _is_current(seen: Evidence) -> bool:
    """Whether the transcript's last turn is this process's, rather than one that it resumed."""
    main = seen.main
    return is_since(latest(main.prompted_at, main.responded_at, main.turn_since), seen.started)


def _in_turn(seen: Evidence) -> bool:
    return _is_current(seen) and seen.main.turn is Turn.OPEN


def _at_rest(seen: Evidence, since: float | None) -> Verdict:
    if _is_current(seen) and seen.main.turn is Turn.FAILED:
        return Verdict(State.FAILED, since)
    if seen.main.command not in (None, "compact") and is_since(seen.main.last_at, seen.started):
        return Verdict(State.IDLE, since, "command")  # the status was busy, but no turn ran
    # Esc before any output writes nothing, and leaves the request unanswered.
    requested_at = seen.main.work.requested_at
    is_unanswered = _in_turn(seen) and not is_since(seen.main.responded_at, requested_at)
    interrupted = is_unanswered or (_is_current(seen) and seen.main.turn is Turn.INTERRUPTED)
    return Verdict(State.IDLE, since, "interrupted" if interrupted else None)


def _after_blip(seen: Evidence) -> Verdict:
    if seen.status_at is None:
        return _at_rest(seen, None)
    last_end = next(reversed(seen.main.work.ends.values()), None)
    work_just_ended = is_before(seen.status_at - SETTLED, latest(seen.agents_seen_at, last_end))
    more_is_likely = bool(seen.agents) or work_just_ended or _in_turn(seen)
    until = seen.status_at + (SETTLED if more_is_likely else _BLIP)
    was_busy = seen.was in BUSY or (seen.was is None and _is_current(seen))
    if was_busy and seen.now < until:
        return Verdict(State.WORKING, seen.main.turn_since or seen.status_at, until=until)
    return _at_rest(seen, seen.status_at)


def _is_fresh(moment: float | None, now: float) -> bool:
    return moment is not None and moment <= now < moment + SETTLED


def _without_status(seen: Evidence) -> Verdict:
    main = seen.main
    since = latest(main.turn_since, seen.started)
    if titles.is_spinning(seen.title):
        return Verdict(State.WORKING, since)
    turn_is_live = _is_current(seen) and main.turn in (Turn.OPEN, Turn.PROBABLY_OVER)
    tools = [tool for tool in seen.tools if tool.agent is None and turn_is_live]
    if asking := next((tool for tool in tools if tool.name in _ASKING_TOOLS), None):
        return Verdict(State.WAITING, asking.started or since, _ASKING_TOOLS[asking.name])
    if titles.is_resting(seen.title) and release(main.version) >= _TITLE_SPINS_SINCE and _in_turn(seen):
        return _stopped_in_mid_turn(seen, since)
    if seen.agents or tools or _in_turn(seen):
        return Verdict(State.WORKING, since)
    if seen.was is State.WORKING and _is_fresh(main.last_at, seen.now):
        return Verdict(State.WORKING, since, until=plus(main.last_at, SETTLED))
    return _at_rest(seen, latest(main.last_at, since) if main.turn is Turn.PROBABLY_OVER else since)


def _stopped_in_mid_turn(seen: Evidence, since: float | None) -> Verdict:
    """The spinner has stopped with the turn unfinished: a dialog is open, or Esc was pressed."""
    last_sign = latest(seen.title_at, seen.main.last_at)  # records trail the title
    if _is_fresh(last_sign, seen.now):
        return Verdict(State.WORKING, since, until=plus(last_sign, SETTLED))
    blocks = any(not launch.background for launch in seen.main.work.running.values())
    if any(tool.agent is None or blocks for tool in seen.tools):
        return Verdict(State.WAITING, seen.main.last_at, "permission")
    if seen.agents:
        return Verdict(State.WORKING, since)
    # A permission prompt whose call is held back leaves the same files as Esc before any output.
    # Only this tells them apart: nobody can have pressed Esc in a pane that gets no keys.
    if seen.was is State.WAITING or (seen.was is State.WORKING and not seen.gets_keys):
        return Verdict(State.WAITING, seen.main.last_at, "permission")
    return Verdict(State.IDLE, seen.main.last_at, "interrupted")
