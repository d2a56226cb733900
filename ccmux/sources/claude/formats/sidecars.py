"""The small JSON files beside the transcripts. Several hold secrets, so fields are read by allowlist."""

from datetime import UTC, datetime

from msgspec import Struct, field
from msgspec.json import Decoder

from ccmux.sources.claude.formats.transcript.records import Todo
from ccmux.sources.common.decoding import seconds

Stamp = str | float | None


class _Sidecar(Struct, frozen=True, rename="camel"):
    pass


class SessionFile(_Sidecar, frozen=True):
    """`sessions/<pid>.json`, since 2.1.100. It has a `status` since 2.1.150."""

    pid: int
    session_id: str | None = None
    cwd: str | None = None
    started_at: Stamp = None
    proc_start: str | int | None = None
    pid_domain: str | None = None
    version: str | None = None
    kind: str | None = None
    entrypoint: str | None = None
    name: str | None = None
    name_source: str | None = None
    status: str | None = None
    waiting_for: str | None = None
    updated_at: Stamp = None
    status_updated_at: Stamp = None
    prompted_at: Stamp = None
    job_id: str | None = None
    parked_job_id: str | None = None
    spare: bool | None = None
    unwatched: bool | None = None

    @property
    def status_at(self) -> float | None:
        return seconds(self.status_updated_at or self.updated_at) if self.status else None

    @property
    def is_worker(self) -> bool:
        return self.kind == "bg"


class AgentMeta(_Sidecar, frozen=True):
    """`subagents/agent-<id>.meta.json`."""

    agent_type: str | None = None
    custom_agent_type: str | None = None  # a teammate's `agentType` is its name
    description: str | None = None
    tool_use_id: str | None = None
    parent_agent_id: str | None = None
    request_shape: str | None = None
    task_kind: str | None = None
    finished: bool | None = None
    stopped_by_user: bool | None = None


class JournalEntry(_Sidecar, frozen=True):
    """A line of a Workflow's `journal.jsonl`."""

    type: str
    agent_id: str | None = None


class InFlight(_Sidecar, frozen=True):
    tasks: int = 0
    queued: int = 0


class JobFile(_Sidecar, frozen=True):
    """`jobs/<id>/state.json`."""

    state: str
    tempo: str | None = None
    in_flight: InFlight | None = None
    name: str | None = None
    name_source: str | None = None
    intent: str | None = None
    cwd: str | None = None
    session_id: str | None = None
    resume_session_id: str | None = None
    created_at: Stamp = None
    updated_at: Stamp = None


class Seed(_Sidecar, frozen=True):
    name: str | None = None
    intent: str | None = None


class Dispatch(_Sidecar, frozen=True):
    source: str | None = None
    seed: Seed | None = None


class ProcessRecord(_Sidecar, frozen=True):
    """What `daemon.lock` and the files in `daemon/attach-journal/` say of a process."""

    pid: int
    proc_start: str | int | None = None
    started_at: Stamp = None
    attached_at: Stamp = field(default=None, name="startedAtEpochMs")


class Worker(ProcessRecord, frozen=True):
    """An entry of `daemon/roster.json`. Its pid is of the terminal's owner, not of the session."""

    session_id: str | None = None
    cwd: str | None = None
    dying: bool | None = None
    dispatch: Dispatch | None = None


class Member(_Sidecar, frozen=True):
    name: str
    backend_type: str | None = None
    is_active: bool | None = None


class TeamFile(_Sidecar, frozen=True):
    """`teams/<team>/config.json`. `leadSessionId` does not follow /clear."""

    name: str
    lead_session_id: str | None = None
    lead_process: ProcessRecord | None = None
    members: tuple[Member, ...] = ()

    @property
    def in_panes(self) -> dict[str, bool]:
        """Whether each teammate that has a pane of its own is at work."""
        own = (member for member in self.members if member.backend_type not in (None, "in-process"))
        return {member.name: member.is_active is not False for member in own}


TEAM_FILE = Decoder(TeamFile)
SESSION_FILE = Decoder(SessionFile)
AGENT_META = Decoder(AgentMeta)
JOURNAL_ENTRY = Decoder(JournalEntry)
JOB_FILE = Decoder(JobFile)
PROCESS_RECORD = Decoder(ProcessRecord)
TASK_FILE = Decoder(Todo)


def mac_start_time(stamp: str | int | None) -> float | None:
    """On a Mac, `procStart` is UTC text, such as "Sun Sep  6 08:51:47 2026"."""
    if not isinstance(stamp, str) or stamp.isdecimal():
        return None
    try:
        return datetime.strptime(stamp, "%a %b %d %H:%M:%S %Y").replace(tzinfo=UTC).timestamp()
    except ValueError:
        return None
