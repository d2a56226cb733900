"""A session's state: by the session file's status where it has one, else by the transcript and the title.

Invariants:
- Waiting, failed and idle each need a record, a status or a dialog that says so. With none, it is unknown.
- `event_at` is set only where the user should hear of it: an idle session has one only if it has answered.
- The session file and the transcript are written separately, and either may be the one that lags.
"""

from collections.abc import Collection, Mapping, Sequence

from msgspec import Struct
from msgspec.structs import replace

from ccmux.model.session import BUSY, Agent, State, Tool
from ccmux.model.times import earliest, is_before, is_since, latest, plus
from ccmux.sources.claude.formats import titles, versions
from ccmux.sources.claude.formats.jobs import BackgroundJob
from ccmux.sources.claude.formats.sidecars import SessionFile
from ccmux.sources.claude.formats.transcript.calls import ASKING_TOOLS
from ccmux.sources.claude.formats.transcript.tracker import Tracker, Turn
from ccmux.sources.common.decoding import seconds

RESTING_STATUSES = ("idle", "shell")
KNOWN_STATUSES = ("busy", "waiting", *RESTING_STATUSES)
SETTLED = 1.0  # how long an end must stand when more work may follow it
LONGEST_LAG = 5.0  # of one of Claude Code's files behind the other, on a slow machine
_BLIP = 0.3  # the status reads idle for up to 250 ms between two turns
_PROMPT_START = 60.0  # the longest that a prompt which is known to wait is given to begin
_JOB_START = 10.0  # the same for a job's worker
_ABANDONED = 1800.0  # with no process to ask, a turn that has been silent this long is over
_COPIED = 30.0  # a file that changed this long after its newest record was not written by its agent
_QUIET = (State.IDLE, State.UNKNOWN)
_REASONS = {"permission prompt": "permission", "input needed": "question"}


class Evidence(Struct, frozen=True, kw_only=True):
    now: float
    main: Tracker
    agents: Sequence[Agent]
    tools: Sequence[Tool]
    paused: Collection[str] = ()  # the agents that wait for commands of their own
    started: float | None = None  # of the process
    has_first_prompt: bool = False  # its arguments hold a prompt, and it has not been seen at work yet
    file: SessionFile | None = None
    job: BackgroundJob | None = None
    teammates: Mapping[str, bool] | None = None  # of a lead, by the team's file: whether each is at work
    is_active_teammate: bool = False
    status_at: float | None = None
    status_seen_at: float | None = None  # later than `status_at` where the file landed late
    title: str = ""
    title_at: float | None = None
    title_spins: bool = False  # whenever this process works
    has_startup_dialog: bool = False
    request: str | None = None  # what a dialog on its screen asks for
    is_at_prompt: bool = False  # by its screen
    was: State | None = None
    agents_seen_at: float | None = None
    may_be_abandoned: bool = False  # only its transcript says that it runs
    written_at: float | None = None  # of that transcript
    is_renamed: bool = False  # its last records are of another session than its name says
    is_shared: bool = False  # another process had the transcript too, at its last record


class Verdict(Struct, frozen=True):
    state: State
    since: float | None
    reason: str | None = None
    until: float | None = None  # when it lapses, even if nothing more happens
    event_at: float | None = None


def judge(facts: Evidence) -> Verdict:
    if facts.job is None:
        return _unless_abandoned(facts, _of_process(facts))
    stored = Verdict(facts.job.state_without_session, facts.job.updated, event_at=facts.job.updated)
    verdict = _of_process(facts) if facts.file else stored
    of_job = _while_handed_over(facts, facts.job, verdict) or _at_rest_in_job(facts, facts.job, verdict)
    return _unless_abandoned(facts, of_job or verdict)


def _unless_abandoned(facts: Evidence, verdict: Verdict) -> Verdict:
    if not facts.may_be_abandoned or verdict.state not in BUSY or verdict.until:
        return verdict
    active = earliest(facts.written_at, facts.main.newest_at)
    is_copy = facts.is_renamed or is_before(plus(active, _COPIED), facts.written_at)
    if not is_copy and is_before(facts.now, lapses := plus(active, _ABANDONED)):
        return replace(verdict, until=lapses)
    return Verdict(State.UNKNOWN, active)


def with_steady_times(verdict: Verdict, before: Verdict | None, now: float) -> Verdict:
    """`since` stays for as long as the state does. A request with no stamp of its own goes by that."""
    since, is_waiting = verdict.since, verdict.state is State.WAITING
    if before:
        is_new_request = is_waiting and verdict.event_at not in (None, before.event_at)
        is_plausible = since is not None and since <= now and (before.since is None or before.since < since)
        if (before.state, before.reason) == (verdict.state, verdict.reason) and not is_new_request:
            since = before.since or since
        elif not is_plausible:
            since = now
    lacks_stamp = is_waiting and verdict.event_at is None
    return replace(verdict, since=since, event_at=since if lacks_stamp else verdict.event_at)


def _while_handed_over(facts: Evidence, job: BackgroundJob, verdict: Verdict) -> Verdict | None:
    """A job made from a parked session reads failed, blocked and idle in turn, before any work goes on."""
    if job.parked_pid is None or job.created is None:
        return None
    until: float | None = job.created + _PROMPT_START
    if facts.file and facts.file.status:
        has_answered = is_before(job.created, facts.main.responded_at)
        has_begun = has_answered or verdict.state not in _QUIET or facts.was not in (None, State.SUSPENDED)
        if has_begun or facts.status_at is None:
            return None
        # Its worker reports idle before it takes over the running agents: for seconds, on a busy machine.
        until = earliest(until, facts.status_at + (SETTLED if job.is_at_rest else _JOB_START))
    if job.created - SETTLED < facts.now and is_before(facts.now, until):
        return Verdict(State.SUSPENDED, job.created, until=until)
    return None


def _at_rest_in_job(facts: Evidence, job: BackgroundJob, verdict: Verdict) -> Verdict | None:
    if verdict.state not in _QUIET or verdict.reason:
        return None
    began, answered = latest(job.created, facts.started), facts.main.responded_at
    has_answered = answered is not None and is_since(answered, began)
    # A new worker reports idle before it takes up its prompt.
    if began and job.is_active and not has_answered and began - SETTLED < facts.now < began + _JOB_START:
        return Verdict(State.WORKING, job.created, until=began + _JOB_START)
    # Before any answer, "blocked" only means that it has not been given a prompt.
    if job.state == "blocked" and has_answered and is_since(job.updated, answered):
        return Verdict(State.WAITING, job.updated, "question", event_at=answered)
    return None


def _of_process(facts: Evidence) -> Verdict:
    status = facts.file.status if facts.file else None
    if status == "busy":
        return _lead_at_rest(facts) or Verdict(State.WORKING, facts.status_at)
    if status == "waiting":
        return _waiting(facts)
    if status == "shell" and any(agent.id in facts.paused for agent in facts.agents):
        return Verdict(State.WORKING, facts.status_at)
    if status in RESTING_STATUSES:
        return _about_to_work(facts) or _at_rest(facts, facts.status_at)
    return _without_status(facts)


def _waiting(facts: Evidence) -> Verdict:
    assert facts.file
    waiting_for = facts.file.waiting_for
    if waiting_for != "dialog open":
        reason = _REASONS.get(waiting_for or "", waiting_for)
        # Before 2.1.200 the only stamp is `updatedAt`, which a new name moves too.
        return Verdict(State.WAITING, facts.status_at, reason, event_at=seconds(facts.file.status_updated_at))
    # A menu that the user opened needs nobody, but it hides whether work goes on behind it.
    goes_on = facts.agents or (facts.was is not State.IDLE and _in_turn(facts))
    return Verdict(State.WORKING, facts.status_at) if goes_on else _at_rest(facts, facts.status_at)


def _is_current(facts: Evidence) -> bool:
    """Whether the transcript's last turn is this process's, rather than one that it resumed."""
    main = facts.main
    last_act = latest(main.prompted_at, main.responded_at, main.turn_since)
    return last_act is not None and is_since(last_act, facts.started)


def _in_turn(facts: Evidence) -> bool:
    return _is_current(facts) and facts.main.turn is Turn.OPEN


def _may_end_with_anothers_turn(facts: Evidence) -> bool:
    """The end of a shared transcript is this process's only if it came to rest at about that time."""
    if not facts.is_shared:
        return False
    if facts.file and is_before(facts.main.prompted_at, seconds(facts.file.started_at)):
        return True
    rested_at, last_at = facts.status_at or facts.title_at, facts.main.last_at
    return rested_at is None or last_at is None or not -SETTLED < rested_at - last_at < LONGEST_LAG


def _at_rest(facts: Evidence, since: float | None) -> Verdict:
    main = facts.main
    if _may_end_with_anothers_turn(facts):
        return Verdict(State.IDLE, since)
    if _is_current(facts) and main.turn is Turn.FAILED:
        return Verdict(State.FAILED, since, event_at=main.failure.at if main.failure else None)
    answered_at = main.answered_at if is_since(main.answered_at, facts.started) else None
    if main.command not in (None, "compact") and is_since(main.last_at, facts.started):
        return Verdict(State.IDLE, since, "command", event_at=answered_at)  # the status was busy for no turn
    # Esc before any output writes nothing, and leaves the request unanswered.
    is_unanswered = _in_turn(facts) and not is_since(main.responded_at, main.work.requested_at)
    is_interrupted = is_unanswered or (_is_current(facts) and main.turn is Turn.INTERRUPTED)
    return Verdict(State.IDLE, since, "interrupted" if is_interrupted else None, event_at=answered_at)


def _lead_at_rest(facts: Evidence) -> Verdict | None:
    """A lead's status stays busy for as long as a teammate lives in a pane of its own."""
    main = facts.main
    if facts.teammates is None:
        teammates = main.teammates
    else:  # the team's file says so first, but the lead has yet to hear of it
        teammates = {
            name: works or main.teammates.get(name, False) for name, works in facts.teammates.items()
        }
    has_own_work = facts.agents or _in_turn(facts) or main.queue.last_queued(notices=False)
    is_new_work = is_before(plus(main.last_at, SETTLED), facts.status_at)
    if not teammates or any(teammates.values()) or has_own_work or is_new_work:
        return None
    return _at_rest(facts, main.turn_since)


def _about_to_work(facts: Evidence) -> Verdict | None:
    """The status reads idle between two turns, and before the first."""
    until = plus(latest(facts.status_at, facts.status_seen_at), _patience(facts))
    if is_before(facts.now, until):
        since = facts.main.turn_since if _is_current(facts) else facts.status_at
        return Verdict(State.WORKING, since, until=until)
    return None


def _patience(facts: Evidence) -> float:
    """For how long an idle status is not believed."""
    main = facts.main

    def is_of_this_process(moment: float | None) -> bool:
        return moment is not None and is_since(moment, facts.started)

    has_acted = is_of_this_process(main.responded_at) or (main.command and is_of_this_process(main.last_at))
    prompted_at = latest(seconds(facts.file.prompted_at) if facts.file else None, main.asked_at)
    was_prompted = is_of_this_process(prompted_at) and is_since(facts.status_at, prompted_at)
    if facts.has_first_prompt and not (has_acted or was_prompted):
        return _PROMPT_START
    if facts.is_shared:  # the signs below may be the other process's
        return _BLIP if facts.was in BUSY else 0
    if is_of_this_process(main.queue.last_queued(notices=False)) and main.turn is not Turn.FAILED:
        return _PROMPT_START
    is_being_woken = is_of_this_process(latest(main.queue.taken_at, main.queue.last_queued(notices=True)))
    status_lags = _in_turn(facts) and is_before(
        facts.status_at, latest(main.asked_at, main.work.requested_at)
    )
    if is_being_woken or status_lags:
        return LONGEST_LAG
    was_busy = facts.was in BUSY or (facts.was is None and _is_current(facts))
    if not was_busy:
        return 0
    last_end = next(reversed(main.work.ends.values()), None)
    work_just_ended = is_before(plus(facts.status_at, -SETTLED), latest(facts.agents_seen_at, last_end))
    return SETTLED if facts.agents or work_just_ended or _in_turn(facts) else _BLIP


def _is_fresh(moment: float | None, now: float) -> bool:
    return moment is not None and moment <= now < moment + SETTLED


def _without_status(facts: Evidence) -> Verdict:
    main = facts.main
    since = latest(main.turn_since, facts.started)
    if facts.has_startup_dialog:
        return Verdict(State.WAITING, facts.started, "permission", event_at=facts.started)
    if titles.is_spinning(facts.title):
        return Verdict(State.WORKING, since)
    turn_is_live = _is_current(facts) and main.turn in (Turn.OPEN, Turn.PROBABLY_OVER)
    tools = [tool for tool in facts.tools if tool.agent is None and turn_is_live]
    if asking := next((tool for tool in tools if tool.name in ASKING_TOOLS), None):
        return Verdict(State.WAITING, asking.started or since, ASKING_TOOLS[asking.name])
    if facts.request:
        asked_at = latest(main.last_at, *(tool.started for tool in facts.tools))
        return Verdict(State.WAITING, asked_at, facts.request)
    if _may_end_with_anothers_turn(facts):
        return Verdict(State.UNKNOWN, facts.title_at)
    if facts.title_spins and titles.is_resting(facts.title) and _in_turn(facts):
        return _stopped_in_mid_turn(facts, since)
    if facts.agents or tools or _in_turn(facts) or facts.is_active_teammate:
        return Verdict(State.WORKING, since)
    if facts.was is State.WORKING and _is_fresh(main.last_at, facts.now):
        return Verdict(State.WORKING, since, until=plus(main.last_at, SETTLED))
    if not _is_current(facts) and main.command is None:
        return Verdict(State.UNKNOWN, facts.started)
    return _at_rest(facts, latest(main.last_at, since) if main.turn is Turn.PROBABLY_OVER else since)


def _stopped_in_mid_turn(facts: Evidence, since: float | None) -> Verdict:
    """The spinner has stopped with the turn unfinished: a dialog is open, or Esc was pressed."""
    last_sign = latest(facts.title_at, facts.main.last_at)  # records trail the title
    if _is_fresh(last_sign, facts.now):
        return Verdict(State.WORKING, since, until=plus(last_sign, SETTLED))
    blocks = any(not launch.background for launch in facts.main.work.running.values())
    if any(tool.agent is None or blocks for tool in facts.tools):
        return Verdict(State.WAITING, facts.main.last_at, "permission")
    if facts.agents:
        return Verdict(State.WORKING, since)
    # Esc before any output leaves the same files as a dialog whose call is held back.
    if facts.is_at_prompt:
        return Verdict(State.IDLE, facts.main.last_at, "interrupted")
    return Verdict(State.UNKNOWN, facts.main.last_at)


def title_always_spins(version: str | None) -> bool:
    """Later versions spin it only sometimes, and have a status to go by."""
    return versions.TITLE_SPINS_SINCE <= versions.release(version) < versions.STATUS_SINCE
