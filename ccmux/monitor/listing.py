"""A session as discovery finds it: who runs it, where it is shown, and which file is its transcript."""

from collections.abc import Mapping

from msgspec import Struct

from ccmux.claude.jobs import BackgroundJob
from ccmux.claude.sidecars import SessionFile
from ccmux.model import Kind


class Listing(Struct, frozen=True, kw_only=True):
    key: str
    kind: Kind
    home: str | None = None
    session_id: str | None = None
    transcript: str | None = None
    evidence: str = ""  # how the transcript was chosen, for `ccmux doctor`
    cwd: str | None = None
    name: str | None = None
    started: float = 0.0
    floor: float = 0.0  # work that began earlier died with another process
    pid: int | None = None
    stopped: bool = False
    variables: Mapping[str, str] = {}
    file: SessionFile | None = None
    job: BackgroundJob | None = None
    panes: tuple[str, ...] = ()
    title: str = ""
    title_at: float = 0.0
    gets_keys: bool = True  # its pane is the current one of a tmux session

    @property
    def is_unmanned(self) -> bool:
        """A job with no session process."""
        return self.job is not None and self.pid is None

    @property
    def is_history(self) -> bool:
        return self.job is not None and self.job.is_history

    @property
    def seniority(self) -> tuple[int, float, int, str]:
        """The order of numbering. Sessions without a process come last, so they never renumber one with."""
        group = 2 if self.is_history else int(self.kind is Kind.RECENT)
        return group, self.started, self.pid or 0, self.key
