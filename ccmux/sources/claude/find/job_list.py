"""Which background jobs of one config directory are worth a look. The finished ones may be thousands."""

from collections.abc import Sequence

from ccmux.sources.base import FinishedJobs
from ccmux.sources.claude.find.config_dir import ConfigDir
from ccmux.sources.claude.formats import jobs, paths
from ccmux.sources.claude.formats.sidecars import SessionFile

_MOST_REMEMBERED = 32  # of the ends of jobs that have left the list


class JobList:
    def __init__(self, config_dir: ConfigDir) -> None:
        self.finished: dict[str, str] = {}  # by id: the last state of those that have been listed
        self.session_ids = frozenset[str]()  # of all jobs, whose transcripts are no recent sessions
        self._stored = config_dir.jobs
        self._listed: set[str] = set()
        self._wanted: set[str] = set()
        self._looked_through: object = None

    def update(
        self, daemon: jobs.Daemon, live: Sequence[SessionFile], wanted: FinishedJobs
    ) -> list[jobs.BackgroundJob]:
        """The jobs to list: those in the roster or a session file, and the finished that are wanted."""
        named = (job_id for file in live for job_id in (file.job_id, file.parked_job_id) if job_id)
        active = set(filter(paths.is_safe_id, {*daemon.workers, *named}))
        self._stored.follow(active | self._listed)
        self._stored.reload(self._listed - active)  # polling may not have seen how they ended
        self._look_through(wanted.id_starts)
        ids = (active | self._listed | self._wanted) & self._stored.values.keys()
        merged = jobs.merge({job_id: self._stored.values[job_id] for job_id in sorted(ids)}, daemon, live)
        kept = self._wanted | (self._listed | active if wanted.from_now_on else set())
        listed = [job for job in merged if not job.is_finished or job.id in kept]
        ended = {job.id: job.state for job in merged if job.is_finished}
        earlier = [item for item in self.finished.items() if item[0] not in ids]
        self.finished = dict(earlier[-_MOST_REMEMBERED:]) | ended
        self._listed = {job.id for job in listed} - self._wanted
        return listed

    def _look_through(self, id_starts: tuple[str, ...]) -> None:
        stored = self._stored.values
        if self._looked_through != (now := (self._stored.changes, id_starts)):
            self._looked_through = now
            ids = {key: job.resume_session_id or job.session_id or "" for key, job in stored.items()}
            self.session_ids = frozenset(ids.values())
            self._wanted = {key for key in ids if key.startswith(id_starts) or ids[key].startswith(id_starts)}
