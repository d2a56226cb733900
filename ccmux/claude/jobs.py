"""Background jobs: `jobs/`, the roster and the session files merged, and which job a pane shows."""

from collections.abc import Mapping, Sequence

from msgspec import Raw, Struct
from msgspec.json import Decoder

from ccmux.claude import titles
from ccmux.claude.calls import brief
from ccmux.claude.commandline import Invocation
from ccmux.claude.decoding import decode, seconds
from ccmux.claude.sidecars import Dispatch, JobFile, Seed, SessionFile, Worker
from ccmux.model import State

FINISHED = ("done", "failed", "stopped")


class Roster(Struct, frozen=True, rename="camel"):
    """`daemon/roster.json`. Workers are decoded one by one, so that an odd one costs only itself."""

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
    hosted: bool  # its terminal host lives; a shell job has no other process on record
    session_id: str | None
    name: str | None
    cwd: str | None
    created: float
    updated: float
    is_active: bool  # its own file says that it has work in hand
    parked_pid: int | None  # of the process that handed its session over

    @property
    def is_history(self) -> bool:
        return self.state in FINISHED and self.file is None

    @property
    def state_without_session(self) -> State:
        if self.state == "working":
            return State.WORKING if self.hosted else State.SUSPENDED  # until it is respawned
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


def zombies(stored: Mapping[str, JobFile], daemon: Daemon) -> int:
    return len(set(daemon.workers) - daemon.live_workers - set(stored))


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
    hosted = job_id in daemon.live_workers
    will_run = (daemon.alive and job_id in daemon.workers) or (stored is None and hosted)
    stored = stored or JobFile("working")
    status = file.status if file else None
    if status == "busy":
        state = "working"
    elif stored.state in FINISHED:
        state = stored.state
    elif file is None and not will_run:
        state = "failed"
    else:
        state = "blocked" if status == "waiting" or stored.tempo == "blocked" else "working"
    live_name = file.name if file and file.name != job_id else None
    return BackgroundJob(
        id=job_id,
        state=state,
        file=file,
        hosted=hosted,
        # After /clear, `sessionId` here and in the roster is still the first one.
        session_id=brief(
            file and file.session_id, stored.resume_session_id, stored.session_id, worker.session_id
        ),
        name=brief(live_name, stored.name, seed.name, stored.intent, seed.intent),
        cwd=(file and file.cwd) or stored.cwd or worker.cwd,
        created=seconds(stored.created_at or worker.started_at),
        updated=seconds(stored.updated_at or worker.started_at),
        is_active=state == "working" and stored.tempo == "active",
        parked_pid=parked_pid,
    )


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
    return _only(named or (live if attached else []), watched_only=not named)


def _only(jobs: Sequence[BackgroundJob], *, watched_only: bool = False) -> BackgroundJob | None:
    if len(jobs) > 1 or watched_only:
        jobs = [job for job in jobs if job.file and not job.file.unwatched]
    return jobs[0] if len(jobs) == 1 else None
