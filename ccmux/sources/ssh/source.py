"""The hosts as a source. What they send is outside text: its panes and keys never stand for ours."""

import hashlib
import select
import time
from collections.abc import Iterator
from typing import TypeVar

from msgspec.structs import replace

from ccmux.finding import Finding, ok, problem
from ccmux.link import TOKEN_START, FarSession
from ccmux.model import Agent, Internal, Kind, Session, State, Tool
from ccmux.render.text import count
from ccmux.sources.base import Backlog, Diagnosis, Facilities, Report, Situation
from ccmux.sources.ssh.connection import Connection
from ccmux.system.loop import Alarm
from ccmux.system.processes import is_shell

Work = TypeVar("Work", Agent, Tool)
_FIRST_LIST = 4.0  # the longest that a command waits for a host
_MOST_SESSIONS = 500
_MOST_WORK = 200  # agents or tools of one session
_MARKINGS = (
    0,
    1,
    2,
    4,
    8,
    16,
)  # the pause before each. A terminal may be another machine's, and never answer
_POP = 0.3  # until the host has put the pane's own title back


class SshSource:
    def __init__(self, facilities: Facilities) -> None:
        self._facilities = facilities
        self._situation = Situation()
        self._connections: dict[str, Connection] = {}
        self._panes: dict[str, str] = {}  # by token
        self._token_ages: dict[str, float] = {}  # by token: when it may first be used
        self._markings: dict[str, tuple[int, float]] = {}  # by token: how many so far, and when the last was
        self._wait_until = 0.0 if facilities.is_monitor else time.monotonic() + _FIRST_LIST
        self._basis: object = None
        self._report = Report()
        self._alarm = Alarm(facilities.loop, lambda: None)  # the loop's owner then takes a step

    def tell(self, situation: Situation) -> None:
        if _relays(situation) != _relays(self._situation):
            self._markings = {}
        self._situation, hosts = situation, situation.settings.hosts
        for host in self._connections.keys() - set(hosts):
            self._connections.pop(host).close()
        self._connections = {
            one: self._connections.get(one) or Connection(one, self._facilities.loop) for one in hosts
        }
        panes = (situation.panes[key] for key in _relays(situation))
        self._panes = {pane.token.rpartition(" ")[2]: pane.id for pane in panes if pane.token}
        usable_at = time.monotonic() + _POP * self._facilities.is_monitor
        self._token_ages = {token: self._token_ages.get(token, usable_at) for token in self._panes}

    def step(self) -> Report:
        connections = self._connections.values()
        for connection in connections:
            connection.step()
        is_waiting = self._wait_for_first_lists()
        now = time.monotonic()
        usable = {token: pane for token, pane in self._panes.items() if now >= self._token_ages[token]}
        basis = (
            [(one.host, one.is_up, one.listing and one.listing.sessions) for one in connections],
            usable,
            is_waiting,
        )
        if basis != self._basis:
            self._basis = basis
            sessions = tuple(_here(far, one, usable) for one in connections for far in _listed(one))
            panes = frozenset(pane for session in sessions for pane in session.panes)
            self._report = Report(sessions=sessions, panes=panes, backlog=Backlog(is_waiting))
        moments = [*(one.due for one in connections), *self._token_ages.values(), *self._mark_terminals(now)]
        if later := [moment for moment in moments if moment > now]:
            self._alarm.set(min(later) - now + 0.01)
        return self._report

    def verify(self) -> None:
        """The heartbeat does that."""

    def close(self) -> None:
        for connection in self._connections.values():
            connection.close()

    def diagnose(self) -> Diagnosis:
        shown = [(pane, one) for one in self._report.sessions for pane in one.panes]
        panes = {pane: ok(f"{pane}: pid {one.pid} on {one.host}, {one.state}") for pane, one in shown}
        return Diagnosis(panes, [_finding(connection) for connection in self._connections.values()])

    def _wait_for_first_lists(self) -> bool:
        pending = [one for one in self._connections.values() if not (one.listing or one.failure)]
        if not pending or time.monotonic() > self._wait_until:
            return False
        select.select([one.descriptors[0] for one in pending], [], [], 0.02)
        for connection in pending:
            connection.read()
        return True

    def _mark_terminals(self, now: float) -> Iterator[float]:
        """Sends the tokens that are due. A pane that has one is the acknowledgement. Yields when to go on."""
        if not self._facilities.is_monitor:
            return
        for connection in self._connections.values():
            for terminal in {
                one for far in _listed(connection) for one in far.terminals[:8] if connection.is_up
            }:
                token = _token(connection.host, terminal)
                sent, last = self._markings.get(token, (0, now))
                if token in self._panes or sent == len(_MARKINGS):
                    continue
                if now >= last + _MARKINGS[sent]:
                    connection.mark(terminal, token)
                    self._markings[token] = sent + 1, now
                yield now + 1


def _relays(situation: Situation) -> dict[str, str]:
    """The command in each pane that could lead to a host."""
    return {key: pane.command for key, pane in situation.panes.items() if not is_shell(pane.command)}


def _token(host: str, terminal: str) -> str:
    """The same for every ccmux here, so that commands can read the monitor's ties from tmux."""
    return TOKEN_START + hashlib.sha256(f"{host} {terminal}".encode()).hexdigest()[:16]


def _listed(connection: Connection) -> tuple[FarSession, ...]:
    return connection.listing.sessions[:_MOST_SESSIONS] if connection.listing else ()


def _here(far: FarSession, connection: Connection, panes_by_token: dict[str, str]) -> Session:
    def time_here(moment: float | None) -> float | None:
        return (
            moment + connection.clock_offset
            if moment and 0 < moment + connection.clock_offset < 1e11
            else None
        )

    def work_here(work: tuple[Work, ...]) -> tuple[Work, ...]:
        return tuple(replace(one, started=time_here(one.started)) for one in work[:_MOST_WORK])

    session, inner, host = far.session, far.session.internal, connection.host
    tokens = (_token(host, terminal) for terminal in far.terminals[:8])
    panes = tuple(panes_by_token[token] for token in tokens if token in panes_by_token)
    session = replace(
        session,
        key=f"{host}/{session.key}",
        host=host,
        kind=Kind.INTERACTIVE if session.kind is Kind.TITLE else session.kind,
        pane=panes[0] if panes else None,
        panes=panes,
        unseen=False,
        context=session.context if session.context and 0 <= session.context.percent <= 100 else None,
        since=time_here(session.since),
        started=time_here(session.started),
        active=time_here(session.active),
        resumes=time_here(session.resumes),
        agents=work_here(session.agents),
        tools=work_here(session.tools),
        background=work_here(session.background),
        internal=replace(inner, event_at=time_here(inner.event_at), dialog_pane=None, far_pane=session.pane),
    )
    if connection.is_up:
        return session
    nothing = {"agents": (), "tools": (), "background": (), "reason": None, "error": None, "retries": None}
    return replace(session, state=State.UNKNOWN, internal=Internal(is_named=inner.is_named), **nothing)


def _finding(connection: Connection) -> Finding:
    if connection.is_up:
        return ok(f"{connection.host}: {count(len(_listed(connection)), 'session')}")
    cause, remedy = connection.failure or ("it has not answered yet", "see what `ssh HOST true` says")
    return problem(f"{connection.host}: {cause}", remedy)
