"""A session as discovery finds it: who runs it, where it is shown, and which file is its transcript."""

from collections.abc import Mapping

from msgspec import Struct

from ccmux.model import Kind
from ccmux.sources.claude.formats.jobs import BackgroundJob
from ccmux.sources.claude.formats.sidecars import SessionFile


class Listing(Struct, frozen=True, kw_only=True):
    key: str
    kind: Kind
    config_dir: str | None = None
    session_id: str | None = None
    transcript: str | None = None
    evidence: str = ""  # how the transcript was chosen, for `ccmux doctor`
    cwd: str | None = None
    name: str | None = None
    started: float | None = None
    cutoff: float | None = None  # work that began earlier died with another process
    pid: int | None = None
    stopped: bool = False
    variables: Mapping[str, str] = {}
    file: SessionFile | None = None
    job: BackgroundJob | None = None
    replaces: str | None = None  # the key of the process that handed its session to this job
    panes: tuple[str, ...] = ()
    title: str = ""
    title_at: float | None = None
    gets_keys: bool = True  # its pane is the current one of a tmux session

    @property
    def is_job_without_process(self) -> bool:
        return self.job is not None and self.pid is None
