"""Background jobs: `jobs/`, the roster and the session files merged, and which job a pane shows."""

from collections.abc import Collection, Mapping, Sequence

from msgspec import Raw, Struct
from msgspec.json import Decoder

from ccmux.model.session import State
from ccmux.sources.claude.formats import titles
from ccmux.sources.claude.formats.commandline import Invocation
from ccmux.sources.claude.formats.sidecars import Dispatch, InFlight, JobFile, Seed, SessionFile, Worker
from ccmux.sources.claude.formats.transcript.calls import brief
from ccmux.sources.common.decoding import decode, seconds

FINISHED = ("done", "failed", "stopped")


class Roster(Struct, frozen=True, rename="camel"):
    """`daemon/roster.json`. Workers are decoded one by one, so that an odd one does not hide the rest."""

    supervisor_pid: int | None = None
    workers: dict[str, Raw] = {}

    def readable_workers(self) -> dict[str, Worker]:
        decoded = {job_id: decode(_WORKER, raw) for job_id, raw in self.workers.items()}
        return {job_id: worker for job_id, worker in decoded.items() if worker}


ROSTER = Decoder(Roster)
_WORKER = Decoder(Worker)


class BackgroundJob(Struct, frozen=True, kw_only=True):
    id: str
    state: str  # in the words of `claude agents --json`
    file: SessionFile | None  # of its live session
    has_live_worker: bool  # the owner of its terminal; a shell job has no other process on record
    session_id: str | None
    name: str | None
    is_named: bool  # by its user
    cwd: str | None
    created: float | None
    updated: float | None
    is_active: bool  # its own file says that it has work to do
    is_at_rest: bool  # its own file says that nothing runs or is queued
    has_ended: bool  # its own file says so
    parked_pid: int | None  # of the process that handed its session over

    @property
    def is_finished(self) -> bool:
        """Whether it is over, and has no process left."""
        may_be_starting = self.parked_pid is not None and not self.has_ended  # no roster has it at first
        return self.state in FINISHED and self.file is None and not may_be_starting

    @property
    def state_without_session(self) -> State:
        if self.state == "working":
            return State.WORKING if self.has_live_worker else State.SUSPENDED  # until it is respawned
        return {"blocked": State.WAITING, "failed": State.FAILED}.get(self.state, State.ENDED)


class Daemon(Struct, frozen=True):
    """The roster, checked against the process table."""

    alive: bool = False
    workers: Mapping[str, Worker] = {}
    live_workers: frozenset[str] = frozenset()


def merge(stored: Mapping[str, JobFile], daemon: Daemon, live: Sequence[SessionFile]) -> list[BackgroundJob]:
    files = {file.job_id: file for file in live if file.job_id and file.is_worker}
    unrecorded = [
        job_id
        for job_id in sorted({*daemon.live_workers, *files} - set(stored))
        if _has_real_work(daemon.workers.get(job_id), files.get(job_id))
    ]
    parked = {file.parked_job_id: file.pid for file in live}
    return [
        _job(job_id, stored.get(job_id), daemon, files.get(job_id), parked.get(job_id))
        for job_id in (*stored, *unrecorded)
    ]


def zombies(stored: Collection[str], daemon: Daemon) -> int:
    return sum(job_id not in stored for job_id in daemon.workers.keys() - daemon.live_workers)


def _has_real_work(worker: Worker | None, file: SessionFile | None) -> bool:
    """For a job with no state.json. A spare gets one when it is claimed, but its source stays `spare`."""
    if worker is None:
        return file is not None and not file.spare and file.status in ("busy", "waiting")
    return not worker.dying and (worker.dispatch is None or worker.dispatch.source != "spare")


def _job(
    job_id: str, stored: JobFile | None, daemon: Daemon, file: SessionFile | None, parked_pid: int | None
) -> BackgroundJob:
    worker = daemon.workers.get(job_id) or Worker(0)
    seed = (worker.dispatch or Dispatch()).seed or Seed()
    has_live_worker = job_id in daemon.live_workers
    will_run = (daemon.alive and job_id in daemon.workers) or (stored is None and has_live_worker)
    stored = stored or JobFile("working")
    state = _state(stored, file, will_run=will_run)
    live_name = file.name if file and file.name != job_id else None
    name_source = file.name_source if file and live_name else stored.name_source
    # After /clear, `sessionId` in the job's file and in the roster is still the first one.
    session_ids = (file and file.session_id, stored.resume_session_id, stored.session_id, worker.session_id)
    return BackgroundJob(
        id=job_id,
        state=state,
        file=file,
        has_live_worker=has_live_worker,
        session_id=brief(*session_ids),
        name=brief(live_name, stored.name, seed.name, stored.intent, seed.intent),
        is_named=name_source == "user",
        cwd=(file and file.cwd) or stored.cwd or worker.cwd,
        created=seconds(stored.created_at or worker.started_at),
        updated=seconds(stored.updated_at or worker.started_at),
        is_active=state == "working" and stored.tempo == "active",
        is_at_rest=stored.in_flight == InFlight(),
        has_ended=stored.state in FINISHED,
        parked_pid=parked_pid,
    )


def _state(stored: JobFile, file: SessionFile | None, *, will_run: bool) -> str:
    """As `claude agents --json` works it out."""
    status = file.status if file else None
    if status == "busy":
        return "working"
    if stored.state in FINISHED:
        return stored.state
    if file is None and not will_run:
        return "failed"
    return "blocked" if status == "waiting" or stored.tempo == "blocked" else "working"


def shown_job(
    jobs: Sequence[BackgroundJob], invocation: Invocation, title: str, attached: bool
) -> BackgroundJob | None:
    """The job on a viewer's screen, or None if that is ambiguous. No file links the two.

    `attached` is whether the attach journal names the viewer. With no title to go by, that and a
    single watched job are proof enough.
    """
    live = [job for job in jobs if job.file]
    if target := invocation.target:
        by_id = [job for job in jobs if job.id.startswith(target) or job.session_id == target]
        return _only(by_id or [job for job in live if target.lower() in (job.name or "").lower()])
    if titles.is_agents_list(title):
        return None
    name = titles.without_glyph(title)
    named = [job for job in live if job.file and name in (job.name, job.file.name)]
    if named:
        return _only(named)
    return _only(_watched(live)) if attached else None


def _watched(jobs: Sequence[BackgroundJob]) -> list[BackgroundJob]:
    return [job for job in jobs if job.file and not job.file.unwatched]


def _only(jobs: Sequence[BackgroundJob]) -> BackgroundJob | None:
    """The one job, or of several the one that somebody watches."""
    if len(jobs) > 1:
        jobs = _watched(jobs)
    return jobs[0] if len(jobs) == 1 else None
