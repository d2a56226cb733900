"""The session that each pane shows, and those that go on in the daemon with no pane."""

from collections.abc import Callable, Iterable, Iterator, Mapping

from msgspec import Struct
from msgspec.structs import replace

from ccmux.model.screen import DialogKind, Pane, Screen
from ccmux.model.session import Job, Kind, Session, State
from ccmux.model.times import is_before, latest, plus
from ccmux.sources.codex.formats.dialogs import read_dialog
from ccmux.sources.codex.formats.matching import Candidate, first_threads, possible
from ccmux.sources.codex.formats.state import describe, is_in_turn, thread_label
from ccmux.sources.codex.formats.thread import Thread, Turn, families
from ccmux.sources.codex.formats.titles import Title, read_title
from ccmux.sources.codex.home import Home
from ccmux.sources.codex.processes import Viewer, Worker
from ccmux.sources.codex.program import CODEX
from ccmux.sources.codex.rollout import Rollout
from ccmux.sources.common.followers import Followers

_DRAWING = 1.0  # how long after a turn its plan's dialog may take to appear
_FIRST_PROMPT = 30.0


class _Memory(Struct):
    """Of one process."""

    earlier_jobs: frozenset[str]  # the keys of the turns that had no pane when it began
    thread: str | None = None
    switched_at: float | None = None
    before: Session | None = None  # as it was last reported
    running: Session | None = None  # the same, while it was not suspended
    plan_look: object = None  # how things stood when the screen was last read for a plan
    has_plan_open: bool = False


class Fleet(Struct):
    """What a scan has found."""

    panes: Mapping[str, Pane] = {}
    viewers: dict[str, Viewer] = {}  # by pane
    daemons: dict[str, Worker] = {}  # by home
    homes: dict[str, Home] = {}
    last_prompts: dict[str | None, float | None] = {}  # by thread id
    number: int = 0

    @property
    def workers(self) -> list[Worker]:
        return [*self.daemons.values(), *(viewer.worker for viewer in self.viewers.values())]


class Sessions:
    def __init__(self, rollouts: Followers[Rollout], read_screen: Callable[[str], Screen | None]) -> None:
        self.ambiguous: set[str] = set()  # panes
        self.successors: dict[str, str] = {}
        self.is_unsettled = False  # time alone may change one
        self._rollouts = rollouts
        self._read_screen = read_screen
        self._memories: dict[str, _Memory] = {}  # by key
        self._without_pane: dict[str, Session] = {}  # by key

    def now(self, fleet: Fleet, now: float) -> tuple[Session, ...]:
        self.ambiguous, self.is_unsettled = set(), False
        keys = {_key(viewer) for viewer in fleet.viewers.values()}
        for key in self._memories.keys() - keys:
            self.successors[key] = _job_key(self._memories[key].thread)
        new = _Memory(earlier_jobs=frozenset(self._without_pane))
        self._memories = {key: self._memories.get(key) or replace(new) for key in keys}
        sessions, shown = [], set[str | None]()
        for pane, viewer in fleet.viewers.items():
            title = Title() if viewer.invocation.prints else read_title(fleet.panes[pane].title)
            worker = viewer.worker if viewer.worker.threads else fleet.daemons.get(viewer.home, viewer.worker)
            pool, memory = self._possible(fleet, pane, worker, title), self._memories[_key(viewer)]
            thread_ids = [candidate.id for candidate in pool]
            if self._is_behind(worker, thread_ids or worker.threads):
                shown.add(memory.thread)
            else:
                memory.before = self._in_pane(fleet, pane, worker, title, pool, now)
            if (job := _job_key(memory.thread)) in memory.earlier_jobs:  # it has rejoined that turn
                self.successors[job] = _key(viewer)
            shown.update(thread_ids)
            sessions.append(memory.before)
        apart = (session for home in fleet.daemons for session in self._apart(fleet, home))
        self._without_pane = {session.key: session for session in apart if session.id not in shown}
        listed = keys | self._without_pane.keys()
        self.successors = {key: after for key, after in self.successors.items() if after in listed}
        return (*filter(None, sessions), *self._without_pane.values())

    def _families(self, worker: Worker) -> dict[str, dict[str, Thread]]:
        rollouts = self._rollouts.by_key
        return families({key: rollouts[key].thread for key in worker.threads if key in rollouts})

    def _is_behind(self, worker: Worker, thread_ids: Iterable[str]) -> bool:
        """Half a rollout would show a turn that is long over. So its session stays as it was."""
        behind = {key for key, rollout in self._rollouts.by_key.items() if rollout.is_behind}
        children = self._families(worker) if behind else {}
        return any(behind.intersection([key, *children.get(key, ())]) for key in thread_ids)

    def _possible(self, fleet: Fleet, pane: str, worker: Worker, title: Title) -> list[Candidate]:
        viewer = fleet.viewers[pane]
        names, candidates = fleet.homes[viewer.home].names, []
        for key, children in self._families(worker).items():
            main = self._rollouts.by_key[key].thread
            turns = [is_in_turn(thread, worker.started) for thread in (main, *children.values())]
            is_here, chosen_at = main.meta is not None and main.meta.cwd == viewer.cwd, main.chosen_at or 0
            candidates.append(
                Candidate(key, names.get(key), main.prompt, is_here, any(turns), turns[0], chosen_at)
            )
        if worker is viewer.worker and not title.name and not title.id_start:
            # Its own threads, and no name to go by: `exec`, an older version, or one that has had no prompt.
            is_fresh = bool(worker.threads) and worker.threads[max(worker.threads)] is None
            return [] if is_fresh else sorted(candidates, key=lambda candidate: candidate.chosen_at)[-1:]
        at_home = {key: other for key, other in fleet.viewers.items() if other.home == viewer.home}
        others = {key: other for key, other in at_home.items() if not other.worker.threads}
        starts = {other.worker.process.pid: other.worker.started for other in others.values()}
        firsts = first_threads(starts, worker.threads)
        elsewhere = {
            first
            for key, other in others.items()
            if key != pane and (first := other.invocation.resumes or firsts.get(other.worker.process.pid))
            if read_title(fleet.panes[key].title).name in (title.name, names.get(first))
        }
        return possible(title, candidates, elsewhere, self._memories[_key(viewer)].thread)

    def _in_pane(
        self, fleet: Fleet, pane: str, worker: Worker, title: Title, pool: list[Candidate], now: float
    ) -> Session:
        viewer = fleet.viewers[pane]
        memory, thread_id = self._memories[_key(viewer)], pool[0].id if len(pool) == 1 else None
        if thread_id and thread_id != memory.thread:
            memory.switched_at = now - _DRAWING if memory.thread else viewer.worker.started
            memory.thread = thread_id
        base = Session(
            key=_key(viewer),
            program=CODEX.name,
            name=title.name,
            cwd=viewer.cwd,
            kind=Kind.PRINT if viewer.invocation.prints else Kind.INTERACTIVE,
            pid=viewer.worker.process.pid,
            pane=pane,
            panes=(pane,),
            started=viewer.worker.process.started,
            config_dir=viewer.home,
        )
        if thread_id:
            session = self._of_thread(base, fleet.homes[viewer.home], worker, thread_id, title)
            taken_at = latest(session.prompt_taken_at, fleet.last_prompts.get(thread_id))
            session = replace(session, prompt_taken_at=taken_at)
            session = self._with_plan(session, self._rollouts.by_key[thread_id].thread, memory, fleet, now)
        else:
            session = replace(self._of_title(base, viewer, title, pool, now), is_unrecorded=bool(pool))
            self.ambiguous |= {pane} if pool else set()
        if not title.name:  # with a subagent in view, the title has none
            children = (child for family in self._families(worker).values() for child in family.values())
            session = replace(session, subagents_in_reach=tuple(filter(None, map(thread_label, children))))
        if viewer.worker.process.stopped:
            return replace(session, state=State.SUSPENDED, reason=None, event_at=None)
        memory.running = _steady(session, memory, now)
        return memory.running

    def _of_thread(self, base: Session, home: Home, worker: Worker, key: str, title: Title) -> Session:
        """Its state is unknown if any of its rollouts has failed."""
        rollouts, children = self._rollouts.by_key, self._families(worker)[key]
        base = replace(base, id=key, name=home.names.get(key) or base.name, transcript=rollouts[key].path)
        with self._rollouts.guarding(key):
            if not any(rollouts[member].failure for member in (key, *children)):
                return describe(base, rollouts[key].thread, children, title, worker.started)
        return base

    def _of_title(
        self, base: Session, viewer: Viewer, title: Title, pool: list[Candidate], now: float
    ) -> Session:
        """Only what the title proves. At rest it proves nothing of subagents."""
        session = describe(base, Thread(), {}, title, None)
        if session.state is State.WAITING:
            return replace(session, reason=None)
        is_new = not title.name and not pool
        if is_new and viewer.invocation.has_prompt and now < viewer.worker.started + _FIRST_PROMPT:
            self.is_unsettled = self._memories[base.key].thread is None
            return replace(session, state=State.WORKING) if self.is_unsettled else session
        is_idle = title.is_set and (is_new or (bool(pool) and not any(thread.is_in_turn for thread in pool)))
        return session if is_idle or session.state is State.WORKING else replace(session, state=State.UNKNOWN)

    def _with_plan(
        self, session: Session, main: Thread, memory: _Memory, fleet: Fleet, now: float
    ) -> Session:
        """Only the screen shows whether a plan's dialog is still open. It is read once for each scan."""
        has_plan = main.has_plan and main.turn is Turn.COMPLETE
        if not (has_plan and session.pane and session.state is State.IDLE):
            memory.plan_look = None
            return session
        is_due = is_before(now, plus(main.turn_since, _DRAWING))
        if memory.plan_look is None or is_due or (memory.has_plan_open and memory.plan_look != fleet.number):
            screen, memory.plan_look = self._read_screen(session.pane), fleet.number
            memory.has_plan_open = screen is not None and read_dialog(screen).kind is DialogKind.PLAN
        if memory.has_plan_open:
            at = main.turn_since
            return replace(session, state=State.WAITING, reason="permission", event_at=at, request_stamp=at)
        self.is_unsettled |= is_due
        return replace(
            session,
            state=State.WORKING if is_due else State.IDLE,
            event_at=None,
        )

    def _apart(self, fleet: Fleet, home: str) -> Iterator[Session]:
        """The daemon's threads that are at work, or that were at work with no pane."""
        daemon = fleet.daemons[home]
        base = Session(program=CODEX.name, kind=Kind.BACKGROUND, pid=daemon.process.pid, config_dir=home)
        for thread_id in self._families(daemon):
            before = self._without_pane.get(key := _job_key(thread_id))
            if self._is_behind(daemon, [thread_id]):
                yield from [before] if before else []
                continue
            session = self._of_thread(base, fleet.homes[home], daemon, thread_id, Title())
            if before or session.state is State.WORKING:
                yield replace(session, key=key, job=Job(thread_id, session.state.value))


def _key(viewer: Viewer) -> str:
    return f"codex:{viewer.worker.process.identity}"


def _job_key(thread_id: str | None) -> str:
    return f"codex:{thread_id}"


def _steady(session: Session, memory: _Memory, now: float) -> Session:
    """`since` stays for as long as the state does. After a switch of thread, what came before is no event."""
    before, event_at = memory.running, session.event_at
    is_same = before is not None and (before.state, before.id) == (session.state, session.id)
    if session.state is State.WAITING:
        event_at = before.event_at if before and is_same else event_at or now
    elif is_before(event_at, memory.switched_at):
        event_at = None
    since = before.since if before and is_same else session.since
    return replace(session, since=since, event_at=event_at)
