"""A session as discovery finds it: who runs it, where it is shown, and which file is its transcript."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping

from msgspec import Struct
from msgspec.structs import replace

from ccmux.model.session import Kind
from ccmux.sources.claude.find.processes import ClaudeProcess
from ccmux.sources.claude.formats.jobs import BackgroundJob
from ccmux.sources.claude.formats.sidecars import SessionFile, TeamFile


class Listing(Struct, frozen=True, kw_only=True):
    key: str
    kind: Kind
    config_dir: str | None = None
    session_id: str | None = None
    transcript: str | None = None
    evidence: str = ""  # how the transcript was chosen, for `ccmux doctor`
    cwd: str | None = None
    name: str | None = None
    is_named: bool = False  # by its user
    started: float | None = None
    cutoff: float | None = None  # work that began earlier died with another process
    claude: ClaudeProcess | None = None
    file: SessionFile | None = None
    job: BackgroundJob | None = None
    team: TeamFile | None = None  # that it leads, or belongs to
    replaces: str | None = None  # the key of the process that handed its session to this job
    panes: tuple[str, ...] = ()
    title: str = ""
    title_at: float | None = None
    # The other processes that have its transcript, by key: since when each may work. None if it is idle.
    sharers: Mapping[str, float | None] = {}

    @property
    def pid(self) -> int | None:
        return self.claude.pid if self.claude else None

    @property
    def root(self) -> str:
        return self.claude.root if self.claude else ""

    @property
    def status(self) -> str | None:
        return self.file.status if self.file else None

    @property
    def teammate(self) -> tuple[str, str] | None:
        """Its team and its name there, unless it is the lead."""
        return self.claude.invocation.teammate if self.claude else None

    @property
    def is_unclaimed(self) -> bool:
        """A transcript that was found with no process, rather than named by the user."""
        return self.kind is Kind.RECENT and self.config_dir is not None

    @property
    def is_job_without_process(self) -> bool:
        return self.job is not None and self.pid is None


def with_sharers(listings: Iterable[Listing]) -> Iterator[Listing]:
    """Those whose transcript another process has too."""
    holders = defaultdict(list)
    for listing in listings:
        if listing.claude and listing.transcript:
            holders[listing.transcript].append(listing)
    for group in holders.values():
        for listing in group:
            others = (other for other in group if other is not listing)
            if sharers := {other.key: None if other.status == "idle" else other.cutoff for other in others}:
                yield replace(listing, sharers=sharers)
