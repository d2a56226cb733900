"""Reading one session: a Listing and its files in, a frozen Session out."""

import re
from collections.abc import Callable, Iterable, Mapping
from os.path import join

from msgspec.structs import replace

from ccmux.model.session import AT_REST, BUSY, Agent, Context, Job, Kind, Session, State, Tasks, Tool
from ccmux.model.times import earliest, is_before, latest, plus
from ccmux.sources.base import Inputs, Services
from ccmux.sources.claude.find.listing import Listing
from ccmux.sources.claude.follow.branch import read_branch
from ccmux.sources.claude.follow.conversation import Conversation
from ccmux.sources.claude.follow.screen_watch import PlanWatch, ScreenWatch
from ccmux.sources.claude.follow.setup import read_setup
from ccmux.sources.claude.follow.sharing import Sharing
from ccmux.sources.claude.follow.state_keeper import StateKeeper
from ccmux.sources.claude.formats import context, paths, titles
from ccmux.sources.claude.formats.settings import Setup
from ccmux.sources.claude.formats.sidecars import TASK_FILE
from ccmux.sources.claude.formats.state import LONGEST_LAG, RESTING_STATUSES, Verdict
from ccmux.sources.claude.formats.transcript.calls import brief, progress
from ccmux.sources.claude.formats.transcript.records import Todo
from ccmux.sources.claude.formats.transcript.tracker import Tracker, Turn
from ccmux.sources.claude.formats.versions import Version, release
from ccmux.sources.claude.program import CLAUDE
from ccmux.sources.claude.usage import SessionFigures, Usage
from ccmux.sources.common.decoding import seconds
from ccmux.sources.common.followers import Follower
from ccmux.sources.common.json_folders import JsonFolder
from ccmux.system.files import modified
from ccmux.system.watch.request import Pace
from ccmux.system.watch.watcher import WatchGroup

_LONGEST_UNANNOUNCED_WAIT = 5 * 3600 + 60  # for a longer limit, Claude Code must say that it will go on
_OVERDUE = 180.0  # it goes on about a minute after a limit's reset


class SessionReader(Follower):
    def __init__(
        self, listing: Listing, services: Services, usage: Usage, on_change: Callable[[], object]
    ) -> None:
        self.listing = listing
        self.session = _from_listing(listing)
        self.conversation: Conversation | None = None
        self._watcher = WatchGroup(services.watcher)
        self._on_change, self._usage = on_change, usage
        self._task_files: JsonFolder[Todo] | None = None
        self._keeper = StateKeeper(listing)
        self._screen = ScreenWatch(services.read_screen)
        self._plan = PlanWatch(services.read_screen)
        self._sharing = Sharing()
        self._setup: Setup | None = None
        self._has_expired = False
        self._open()

    @property
    def main(self) -> Tracker:
        """An empty one where the transcript is missing, or could not be read."""
        return self.conversation.main.tracker if self.conversation and not self.failure else Tracker()

    @property
    def is_behind(self) -> bool:
        return self.conversation is not None and not self.failure and self.conversation.is_behind

    @property
    def is_resting(self) -> bool:
        """Whether nothing but its branch can change until its session file does."""
        return self._watcher.pace is Pace.SLOW and self.recheck_at is None and not self.failure

    @property
    def was_closed(self) -> bool:
        """Whether, with no process to ask, its records show that the user has left it."""
        return self.listing.kind is Kind.RECENT and (self.main.left or self._has_expired)

    @property
    def needs_earlier(self) -> bool:
        if self.conversation is None or self.failure:
            return False
        return self.conversation.needs_earlier(self._keeper.cutoff, name=not self.listing.name)

    @property
    def is_far_back(self) -> bool:
        return self.conversation is not None and self.conversation.is_far_back

    def read_earlier(self) -> bool:
        assert self.conversation
        return self.conversation.read_earlier(self._keeper.cutoff, name=not self.listing.name)

    def follow(self, listing: Listing) -> None:
        before, self.listing = self.listing, listing
        self._keeper.follow(listing)
        if self._watcher.pace is not Pace.QUICK:  # polling may be seconds behind
            self._watcher.set_pace(Pace.QUICK)
            self.rescan()
        if (listing.transcript, listing.session_id) != (before.transcript, before.session_id):
            self.close()
            self._open()
        if listing.session_id != before.session_id:
            self._sharing = Sharing()

    def can_wait(self, inputs: Inputs) -> bool:
        """Out of sight, only its agents and tools would lag: a change of state comes with a new listing."""
        is_shown = any(inputs.panes[pane].is_shown for pane in self.listing.panes)
        return self.listing.status == "busy" and self.session.state is State.WORKING and not is_shown

    def rescan(self) -> None:
        if self.conversation:
            self.conversation.rescan()
        if self._task_files:
            self._task_files.reload()

    def close(self) -> None:
        for part in (self.conversation, self._task_files):
            if part:
                part.close()
        self.conversation = self._task_files = None

    def read(self, now: float, inputs: Inputs) -> None:
        listing, window_overrides = self.listing, inputs.settings.windows
        self.session, self.recheck_at = _from_listing(listing), None  # all that is known, if the rest fails
        self._keeper.advance(now)
        self._sharing.update(listing.sharers, now)
        agents, tools = self._sharing.own_work(*self._read_conversation())
        main = self.main
        setup = self._read_setup(main)
        pane = inputs.panes.get(listing.panes[0]) if listing.panes else None
        self._screen.update(listing, pane, main, agents, tools, now)
        active = self._last_activity(agents)
        paused = self.conversation.paused if self.conversation else ()
        is_shared = self._sharing.was_shared(main.last_at)
        verdict = self._keeper.judge(
            now, main, agents, tools, paused, setup, self._screen, self._written_at(), is_shared=is_shared
        )
        self._plan.update(pane, verdict, tools, now)
        if verdict.state not in BUSY or listing.is_job_without_process:
            agents, tools = [], []
        failure = main.failure if verdict.state is State.FAILED else None
        resumes = self._resumes(verdict, now)
        rests_at = self._pace_watches(verdict, now)
        expires_at = self._note_expiry(active, inputs.settings.idle_timeout, now)
        looks_at = earliest(self._screen.check_at, self._plan.check_at)
        self.recheck_at = earliest(verdict.until, rests_at, expires_at, looks_at, plus(resumes, _OVERDUE))
        given_name = listing.name if listing.is_named else main.custom_name
        transcript = self.conversation.main if self.conversation else None
        self.session = replace(
            self.session,
            name=brief(given_name, listing.name, main.generated_name, titles.topic(listing.title)),
            cwd=listing.cwd or (self.conversation.cwd if self.conversation else None),
            branch=read_branch(listing, main),
            pull_request=main.pull_request,
            prompt=main.prompt,
            reply=main.reply,
            state=verdict.state,
            reason=verdict.reason,
            error=failure.message if failure else None,
            retries=main.retries if main.retries and verdict.state is State.WORKING else None,
            resumes=resumes,
            since=verdict.since,
            agents=tuple(self._with_context(agent, setup, window_overrides) for agent in agents),
            tools=tuple(tools),
            background=self._background(),
            tasks=self._tasks(setup),
            model=main.model,
            context=self._context(main, setup, window_overrides),
            cost=self._figures.cost,
            active=active,
            transcript=transcript.path if transcript and transcript.exists else None,
            skipped_lines=transcript.skipped_lines if transcript else 0,
            event_at=verdict.event_at,
            prompt_taken_at=main.prompt_taken_at,
            entered_at=seconds(listing.file.prompted_at) if listing.file else None,
            is_unrecorded=setup.is_set("CLAUDE_CODE_SKIP_PROMPT_HISTORY"),
            is_main_at_work=main.turn is Turn.OPEN,
            has_queue=is_before(listing.cutoff or 0, main.queue.last_queued(notices=False)),
            is_plan=self._plan.is_plan,
            is_named=bool(given_name),
            is_recurring=main.is_recurring,
            is_at_limit=failure is not None and failure.is_at_limit,
        )

    def _open(self) -> None:
        listing = self.listing
        if listing.transcript:
            self.conversation = Conversation(
                listing.transcript, listing.cutoff, self._watcher, self._on_change
            )

    def _pace_watches(self, verdict: Verdict, now: float) -> float | None:
        """A resting session changes its status before it writes. Returns when to slow down, if not yet."""
        has_status = self.listing.status in RESTING_STATUSES
        is_resting = (has_status and verdict.state in AT_REST) or self.listing.is_job_without_process
        rests_at = plus(verdict.since, LONGEST_LAG)
        may_lag = is_before(now, rests_at)
        self._watcher.set_pace(Pace.SLOW if is_resting and not may_lag else Pace.QUICK)
        return rests_at if is_resting and may_lag else None

    def _note_expiry(self, active: float | None, timeout: int, now: float) -> float | None:
        """Discovery goes by the file's time, which a copy renews. Returns when it expires, if not yet."""
        expires_at = plus(active, timeout) if timeout and self.listing.is_unclaimed else None
        self._has_expired = is_before(expires_at, now)
        return None if self._has_expired else expires_at

    def _read_setup(self, main: Tracker) -> Setup:
        """A session keeps its auto-compact window until its own `/autocompact`, whatever is stored."""
        setup = read_setup(self.listing, self._version(main))
        if self._setup and setup.is_edited and main.command != "autocompact":
            setup = replace(setup, window_files=self._setup.window_files)
        self._setup = setup
        return setup

    def _read_conversation(self) -> tuple[list[Agent], list[Tool]]:
        if self.conversation is None:
            return [], []
        try:
            self.conversation.update(self._keeper.cutoff)
        except Exception as error:  # the session file's status still stands
            self.note_failure(error)
            return [], []
        self.failure = None
        return self.conversation.agents, self.conversation.tools

    def _last_activity(self, agents: list[Agent]) -> float | None:
        listing = self.listing
        if listing.is_unclaimed:
            return earliest(self._written_at(), self.main.newest_at)
        files = self.conversation.folders.files if self.conversation else {}
        times = [files[agent.id].alive_at for agent in agents if agent.id in files]
        status_at = listing.file.status_at if listing.file else None
        began = listing.job.updated if listing.job else listing.started
        return latest(self.main.last_at, status_at, *times) or began

    def _written_at(self) -> float | None:
        listing = self.listing
        return modified(listing.transcript) if listing.is_unclaimed and listing.transcript else None

    def _resumes(self, verdict: Verdict, now: float) -> float | None:
        main = self.main
        if self.listing.pid is None or verdict.state not in (State.IDLE, State.FAILED):
            return None
        failure = main.failure if verdict.state is State.FAILED else None
        if failure is None or not failure.is_at_limit:
            return main.schedules.next_due(self.listing.cutoff, now - _OVERDUE)
        will_continue = main.continues_after_limit
        if will_continue is None:
            will_continue = is_before(failure.limit_resets, plus(failure.at, _LONGEST_UNANNOUNCED_WAIT))
        is_ahead = is_before(now - _OVERDUE, failure.limit_resets)
        return failure.limit_resets if will_continue and is_ahead else None

    def _background(self) -> tuple[Tool, ...]:
        listing = self.listing
        if listing.is_job_without_process:
            return ()

        def still_runs(command: Tool) -> bool:
            if command.name.lower().startswith("mcp"):  # the status does not count these
                return not is_before(command.started, listing.cutoff)
            return listing.status != "idle" and not is_before(command.started, self._keeper.cutoff)

        own = filter(self._sharing.is_own, self.main.work.commands.values())
        known = tuple(filter(still_runs, own))
        # The status also counts commands that an agent began, or that are from before a /clear.
        return known or ((Tool("Bash"),) if listing.status == "shell" else ())

    def _tasks(self, setup: Setup) -> Tasks | None:
        listing = self.listing
        team = listing.team.name if listing.team else None
        name = setup.variables.get("CLAUDE_CODE_TASK_LIST_ID") or team or listing.session_id
        if listing.config_dir and name:
            directory = join(listing.config_dir, "tasks", re.sub(r"[^A-Za-z0-9_-]", "-", name))
            if self._task_files is None or self._task_files.directory != directory:
                if self._task_files:
                    self._task_files.close()
                self._task_files = JsonFolder(
                    directory, r".*\.json", TASK_FILE, self._watcher, self._on_change
                )
        files = self._task_files.values if self._task_files else {}
        in_order = [files[name] for name in sorted(files, key=lambda name: (len(name), name))]
        tasks = progress(in_order) if in_order else self.main.todos
        return tasks if tasks and tasks.total else None

    def _with_context(self, agent: Agent, setup: Setup, overrides: Mapping[str, int]) -> Agent:
        tracker = self.conversation.tracker_of(agent.id) if self.conversation else None
        return replace(agent, context=self._context(tracker, setup, overrides) if tracker else None)

    def _context(self, tracker: Tracker, setup: Setup, overrides: Mapping[str, int]) -> Context | None:
        if tracker.tokens is None:
            return None
        figures, version = self._figures, self._version(tracker)
        is_told = tracker is self.main and (figures.model or "").partition("[")[0] == tracker.model
        told = figures.window if is_told else None
        return context.measure(
            tracker.tokens, tracker.model, tracker.requested_model, version, setup, overrides, told
        )

    @property
    def _figures(self) -> SessionFigures:
        """Not those of an earlier process: this one may have no such status line."""
        figures = self._usage.figures(self.listing.session_id)
        return SessionFigures() if is_before(figures.noted_at, self.listing.cutoff) else figures

    def _version(self, tracker: Tracker) -> Version:
        return release((self.listing.file.version if self.listing.file else None) or tracker.version)


def _from_listing(listing: Listing) -> Session:
    """What is known with no transcript read. Its state is unknown."""
    folder = paths.project_folder(listing.transcript) if listing.transcript and not listing.cwd else ""
    return Session(
        key=listing.key,
        id=listing.session_id,
        program=CLAUDE.name,
        label=paths.name_from_folder(folder) or "",
        cwd=listing.cwd,
        kind=listing.kind,
        pid=listing.pid,
        pane=listing.panes[0] if listing.panes else None,
        panes=listing.panes,
        job=Job(listing.job.id, listing.job.state) if listing.job else None,
        started=listing.started,
        config_dir=listing.config_dir,
    )


def blocked_teammates(readers: Iterable[SessionReader]) -> dict[str, Session]:
    """By key, each teammate that is the only one who can have asked. Its lead does the notifying.

    A teammate's dialog opens in its lead's pane, and only the lead's session file says that one is open.
    """
    members = [reader for reader in readers if reader.listing.team]
    blocked = {}
    for lead in filter(_shows_anothers_dialog, members):
        team = (member for member in members if member.listing.team == lead.listing.team)
        askers = [member.session for member in team if _may_ask(member)]
        if len(askers) == 1:
            blocked[askers[0].key] = replace(
                askers[0],
                state=State.WAITING,
                reason=lead.session.reason,
                since=lead.session.since,
                dialog_pane=lead.session.pane,
            )
    return blocked


def _shows_anothers_dialog(lead: SessionReader) -> bool:
    has_own_work = lead.main.turn is Turn.OPEN or lead.session.agents
    return not lead.listing.teammate and lead.session.state is State.WAITING and not has_own_work


def _may_ask(member: SessionReader) -> bool:
    """`call-started` is written only after approval."""
    runs_a_call = any(call.has_started for call in member.main.work.calls.values())
    return member.listing.teammate is not None and member.session.state is State.WORKING and not runs_a_call
