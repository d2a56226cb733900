"""The OpenCode in one pane, as a Session."""

import time
from collections.abc import Callable, Collection, Mapping, Sequence

from msgspec.structs import replace

from ccmux.model.screen import Pane, Screen
from ccmux.model.session import Kind, Session, State
from ccmux.model.times import is_before, is_since, latest, plus
from ccmux.sources.common.clock import Clock
from ccmux.sources.opencode import permissions
from ccmux.sources.opencode.formats import state
from ccmux.sources.opencode.formats.commandline import BLANK_TITLE
from ccmux.sources.opencode.formats.rows import Part, SessionRow
from ccmux.sources.opencode.formats.turn import OPEN, Conversation, Turn
from ccmux.sources.opencode.home import Home
from ccmux.sources.opencode.permissions import Asked, PermissionWatch
from ccmux.sources.opencode.processes import Launch, run_of
from ccmux.sources.opencode.program import OPENCODE
from ccmux.sources.opencode.view import View
from ccmux.sources.opencode.windows import windows_for
from ccmux.system.checkouts import checkout_at
from ccmux.system.process_readers.base import Process
from ccmux.system.processes import ProcessTable

_LONGEST_START = 60.0
_LONGEST_GAP = 60.0  # before a response. Some failures leave no row
_LONGEST_APPROVING = 3.0
_MOST_RUN = 16  # of its latest sessions, in which a turn may go on


class Viewer:
    def __init__(self, process: Process, launch: Launch, read_screen: Callable[[str], Screen | None]) -> None:
        self.process, self.launch = process, launch
        self.run: str | None = None
        self.fitting: list[str] = []
        self.asking: list[tuple[str | None, Part]] = []  # each call that may be, with its subagent's type
        self.clock = Clock(0)  # the source renews it for each round
        self.failure: str | None = None
        self._view = View(launch.invocation, process.started)
        self._permissions = PermissionWatch(read_screen, time.time())
        self._ran: list[SessionRow] = []
        self._contested_at: float | None = None  # the last row of a turn that may be another process's
        self._windows = windows_for(launch.variables, {})

    def look(self, home: Home, pane: Pane) -> None:
        """First, for every pane: what one shows depends on the others."""
        store, cwd = home.store, ProcessTable().cwd(self.process.pid)
        if self.run is None and not self.launch.invocation.attaches:
            self.run = run_of(self.process.pid, self.launch.log)
        roots = filter(None, map(store.root_of, home.log.sessions_of(self.run)[:_MOST_RUN]))
        self._ran = list({row.id: row for row in roots}.values())
        self.fitting = self._view.fitting(
            store, pane.title, cwd, self._ran if self.run else None, home.log.claims
        )

    def bare(self, pane: Pane) -> Session:
        """What is known with nothing read."""
        process = self.process
        cwd = ProcessTable().cwd(process.pid)
        return Session(
            key=f"opencode:{process.identity}",
            program=OPENCODE.name,
            cwd=cwd,
            branch=checkout.branch if cwd and (checkout := checkout_at(cwd)) else None,
            kind=Kind.PRINT if self.launch.invocation.prints else Kind.INTERACTIVE,
            state=State.SUSPENDED if process.stopped else State.UNKNOWN,
            pid=process.pid,
            pane=pane.id,
            panes=(pane.id,),
            started=process.started,
            config_dir=self.launch.data,
        )

    def unprompted(self, pane: Pane) -> Session:
        base = self.bare(pane)
        is_starting = self.clock.is_yet_to_come(self.process.started + _LONGEST_START) and not self._ran
        if self.launch.invocation.has_prompt and is_starting:
            return replace(base, state=State.WORKING, since=base.started)
        is_drawn = pane.title.startswith(("OpenCode", "OC |")) or not is_starting
        return replace(base, state=State.IDLE, since=base.started) if is_drawn else base

    def session(
        self,
        home: Home,
        pane: Pane,
        others: Collection["Viewer"],
        overrides: Mapping[str, int],
        scan: int,
    ) -> Session:
        self.asking = []
        self._windows = windows_for(self.launch.variables, overrides)
        shown = home.conversation(self.fitting[0]) if len(self.fitting) == 1 else None
        ran = [one for row in self._ran if (one := home.conversation(row.id))]
        running = [one for one in ran if one is not shown and self._runs(one, home, is_shown=False)]
        sessions = [self._at_work(one, home, pane, None) for one in running]
        if shown and self._runs(shown, home, is_shown=True):
            is_unclaimed = self.run is None or shown.row.id not in home.log.claims
            if is_unclaimed and any(shown.row.id in other.fitting for other in others):
                self._contested_at = shown.last_at  # that stands even if the other is killed
            is_contested = self._contested_at == shown.last_at and is_unclaimed
            sessions.insert(0, self.bare(pane) if is_contested else self._at_work(shown, home, pane, scan))
        else:
            self._permissions.dialog.stop()
        # A turn goes on, and can ask, out of view.
        waiting = [one for one in sessions if one.state is State.WAITING]
        return next(iter([*waiting, *sessions]), None) or self._at_rest(shown, ran, home, pane, others)

    def _at_rest(
        self,
        shown: Conversation | None,
        ran: Sequence[Conversation],
        home: Home,
        pane: Pane,
        others: Collection["Viewer"],
    ) -> Session:
        if shown is None:
            is_in_doubt = len(self.fitting) > 1 and (self.run is None or pane.title == BLANK_TITLE)
            session = self.bare(pane) if is_in_doubt else self.unprompted(pane)
        else:
            session = self._of(shown, home, pane)
            claim = home.log.claims.get(shown.row.id)
            is_run_elsewhere = claim is not None and any(other.run == claim.run for other in others)
            if shown.turn in OPEN and (is_run_elsewhere or is_since(shown.last_at, self.process.started)):
                return replace(session, state=State.UNKNOWN)
        ended = [*ran, *([shown] if shown and self.run is None else [])]
        kinds = (Turn.FAILED,) if session.state is State.FAILED else (Turn.FINISHED,)
        ended_at = latest(*(one.last_at for one in ended if one.turn in kinds))
        is_last = ended_at == latest(*(one.last_at for one in ended))
        return replace(
            session, event_at=ended_at if is_last and is_since(ended_at, self.process.started) else None
        )

    def _runs(self, conversation: Conversation, home: Home, *, is_shown: bool) -> bool:
        """Rows stay open after a kill, so this process must be the one that wrote them."""
        if conversation.turn not in OPEN or not is_since(conversation.last_at, self.process.started):
            return False
        if conversation.turn is Turn.BETWEEN and not self.clock.is_yet_to_come(
            plus(conversation.last_at, _LONGEST_GAP)
        ):
            return False
        claim = home.log.claims.get(conversation.row.id)
        if self.run is None or (claim and claim.run == self.run):
            return True
        # The log comes a second late, and has nothing of a shell command.
        return is_shown and (claim is None or is_before(claim.at, conversation.prompted_at))

    def _of(self, conversation: Conversation, home: Home, pane: Pane) -> Session:
        base = replace(self.bare(pane), transcript=f"{home.store.path}#{conversation.row.id}")
        return state.at_rest(base, conversation, self._windows)

    def _at_work(self, conversation: Conversation, home: Home, pane: Pane, scan: int | None) -> Session:
        """With no `scan`, it is out of view."""
        session = state.at_work(self._of(conversation, home, pane), conversation, self._windows)
        session = replace(session, is_turn_out_of_view=scan is None)
        questions = permissions.asked(state.questions(conversation), None)
        requests = questions or self._requests(conversation, home, pane, scan)
        if requests is None:
            return replace(session, state=State.UNKNOWN)
        if not requests:
            return replace(session, retries=state.retries(conversation, home.log.errors))
        types, calls = {agent.id: agent.type for agent in session.agents}, [one.call for one in requests]
        owners = ((one, call) for one in conversation.family for call in one.calls if call in calls)
        self.asking = self.asking or [(types.get(owner.row.id), call) for owner, call in owners]
        reason, at = "question" if questions else "permission", min(request.at for request in requests)
        return replace(session, state=State.WAITING, reason=reason, since=at, event_at=at)

    def _requests(
        self, conversation: Conversation, home: Home, pane: Pane, scan: int | None
    ) -> Sequence[Asked] | None:
        has_log = self.run is not None and conversation.row.id in home.log.claims
        asks = [ask for ask in home.log.asks if ask.run == self.run] if has_log else None
        requests = permissions.asked(state.may_be_asking(conversation), asks)
        if self.launch.invocation.approves_all:  # unless its user has turned that off since
            requests = [one for one in requests if self._is_left_to_user(one, is_shown=scan is not None)]
        if scan is None:
            return self._permissions.out_of_view(requests)
        still_open = self._permissions.in_view(requests, pane, scan, self.clock.now)
        self.clock.is_yet_to_come(self._permissions.dialog.check_at)
        return still_open

    def _is_left_to_user(self, request: Asked, *, is_shown: bool) -> bool:
        """Under --auto, each is logged all the same. So the screen must show it, or its row must stay put."""
        return not self.clock.is_yet_to_come(request.at + _LONGEST_APPROVING) if request.is_sure else is_shown
