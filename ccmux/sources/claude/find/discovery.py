"""The list of one config directory's sessions: live processes, background jobs, then recent transcripts."""

from collections.abc import Iterator, Mapping

from msgspec.structs import replace

from ccmux.model.screen import Pane
from ccmux.model.session import Kind
from ccmux.model.times import earliest
from ccmux.sources.base import FinishedJobs, Inputs
from ccmux.sources.claude.find.claims import Claims, ExitLog
from ccmux.sources.claude.find.config_dir import ConfigDir
from ccmux.sources.claude.find.exits import UnrecordedExits
from ccmux.sources.claude.find.job_list import JobList
from ccmux.sources.claude.find.listing import Listing
from ccmux.sources.claude.find.processes import ClaudeProcess, ProcessScan
from ccmux.sources.claude.formats import jobs, matching, paths
from ccmux.sources.claude.formats.sidecars import SessionFile, TeamFile
from ccmux.sources.common.argv import is_script
from ccmux.sources.common.decoding import seconds


class Discovery:
    def __init__(self, config_dir: ConfigDir, processes: ProcessScan, exits: ExitLog) -> None:
        self.config_dir = config_dir
        self.zombies = 0
        self.jobs = JobList(config_dir)
        self.expires_at: float | None = None  # when the next recent session grows too old
        self._processes = processes
        self._claims = Claims(config_dir, exits)
        self._exits = exits
        self._unrecorded_exits = UnrecordedExits(config_dir)

    def sessions(self, inputs: Inputs, title_times: Mapping[str, float], now: float) -> list[Listing]:
        processes, panes = self._processes, inputs.panes
        files = self.config_dir.session_files.values.values()
        owners = [(processes.owner(file), file) for file in files]
        # From here on a file has the pid that we see, also if it was written in a sandbox.
        live = {owner.pid: (owner, replace(file, pid=owner.pid)) for owner, file in owners if owner}
        own: dict[int, tuple[ClaudeProcess, SessionFile | None, list[Pane]]] = {
            pid: (claude, file, []) for pid, (claude, file) in live.items() if _is_own_session(file)
        }
        viewers = []
        for pane_id, claude in processes.in_panes.items():
            pid = claude.pid
            if pid in own:
                own[pid][2].append(panes[pane_id])
            elif claude.config_dir == self.config_dir.path and (pid in live or claude.invocation.viewer):
                viewers.append((panes[pane_id], claude))
            elif claude.config_dir == self.config_dir.path and not processes.has_file_elsewhere(pid):
                own[pid] = claude, None, [panes[pane_id]]
        running, teams = {}, self.config_dir.teams
        teammates = filter(None, (claude.invocation.teammate for claude, *_ in own.values()))
        teams.follow({team for team, _ in teammates if paths.is_safe_id(team)})
        for claude, file, shown_in in own.values():
            listing = self._of_process(claude, file)
            if shown_in:
                pane = shown_in[0]
                listing = replace(
                    listing,
                    panes=(pane.id,),
                    title=pane.title,
                    title_at=title_times.get(pane.id),
                )
            running[listing.key] = replace(listing, team=_team_of(claude, file, teams.values)), claude
        background = list(self._jobs(live, viewers, inputs.finished_jobs))
        dead = [file for owner, file in owners if owner is None and not processes.is_foreign(file)]
        parked = [file for _, file in live.values() if not _is_own_session(file)]
        claimed = self._claims.settle(running, background, self.jobs.session_ids, [*dead, *parked], now)
        # A script called `claude` may lead to a container or another machine, whose state is unknown.
        scripts = {key for key, (_, claude) in running.items() if is_script(claude.process.argv)}
        proven = (listing for listing in claimed if listing.session_id or listing.key not in scripts)
        taken = {listing.pid for listing in claimed if listing.session_id}
        return [*proven, *self._recent(now, inputs.settings.idle_timeout, taken)]

    def _of_process(self, claude: ClaudeProcess, file: SessionFile | None) -> Listing:
        process = claude.process
        prints = claude.invocation.prints or bool(file and (file.entrypoint or "").startswith("sdk"))
        return Listing(
            key=process.identity,
            kind=Kind.PRINT if prints else Kind.INTERACTIVE,
            config_dir=self.config_dir.path,
            session_id=file.session_id if file else None,
            evidence="its session file" if file and file.session_id else "",
            cwd=(file and file.cwd) or claude.cwd,
            name=file.name if file and file.name_source != "derived" else None,
            is_named=file is not None and file.name is not None and file.name_source in (None, "user"),
            started=process.started,
            # A process's start time moves with the clock; the time that it wrote down does not.
            cutoff=earliest(process.started, seconds(file.started_at) if file else None),
            claude=claude,
            file=file,
        )

    def _jobs(
        self,
        live: Mapping[int, tuple[ClaudeProcess, SessionFile]],
        viewers: list[tuple[Pane, ClaudeProcess]],
        wanted: FinishedJobs,
    ) -> Iterator[Listing]:
        stored, daemon = self.config_dir.jobs.values, self._processes.daemon(self.config_dir)
        self.zombies = jobs.zombies(stored, daemon)
        merged = self.jobs.update(daemon, [file for _, file in live.values()], wanted)
        shown = {
            pane.id: jobs.shown_job(merged, claude.invocation, pane.title, self._is_attached(claude))
            for pane, claude in viewers
            if not claude.process.stopped
        }
        for job in merged:
            worker = (
                self._of_process(*live[job.file.pid]) if job.file else Listing(key="", kind=Kind.BACKGROUND)
            )
            yield replace(
                worker,
                key=f"job:{job.id}",
                kind=Kind.BACKGROUND,
                config_dir=self.config_dir.path,
                session_id=job.session_id,
                evidence=f"background job {job.id}",
                cwd=job.cwd,
                name=job.name,
                is_named=job.is_named,
                started=job.created or worker.started,  # a spare's process is older than its job
                job=job,
                replaces=live[job.parked_pid][0].process.identity if job.parked_pid else None,
                panes=tuple(pane_id for pane_id in shown if shown[pane_id] is job),
            )

    def _is_attached(self, viewer: ClaudeProcess) -> bool:
        records = self.config_dir.attachments.values.values()
        return any(
            record.pid == viewer.pid and self._processes.lives(record, seconds(record.attached_at))
            for record in records
        )

    def _recent(self, now: float, timeout: int, taken: set[int | None]) -> Iterator[Listing]:
        index = self.config_dir.index
        fresh: dict[str, list[tuple[str, float]]] = {}
        for path, written in index.written_since(now - timeout if timeout else None):
            fresh.setdefault(paths.project_folder(path), []).append((path, written))
        self.expires_at = None
        for folder, transcripts in fresh.items():
            free = [(path, at) for path, at in transcripts if self._claims.is_free(path, at)]
            if not free or matching.is_plugin_folder(folder):
                continue
            openings = {path: index.opening(path) for path, _ in transcripts}
            for path, written in free:
                others = (opening for other, opening in openings.items() if other != path)
                session_id, created = paths.session_id(path), openings[path].created
                is_latest_copy = index.find(session_id) == path
                if not created or not is_latest_copy or matching.is_superseded(written, others):
                    continue
                if self._unrecorded_exits.has_exited(path, taken):
                    self._exits.note([session_id], written)
                    continue
                if timeout:
                    self.expires_at = earliest(self.expires_at, written + timeout)
                yield Listing(
                    key=f"file:{session_id}",
                    kind=Kind.RECENT,
                    config_dir=self.config_dir.path,
                    session_id=session_id,
                    transcript=path,
                    started=created,
                )


def _team_of(
    claude: ClaudeProcess, file: SessionFile | None, teams: Mapping[str, TeamFile]
) -> TeamFile | None:
    def is_its(team: TeamFile) -> bool:
        if claude.invocation.teammate:
            return team.name == claude.invocation.teammate[0]
        if file is None:
            return False
        if lead := team.lead_process:
            return (lead.pid, lead.proc_start) == (claude.inner_pid, file.proc_start)
        return team.lead_session_id == file.session_id

    return next(filter(is_its, teams.values()), None)


def _is_own_session(file: SessionFile) -> bool:
    """Not a job's worker, nor a process that has handed its session to one."""
    return not file.is_worker and not file.parked_job_id
