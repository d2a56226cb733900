"""The session that each pane shows, and those that go on in the daemon with no pane."""

from collections.abc import Callable, Iterable, Iterator

from msgspec.structs import replace

from ccmux.model.screen import Screen
from ccmux.model.session import BUSY, Job, Kind, Session, State
from ccmux.model.times import is_before, latest, plus
from ccmux.sources.codex.directory import FooterWatch, placed
from ccmux.sources.codex.fleet import Fleet
from ccmux.sources.codex.formats.dialogs import has_plan_dialog, has_startup_dialog
from ccmux.sources.codex.formats.matching import Candidate, unless_shared
from ccmux.sources.codex.formats.paths import created
from ccmux.sources.codex.formats.state import describe, thread_label, without_title
from ccmux.sources.codex.formats.thread import Command, Thread, Turn
from ccmux.sources.codex.formats.titles import Title
from ccmux.sources.codex.processes import Viewer, Worker, processes_of
from ccmux.sources.codex.program import CODEX
from ccmux.sources.codex.rollout import Rollout
from ccmux.sources.common.clock import Clock
from ccmux.sources.common.dialog_watch import START_LOOKS, DialogWatch
from ccmux.sources.common.followers import Followers
from ccmux.system.checkouts import checkout_at
from ccmux.system.keys import last_read, may_have_read_keys
from ccmux.system.process_readers.base import Process
from ccmux.system.processes import ProcessTable

_DRAWING = 1.0  # how long the screen and the title may lag behind a rollout
_SWITCHING = 3.0  # from the keys that begin another thread to its first sign
_PLAN_LOOKS = (0.25, 0.5, _DRAWING, 3.0)
_LONGEST_START = START_LOOKS[-1]

_ByPane = dict[str, list[Candidate]]


class _Memory:
    """Of one process."""

    def __init__(self, earlier_jobs: Iterable[str], read_screen: Callable[[str], Screen | None]) -> None:
        self.earlier_jobs = frozenset(earlier_jobs)  # the keys of the turns that had no pane when it began
        self.thread: str | None = None
        self.switched_at: float | None = None
        self.sure_at = 0.0  # no key before this has taken it from that thread
        self.believes_at: float | None = None  # a title that may name only namesakes of its thread
        self.before: Session | None = None  # as it was last reported
        self.running: Session | None = None  # the same, while it was not suspended
        self.footer = FooterWatch(read_screen)
        self.plan = DialogWatch(read_screen, has_plan_dialog, _PLAN_LOOKS)
        self.startup = DialogWatch(read_screen, has_startup_dialog, START_LOOKS)


class Sessions:
    def __init__(self, rollouts: Followers[Rollout], read_screen: Callable[[str], Screen | None]) -> None:
        self.successors: dict[str, str] = {}
        self.clock = Clock(0)
        self.commands: dict[Command, list[Process]] = {}  # those whose ends only their processes tell
        self._pools: _ByPane = {}  # the threads that each may be showing
        self._rollouts = rollouts
        self._read_screen = read_screen
        self._fleet = Fleet()
        self._memories: dict[str, _Memory] = {}  # by key
        self._without_pane: dict[str, Session] = {}  # by key

    def now(self, fleet: Fleet, now: float) -> tuple[Session, ...]:
        self._fleet, self.clock = fleet, Clock(now)
        keys = {_key(viewer) for viewer in fleet.viewers.values()}
        for key in self._memories.keys() - keys:
            self.successors[key] = _job_key(self._memories[key].thread)
        self._memories = {
            key: self._memories.get(key) or _Memory(self._without_pane, self._read_screen) for key in keys
        }
        left = {
            command for rollout in fleet.rollouts.values() for command in rollout.thread.commands.values()
        }
        self.commands = {command: self.commands[command] for command in left & self.commands.keys()}
        memories = {pane: self._memories[_key(viewer)] for pane, viewer in fleet.viewers.items()}
        candidates, named_by = self._believed(memories)
        viewers = {
            pane: placed(fleet, pane, memory.footer, named_by, candidates[pane], self.clock)
            for pane, memory in memories.items()
        }
        self._fleet = fleet = replace(fleet, viewers=viewers)
        before = {pane: self._last_shown(pane, memory) for pane, memory in memories.items()}
        found = fleet.pools(candidates, before)
        pools = {pane: self._unless_untouched(pane, memories[pane], pool) for pane, pool in found.items()}
        self._pools = unless_shared(pools, named_by)
        sessions, shown = [], set[str | None]()
        jobs = {*self._without_pane, *self.successors.values()}
        for pane, pool in self._pools.items():
            viewer, memory = fleet.viewers[pane], memories[pane]
            worker, thread_ids = fleet.worker_of(viewer), [candidate.id for candidate in pool]
            if self._is_behind(worker, thread_ids or worker.threads):
                shown.add(memory.thread)
            else:
                memory.before = self._in_pane(pane, memory, pool)
            if (job := _job_key(memory.thread)) in memory.earlier_jobs:  # it has rejoined that turn
                self.successors[job] = _key(viewer)
            # A job stays one, and keeps its label, until a pane surely shows it.
            shown.update(key for key in thread_ids if len(pool) == 1 or _job_key(key) not in jobs)
            sessions.append(memory.before)
        has_empty_pane = any(session and session.id is None for session in sessions)
        apart = (session for home in fleet.daemons for session in self._apart(home, shown, has_empty_pane))
        self._without_pane = {session.key: session for session in apart}
        listed = keys | self._without_pane.keys()
        self.successors = {key: after for key, after in self.successors.items() if after in listed}
        return (*filter(None, sessions), *self._without_pane.values())

    def possible_threads(self, pane: str | None) -> list[Thread]:
        """One that has had no prompt has no rollout."""
        rollouts = (self._rollouts.by_key.get(one.id) for one in self._pools.get(pane or "", ()))
        return [rollout.thread for rollout in rollouts if rollout]

    def _believed(self, memories: dict[str, _Memory]) -> tuple[_ByPane, _ByPane]:
        """The threads that each may show, and those that its title names.

        A namesake counts only after a wait, since its label would stay with a pane that had it for a moment.
        """
        fleet, now = self._fleet, self.clock.now
        taken = {*(one.thread for one in memories.values()), *(one.id for one in self._without_pane.values())}
        candidates, named_by = fleet.candidates(now), {}
        for pane, memory in memories.items():
            named = named_by[pane] = fleet.named(pane, candidates[pane])
            rest = [thread for thread in candidates[pane] if thread not in named]
            if not fleet.may_name_only_namesakes(pane, named, rest, memory.thread, taken):
                memory.believes_at = None
            elif memory.believes_at is None:
                is_first_look = memory.before is None  # which may be the only one
                memory.believes_at = now if is_first_look else now + _SWITCHING
            if self.clock.is_yet_to_come(memory.believes_at):
                candidates[pane], named_by[pane] = rest, []
        return candidates, named_by

    def _last_shown(self, pane: str, memory: _Memory) -> str | None:
        """None after keys at rest: `/resume` of a thread of the same name may leave no sign."""
        rollout = self._rollouts.by_key.get(memory.thread or "")
        is_at_rest = rollout is not None and rollout.thread.turn is not Turn.OPEN
        has_keys = rollout and is_before(rollout.thread.last_at, last_read(self._fleet.panes[pane].tty))
        return None if is_at_rest and has_keys else memory.thread

    def _unless_untouched(self, pane: str, memory: _Memory, pool: list[Candidate]) -> list[Candidate]:
        """Only a key can take a pane to another thread."""
        same = [thread for thread in pool if thread.id == memory.thread]
        if same and len(pool) > 1 and not may_have_read_keys(self._fleet.panes[pane].tty, memory.sure_at):
            pool = same
        if len(pool) == 1:
            memory.sure_at = self.clock.now - _SWITCHING
        return pool

    def _is_behind(self, worker: Worker, thread_ids: Iterable[str]) -> bool:
        """Half a rollout would show a turn that is long over. So its session stays as it was."""
        behind = {key for key, rollout in self._rollouts.by_key.items() if rollout.is_behind}
        children = self._fleet.families(worker) if behind else {}
        return any(behind.intersection([key, *children.get(key, ())]) for key in thread_ids)

    def _in_pane(self, pane: str, memory: _Memory, pool: list[Candidate]) -> Session:
        fleet, thread_id = self._fleet, pool[0].id if len(pool) == 1 else None
        viewer, title = fleet.viewers[pane], fleet.title_of(pane)
        worker = fleet.worker_of(viewer)
        if thread_id and thread_id != memory.thread:
            memory.switched_at = self.clock.now - _DRAWING if memory.thread else viewer.worker.started
            memory.thread = thread_id
        base = Session(
            key=_key(viewer),
            program=CODEX.name,
            name=title.shown(pool[0].label) if pool else None,
            cwd=viewer.cwd,
            is_cwd_a_guess=viewer.is_cwd_a_guess(has_thread=thread_id is not None),
            kind=Kind.PRINT if viewer.invocation.prints else Kind.INTERACTIVE,
            pid=viewer.worker.process.pid,
            pane=pane,
            panes=(pane,),
            started=viewer.worker.process.started,
            config_dir=viewer.home,
        )
        if thread_id:
            has_side_chat = any(member.is_side_chat for member in fleet.families(worker)[thread_id].values())
            is_covered = has_side_chat and not (base.name or title.is_busy)  # the title is the side chat's
            is_told = viewer.invocation.prints or (viewer.layout.has_activity and not is_covered)
            session = self._of_thread(base, worker, thread_id, title if is_told else None)
            taken_at = latest(session.prompt_taken_at, fleet.last_prompts.get(thread_id))
            session = self._with_plan(replace(session, prompt_taken_at=taken_at), pane, thread_id, memory)
        else:
            session = _on_its_branch(self._of_title(base, pane, memory, pool))
            session = replace(session, is_unrecorded=bool(pool))
        if not base.name:  # with a subagent in view, the title has none
            children = (child for family in fleet.families(worker).values() for child in family.values())
            session = replace(session, subagents_in_reach=tuple(filter(None, map(thread_label, children))))
        if viewer.worker.process.stopped:
            return replace(session, state=State.SUSPENDED, reason=None, event_at=None)
        memory.running = _steady(session, memory, self.clock.now)
        return memory.running

    def _of_thread(self, base: Session, worker: Worker, key: str, title: Title | None) -> Session:
        """Its state is unknown if any of its rollouts has failed."""
        rollouts, children = self._rollouts.by_key, self._fleet.families(worker)[key]
        main, name = rollouts[key].thread, self._fleet.homes[base.config_dir or ""].names.get(key)
        base = replace(base, id=key, name=name or base.name, transcript=rollouts[key].path)
        self.clock.is_yet_to_come(main.goes_on_until)
        with self._rollouts.guarding(key):
            if not any(rollouts[member].failure for member in (key, *children)):
                session = describe(base, main, children, title or Title(), worker.started, self.clock.now)
                session = self._as_it_runs(session, main, worker)
                return session if title else without_title(session, [main, *children.values()])
        return base

    def _as_it_runs(self, session: Session, main: Thread, worker: Worker) -> Session:
        """With what only the machine knows: the present branch, and ends that are on no record."""
        session = _on_its_branch(session)
        if main.records_ends or not session.background:
            return session
        for command in main.commands.values():
            known = self.commands[command] if command in self.commands else processes_of(command, worker)
            self.commands[command] = list(filter(ProcessTable().is_unchanged, known))
        running = (command.tool for command in main.commands.values() if self.commands[command])
        return replace(session, background=tuple(running))

    def _of_title(self, base: Session, pane: str, memory: _Memory, pool: list[Candidate]) -> Session:
        """Only what the title and a first dialog prove. At rest, a title proves nothing of subagents."""
        viewer, title = self._fleet.viewers[pane], self._fleet.title_of(pane)
        session = describe(base, Thread(), {}, title, None, self.clock.now)
        if session.state is State.WAITING:
            return replace(session, reason=None)
        threads, started = self._fleet.worker_of(viewer).threads, viewer.worker.started
        has_new_thread = any(created(key) >= started for key in threads)
        has_begun = bool(pool or memory.thread) or (has_new_thread and title.has_project)
        occasion = None if has_begun or viewer.invocation.prints else started
        memory.startup.update(self._fleet.panes[pane], occasion, self._fleet.number, self.clock.now)
        self.clock.is_yet_to_come(memory.startup.check_at)
        if memory.startup.is_open:  # it cannot have moved yet, whatever the shell has left in the title
            session = replace(session, cwd=viewer.began_in, is_cwd_a_guess=False)
            return replace(session, state=State.WAITING, reason="permission", event_at=started)
        is_new = not pool and (title.is_bare or not threads or None in threads.values())
        is_starting = is_new and not memory.thread and self.clock.is_yet_to_come(started + _LONGEST_START)
        is_starting = is_starting and not self._fleet.has_cleared(pane, self.clock.now)
        if session.state is State.WORKING or (is_starting and viewer.invocation.has_prompt):
            return replace(session, state=State.WORKING)
        is_ready = is_new and (title.has_project or has_new_thread or not is_starting)
        is_idle = is_ready or (bool(pool) and not any(thread.is_in_turn for thread in pool))
        return session if is_idle and not viewer.invocation.prints else replace(session, state=State.UNKNOWN)

    def _with_plan(self, session: Session, pane: str, thread_id: str, memory: _Memory) -> Session:
        """Only the screen shows whether a plan's dialog is still open."""
        main = self._rollouts.by_key[thread_id].thread
        has_plan = main.has_plan and main.turn is Turn.COMPLETE and session.state is State.IDLE
        at = main.turn_since if has_plan else None
        memory.plan.update(self._fleet.panes[pane], at, self._fleet.number, self.clock.now)
        self.clock.is_yet_to_come(memory.plan.check_at)
        if memory.plan.is_open:
            waiting = replace(session, state=State.WAITING, reason="permission", is_plan=True)
            return replace(waiting, event_at=at, request_stamp=at)
        if self.clock.is_yet_to_come(plus(at, _DRAWING)):
            return replace(session, state=State.WORKING, event_at=None)
        return replace(session, event_at=None) if has_plan else session

    def _apart(self, home: str, shown: set[str | None], has_empty_pane: bool) -> Iterator[Session]:
        """The daemon's threads that are at work, or that were at work with no pane."""
        daemon = self._fleet.daemons[home]
        base = Session(program=CODEX.name, kind=Kind.BACKGROUND, pid=daemon.process.pid, config_dir=home)
        for thread_id in (key for key in self._fleet.families(daemon) if key not in shown):
            before = self._without_pane.get(key := _job_key(thread_id))
            if self._is_behind(daemon, [thread_id]):
                yield from [before] if before else []
                continue
            began = self._rollouts.by_key[thread_id].thread.work_since
            was_listed = before is not None or key in self.successors.values()
            if not was_listed and has_empty_pane and self.clock.is_yet_to_come(plus(began, _DRAWING)):
                continue  # that pane's title may be about to name it
            session = self._of_thread(base, daemon, thread_id, None)
            if before or session.state in BUSY or session.is_main_at_work or session.agents:
                yield replace(session, key=key, job=Job(thread_id, session.state.value))


def _on_its_branch(session: Session) -> Session:
    checkout = checkout_at(session.cwd or "")
    return replace(session, branch=checkout.branch) if checkout and checkout.head else session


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
