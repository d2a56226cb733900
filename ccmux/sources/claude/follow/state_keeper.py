"""What must be remembered between two looks at a session, in order to judge its state."""

from collections.abc import Collection, Sequence

from ccmux.model.session import BUSY, Agent, State, Tool
from ccmux.model.times import earliest, is_before, latest, plus
from ccmux.sources.claude.find.listing import Listing
from ccmux.sources.claude.follow.screen_watch import ScreenWatch
from ccmux.sources.claude.formats import state, titles
from ccmux.sources.claude.formats.settings import Setup
from ccmux.sources.claude.formats.state import SETTLED, Evidence, Verdict, title_always_spins
from ccmux.sources.claude.formats.transcript.tracker import Tracker

_LOOK_BACK = 60.0


class StateKeeper:
    def __init__(self, listing: Listing) -> None:
        self.cutoff = listing.cutoff  # work that began earlier cannot still be running
        self._listing = listing
        self._before: Verdict | None = None
        self._agents_seen_at: float | None = None
        self._written_status_at: float | None = None
        self._status_at: float | None = None  # the same, but never later than it was first seen
        self._status_seen_at: float | None = None
        self._is_stopped = False
        self._stopped_at: float | None = None
        self._has_worked = False
        self._title_has_spun = False

    def follow(self, listing: Listing) -> None:
        if listing.file:
            self._raise_cutoff(listing.file.status_at)
        if listing.cutoff != self._listing.cutoff:
            self.cutoff = latest(self.cutoff, listing.cutoff)
        self._listing = listing

    def advance(self, now: float) -> None:
        """Bring the cutoff up to date, before the files are read."""
        written = self._listing.file.status_at if self._listing.file else None
        if written != self._written_status_at or is_before(now, self._status_at):
            # A status cannot have begun after it was first seen, whatever the clock has done since.
            self._written_status_at = written
            self._status_at = None if written is None else min(written, now)
            self._status_seen_at = now if self._before else None
        self._raise_cutoff(now)
        if is_before(now + SETTLED, self.cutoff):  # the clock has been set back, and new work would look old
            self.cutoff = now - _LOOK_BACK

    def judge(
        self,
        now: float,
        main: Tracker,
        agents: Sequence[Agent],
        tools: Sequence[Tool],
        paused: Collection[str],
        setup: Setup,
        screen: ScreenWatch,
        written_at: float | None,
        *,
        is_shared: bool,
    ) -> Verdict:
        listing, team = self._listing, self._listing.team
        self._has_worked |= listing.status in ("busy", "waiting")
        self._title_has_spun |= titles.is_spinning(listing.title)
        has_own_title = not setup.is_set("CLAUDE_CODE_DISABLE_TERMINAL_TITLE")
        has_prompt = listing.claude is not None and listing.claude.invocation.has_prompt
        facts = Evidence(
            now=now,
            main=main,
            agents=agents,
            tools=tools,
            paused=paused,
            started=earliest(listing.cutoff, self.cutoff) if listing.cutoff else None,
            has_first_prompt=has_prompt and not self._has_worked and listing.job is None,
            file=listing.file,
            job=listing.job,
            teammates=team.in_panes if team and not listing.teammate else None,
            is_active_teammate=bool(team and listing.teammate and team.in_panes.get(listing.teammate[1])),
            status_at=self._status_at,
            status_seen_at=self._status_seen_at,
            title=listing.title,
            title_at=listing.title_at,
            title_spins=has_own_title and (self._title_has_spun or title_always_spins(main.version)),
            has_startup_dialog=screen.has_startup_dialog,
            request=screen.request,
            is_at_prompt=screen.is_at_prompt,
            was=self._before.state if self._before else None,
            agents_seen_at=self._agents_seen_at,
            may_be_abandoned=listing.is_unclaimed,
            written_at=written_at,
            is_renamed=len({listing.session_id, main.session_id} - {None}) > 1,
            is_shared=is_shared,
        )
        verdict = state.with_steady_times(state.judge(facts), self._before, now)
        if agents and verdict.state in BUSY:
            self._agents_seen_at = now
        is_stopped = listing.claude is not None and listing.claude.process.stopped
        if is_stopped != self._is_stopped:
            self._is_stopped, self._stopped_at = is_stopped, now if self._before else None
        self._before = verdict
        # Ctrl-Z changes none of its files.
        return Verdict(State.SUSPENDED, self._stopped_at) if is_stopped else verdict

    def _raise_cutoff(self, now: float | None) -> None:
        """A status that has stayed idle proves that all earlier work is over, noticed or not."""
        if self._listing.status == "idle" and is_before(plus(self._status_at, SETTLED), now):
            self.cutoff = latest(self.cutoff, plus(self._status_at, -SETTLED))
