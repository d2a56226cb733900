"""The session that each pane shows, and those that go on in the daemon with no pane."""

from collections.abc import Callable, Mapping

from msgspec import Struct
from msgspec.structs import replace

from ccmux.model.screen import DialogKind, Pane, Screen
from ccmux.model.session import Job, Kind, Session, State
from ccmux.model.times import is_before, latest, plus
from ccmux.sources.codex.formats.dialogs import read_dialog
from ccmux.sources.codex.formats.matching import Candidate, first_threads, possible
from ccmux.sources.codex.formats.state import describe, is_in_turn, thread_label
from ccmux.sources.codex.formats.thread import Thread, Turn
from ccmux.sources.codex.formats.titles import Title, read_title
from ccmux.sources.codex.home import Home
from ccmux.sources.codex.processes import Viewer, Worker
from ccmux.sources.codex.threads import Threads

PROGRAM = "codex"
_DRAWING = 1.0  # how long after a turn its plan's dialog may take to appear
_FIRST_PROMPT = 30.0


class _Memory(Struct):
    """Of one process."""

    thread: str | None = None
    switched_at: float | None = None
    before: Session | None = None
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


class Sessions:
    def __init__(self, threads: Threads, read_screen: Callable[[str], Screen | None]) -> None:
        self.ambiguous: set[str] = set()  # panes
        self.successors: dict[str, str] = {}
        self.is_unsettled = False  # time alone may change one
        self._threads = threads
        self._read_screen = read_screen
        self._memories: dict[str, _Memory] = {}  # by key
        self._without_pane: set[str] = set()

    def now(self, fleet: Fleet, now: float) -> tuple[Session, ...]:
        self.ambiguous, self.is_unsettled = set(), False
        keys = {_key(viewer) for viewer in fleet.viewers.values()}
        self.successors |= {
            key: f"codex:{one.thread}" for key, one in self._memories.items() if key not in keys
        }
        self._memories = {key: self._memories.get(key) or _Memory() for key in keys}
        sessions, shown = [], set[str]()
        for pane, viewer in fleet.viewers.items():
            title = Title() if viewer.invocation.prints else read_title(fleet.panes[pane].title)
            worker = viewer.worker if viewer.worker.threads else fleet.daemons.get(viewer.home, viewer.worker)
            pool = self._possible(fleet, pane, worker, title)
            shown.update(one.id for one in pool)
            sessions.append(self._in_pane(fleet, pane, worker, title, pool, now))
        apart = [one for home in fleet.daemons for one in self._apart(fleet, home) if one.id not in shown]
        apart = [one for one in apart if one.state is State.WORKING or one.key in self._without_pane]
        self._without_pane = {one.key for one in apart}
        self.successors = {
            key: other for key, other in self.successors.items() if other in self._without_pane
        }
        return (*sessions, *apart)

    def _possible(self, fleet: Fleet, pane: str, worker: Worker, title: Title) -> list[Candidate]:
        viewer = fleet.viewers[pane]
        names, candidates = fleet.homes[viewer.home].names, []
        for key, children in self._threads.families(worker).items():
            main = self._threads.rollouts[key].thread
            turns = [is_in_turn(one, worker.started) for one in (main, *children.values())]
            is_here = main.meta is not None and main.meta.cwd == viewer.cwd
            candidates.append(
                Candidate(
                    key, names.get(key), main.prompt, is_here, any(turns), turns[0], main.chosen_at or 0
                )
            )
        if worker is viewer.worker and not title.name and not title.id_start:
            # Its own threads, and no name to go by: `exec`, an older version, or one that has had no prompt.
            is_fresh = bool(worker.threads) and worker.threads[max(worker.threads)] is None
            return [] if is_fresh else sorted(candidates, key=lambda one: one.chosen_at)[-1:]
        others = {
            key: one
            for key, one in fleet.viewers.items()
            if not one.worker.threads and one.home == viewer.home
        }
        firsts = first_threads(
            {one.worker.process.pid: one.worker.started for one in others.values()}, worker.threads
        )
        elsewhere = {
            first
            for key, one in others.items()
            if key != pane and (first := one.invocation.resumes or firsts.get(one.worker.process.pid))
            if read_title(fleet.panes[key].title).name in (title.name, names.get(first))
        }
        return possible(title, candidates, elsewhere, self._memories[_key(viewer)].thread)

    def _in_pane(
        self, fleet: Fleet, pane: str, worker: Worker, title: Title, pool: list[Candidate], now: float
    ) -> Session:
        viewer = fleet.viewers[pane]
        memory, thread_id = self._memories[_key(viewer)], pool[0].id if len(pool) == 1 else None
        if thread_id and thread_id != memory.thread:
            memory.thread, memory.switched_at = (
                thread_id,
                now - _DRAWING if memory.thread else viewer.worker.started,
            )
        base = Session(
            key=_key(viewer),
            program=PROGRAM,
            name=title.name,
            cwd=viewer.cwd,
            kind=Kind.PRINT if viewer.invocation.prints else Kind.INTERACTIVE,
            pid=viewer.worker.process.pid,
            pane=pane,
            panes=(pane,),
            started=viewer.worker.process.started,
        )
        if thread_id:
            session = self._of_thread(base, fleet, viewer.home, worker, thread_id, title)
            session = self._with_plan(session, self._threads.rollouts[thread_id].thread, memory, fleet, now)
        else:
            session = self._of_title(base, viewer, title, pool, now)
            session = replace(session, is_unrecorded=bool(pool))
            self.ambiguous |= {pane} if pool else set()
        if not title.name:  # with a subagent in view, the title has none
            children = (one for family in self._threads.families(worker).values() for one in family.values())
            labels = tuple(filter(None, map(thread_label, children)))
            session = replace(session, subagents_in_reach=labels)
        if viewer.worker.process.stopped:
            return replace(session, state=State.SUSPENDED, reason=None, event_at=None)
        memory.before = _steady(session, memory, now)
        return memory.before

    def _of_thread(
        self, base: Session, fleet: Fleet, home: str, worker: Worker, key: str, title: Title
    ) -> Session:
        rollout = self._threads.rollouts[key]
        base = replace(
            base, id=key, name=fleet.homes[home].names.get(key) or base.name, transcript=rollout.path
        )
        session = describe(base, rollout.thread, self._threads.families(worker)[key], title, worker.started)
        prompt_taken_at = latest(session.prompt_taken_at, fleet.last_prompts.get(key))
        return replace(session, prompt_taken_at=prompt_taken_at)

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
        is_idle = title.is_set and (is_new or (bool(pool) and not any(one.is_in_turn for one in pool)))
        return session if is_idle or session.state is State.WORKING else replace(session, state=State.UNKNOWN)

    def _with_plan(
        self, session: Session, main: Thread, memory: _Memory, fleet: Fleet, now: float
    ) -> Session:
        """Only the screen shows whether a plan's dialog is still open. It is read once for each scan."""
        if not (
            main.has_plan and main.turn is Turn.COMPLETE and session.pane and session.state is State.IDLE
        ):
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

    def _apart(self, fleet: Fleet, home: str) -> tuple[Session, ...]:
        daemon = fleet.daemons[home]
        base = Session(program=PROGRAM, kind=Kind.BACKGROUND, pid=daemon.process.pid)
        found = (
            self._of_thread(base, fleet, home, daemon, key, Title()) for key in self._threads.families(daemon)
        )
        return tuple(
            replace(one, key=f"codex:{one.id}", job=Job(one.id or "", one.state.value)) for one in found
        )


def _key(viewer: Viewer) -> str:
    return f"codex:{viewer.worker.process.identity}"


def _steady(session: Session, memory: _Memory, now: float) -> Session:
    """`since` stays for as long as the state does. The old news of a thread that was switched to is none."""
    before, event_at = memory.before, session.event_at
    is_same = before is not None and (before.state, before.id) == (session.state, session.id)
    if session.state is State.WAITING:
        event_at = before.event_at if before and is_same else event_at or now
    elif is_before(event_at, memory.switched_at):
        event_at = None
    since = before.since if before and is_same else session.since
    return replace(session, since=since, event_at=event_at)
