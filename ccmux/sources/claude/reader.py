"""Reading one session: a Listing and its files in, a frozen Session out."""

from collections.abc import Callable, Mapping
from os.path import join

from msgspec.structs import replace

from ccmux.model import BUSY, Agent, Context, Job, Kind, Session, State, Tool
from ccmux.sources.claude.conversation import Conversation
from ccmux.sources.claude.formats import paths, titles, windows
from ccmux.sources.claude.formats.calls import brief
from ccmux.sources.claude.formats.state import RESTING_STATUSES, SETTLED, Evidence, Verdict, judge
from ccmux.sources.claude.formats.tracker import Tracker
from ccmux.sources.claude.listing import Listing
from ccmux.sources.claude.program import CLAUDE
from ccmux.sources.claude.tasks import TaskList
from ccmux.system.files import modified
from ccmux.system.watcher import Watcher
from ccmux.times import earliest, is_before, latest, plus

_ABANDONED = 1800.0  # with no process to ask, a turn that has been silent this long is over
_LOOK_BACK = 60.0


class SessionReader:
    def __init__(self, listing: Listing, watcher: Watcher, on_change: Callable[[], object]) -> None:
        self.listing = listing
        self.session = Session(key=listing.key, program=CLAUDE.name)
        self.conversation: Conversation | None = None
        self.recheck_at: float | None = None
        self._watcher = watcher
        self._on_change = on_change
        self._task_list: TaskList | None = None
        self._was: State | None = None
        self._cutoff = listing.cutoff
        self._agents_seen_at: float | None = None
        self._written_status_at: float | None = None
        self._status_at: float | None = None  # the same, but never later than it was first seen
        self._open()

    @property
    def is_behind(self) -> bool:
        return self.conversation is not None and self.conversation.is_behind

    @property
    def was_closed(self) -> bool:
        """Whether, with no process to ask, its last act shows that the user has left it."""
        is_recent = self.listing.kind is Kind.RECENT
        return is_recent and self.conversation is not None and self.conversation.main.tracker.left

    @property
    def needs_earlier(self) -> bool:
        conversation = self.conversation
        return conversation is not None and conversation.needs_earlier(
            self._cutoff, name=not self.listing.name
        )

    def read_earlier(self) -> bool:
        assert self.conversation
        return self.conversation.read_earlier(self._cutoff, name=not self.listing.name)

    def follow(self, listing: Listing) -> None:
        if listing.file:
            self._raise_cutoff(listing.file.status_at)
        before, self.listing = self.listing, listing
        if listing.cutoff != before.cutoff:
            self._cutoff = latest(self._cutoff, listing.cutoff)
        if (listing.transcript, listing.session_id) != (before.transcript, before.session_id):
            self.close()
            self._open()

    def close(self) -> None:
        for part in (self.conversation, self._task_list):
            if part:
                part.close()
        self.conversation = self._task_list = None

    def update(self, now: float, window_overrides: Mapping[str, int]) -> None:
        listing, conversation = self.listing, self.conversation
        self._note_status_time(now)
        self._raise_cutoff(now)
        if is_before(now + SETTLED, self._cutoff):  # the clock has been set back, and new work would look old
            self._cutoff = now - _LOOK_BACK
        if conversation:
            conversation.update(self._cutoff)
        main = conversation.main.tracker if conversation else Tracker()
        agents, tools = (conversation.agents, conversation.tools) if conversation else ([], [])
        active = self._last_activity(main, agents)
        verdict = self._judge(now, main, agents, tools, active)
        self.recheck_at = verdict.until
        if verdict.state not in BUSY or listing.is_job_without_process:
            agents, tools = [], []
        if agents:
            self._agents_seen_at = now
        tasks = (self._task_list and self._task_list.read()) or main.todos
        self.session = Session(
            key=listing.key,
            id=listing.session_id,
            program=CLAUDE.name,
            label=_stand_in_label(listing),
            name=brief(listing.name, main.custom_name, main.generated_name, titles.topic(listing.title)),
            cwd=listing.cwd or (conversation.cwd if conversation else None),
            kind=listing.kind,
            state=verdict.state,
            reason=verdict.reason,
            since=self._since(verdict, now),
            pid=listing.pid,
            pane=listing.panes[0] if listing.panes else None,
            panes=listing.panes,
            job=Job(listing.job.id, listing.job.state) if listing.job else None,
            agents=tuple(self._with_context(agent, window_overrides) for agent in agents),
            tools=tuple(tools),
            background=self._background(main),
            tasks=tasks if tasks and tasks.total else None,
            model=main.model,
            context=_context(main, listing.variables, window_overrides),
            started=listing.started,
            active=active,
            transcript=listing.transcript if conversation and conversation.main.exists else None,
            skipped_lines=conversation.main.skipped_lines if conversation else 0,
        )
        self._was = verdict.state

    def _open(self) -> None:
        listing = self.listing
        if listing.transcript:
            self.conversation = Conversation(listing.transcript, self._watcher, self._on_change)
        if listing.config_dir and listing.session_id and paths.is_safe_id(listing.session_id):
            directory = join(listing.config_dir, "tasks", listing.session_id)
            self._task_list = TaskList(directory, self._watcher, self._on_change)

    def _raise_cutoff(self, now: float | None) -> None:
        """A status that has stayed idle proves that all earlier work is over, noticed or not."""
        is_idle = self.listing.file is not None and self.listing.file.status == "idle"
        if is_idle and is_before(plus(self._status_at, SETTLED), now):
            self._cutoff = latest(self._cutoff, plus(self._status_at, -SETTLED))

    def _note_status_time(self, now: float) -> None:
        """A status cannot have begun after it was first seen, whatever the clock has done since."""
        written = self.listing.file.status_at if self.listing.file else None
        if written != self._written_status_at or is_before(now, self._status_at):
            self._written_status_at = written
            self._status_at = None if written is None else min(written, now)

    def _judge(
        self, now: float, main: Tracker, agents: list[Agent], tools: list[Tool], active: float | None
    ) -> Verdict:
        listing = self.listing
        if listing.stopped:
            return Verdict(State.SUSPENDED, None)
        verdict = judge(
            Evidence(
                now=now,
                main=main,
                agents=agents,
                tools=tools,
                started=earliest(listing.cutoff, self._cutoff) if listing.cutoff else None,
                file=listing.file,
                job=listing.job,
                status_at=self._status_at,
                title=listing.title,
                title_at=listing.title_at,
                gets_keys=listing.gets_keys,
                was=self._was,
                agents_seen_at=self._agents_seen_at,
            )
        )
        if listing.kind is Kind.RECENT and listing.config_dir and verdict.state in BUSY and not verdict.until:
            lapses = plus(active, _ABANDONED)
            return replace(verdict, until=lapses) if is_before(now, lapses) else Verdict(State.IDLE, active)
        return verdict

    def _since(self, verdict: Verdict, now: float) -> float | None:
        before = self.session.since
        if self._was is None or (self._was is verdict.state and before is None):
            return verdict.since
        if self._was is verdict.state and verdict.reason == self.session.reason:
            return before
        is_plausible = (
            verdict.since is not None and verdict.since <= now and (before is None or before < verdict.since)
        )
        return verdict.since if is_plausible else now

    def _last_activity(self, main: Tracker, agents: list[Agent]) -> float | None:
        listing = self.listing
        if listing.kind is Kind.RECENT and listing.config_dir and listing.transcript:
            return modified(listing.transcript) or main.last_at
        files = self.conversation.folders.files if self.conversation else {}
        times = [files[agent.id].alive_at for agent in agents if agent.id in files]
        status_at = listing.file.status_at if listing.file else None
        return latest(main.last_at, status_at, *times) or (
            listing.job.updated if listing.job else listing.started
        )

    def _background(self, main: Tracker) -> tuple[Tool, ...]:
        status = self.listing.file.status if self.listing.file else None
        if self.listing.is_job_without_process or status == "idle":
            return ()
        commands = main.work.commands.values()
        known = tuple(command for command in commands if not is_before(command.started, self._cutoff))
        # The status also counts commands that an agent began, or that are from before a /clear.
        return known or ((Tool("Bash"),) if status in RESTING_STATUSES else ())

    def _with_context(self, agent: Agent, window_overrides: Mapping[str, int]) -> Agent:
        tracker = self.conversation.tracker_of(agent.id) if self.conversation else None
        context = _context(tracker, self.listing.variables, window_overrides) if tracker else None
        return replace(agent, context=context)


def _stand_in_label(listing: Listing) -> str:
    if listing.cwd or not listing.transcript:
        return ""
    return paths.name_from_folder(paths.project_folder(listing.transcript)) or ""


def _context(tracker: Tracker, variables: Mapping[str, str], overrides: Mapping[str, int]) -> Context | None:
    if tracker.tokens is None:
        return None
    return windows.measure(tracker.tokens, tracker.model, tracker.requested_model, variables, overrides)
