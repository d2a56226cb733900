"""The hosts as a source. What they send is outside text: its panes and keys never stand for ours."""

import hashlib
import re
import time
from collections.abc import Iterator

from msgspec.structs import replace

from ccmux.model.finding import Finding, ok, problem
from ccmux.model.session import Kind, RemoteTmux, Session, State, with_times, without_activity
from ccmux.model.wire import TOKEN_START, Entry, session_of
from ccmux.sources.base import Diagnosis, Inputs, Report, Services, Source
from ccmux.sources.ssh.connection import Connection
from ccmux.system.loop import Alarm
from ccmux.system.processes import is_shell
from ccmux.text import count

_MOST_WORK = 200  # agents or tools of one session
_MOST_TERMINALS = 8
# Before each request for a token. A terminal may be another machine's, and never answer.
_PAUSES = (0, 1, 2, 4, 8, 16)
_TITLE_RETURN = 0.3  # until the host has put the pane's own title back


class SshSource(Source):
    def __init__(self, services: Services) -> None:
        self._services = services
        self._inputs = Inputs()
        self._connections: dict[str, Connection] = {}
        self._panes: dict[str, str] = {}  # by token
        self._usable_at: dict[str, float] = {}  # by token: when it may first be used
        self._requests: dict[str, tuple[int, float]] = {}  # by token: how many so far, and when the last was
        self._basis: object = None
        self._report = Report()
        self._alarm = Alarm(services.loop, lambda: None)  # the loop's owner then takes a step

    def update(self, inputs: Inputs) -> None:
        if _relays(inputs) != _relays(self._inputs):
            self._requests = {}
        self._inputs, hosts, known = inputs, inputs.settings.hosts, self._connections
        for host in known.keys() - set(hosts):
            known[host].close()
        self._connections = {host: known.get(host) or Connection(host, self._services.loop) for host in hosts}
        panes = (inputs.panes[key] for key in _relays(inputs))
        self._panes = {pane.token.rpartition(" ")[2]: pane.id for pane in panes if pane.token}
        usable_at = time.monotonic() + _TITLE_RETURN * self._services.is_monitor
        self._usable_at = {token: self._usable_at.get(token, usable_at) for token in self._panes}

    def step(self) -> Report:
        links, now = self._connections.values(), time.monotonic()
        for link in links:
            link.step()
        awaits_hosts = any(link.entries is None and not link.failure for link in links)
        usable = {token: pane for token, pane in self._panes.items() if now >= self._usable_at[token]}
        failures = {link.host: link.failure.cause for link in links if link.failure}
        basis = [(link.host, link.is_up, link.entries) for link in links], usable, awaits_hosts, failures
        if basis != self._basis:
            self._basis = basis
            sessions = tuple(_here(entry, link, usable) for link in links for entry in link.entries or ())
            panes = frozenset(pane for session in sessions for pane in session.panes)
            self._report = Report(
                sessions=sessions, panes=panes, awaits_hosts=awaits_hosts, host_failures=failures
            )
        dues = [moment for link in links for moment in (link.due, link.tend_at) if moment is not None]
        moments = [*dues, *self._usable_at.values(), *self._request_tokens(now)]
        if later := [moment for moment in moments if moment > now]:
            self._alarm.set(min(later) - now + 0.01)
        return self._report

    def close(self) -> None:
        for connection in self._connections.values():
            connection.close()

    def diagnose(self) -> Diagnosis:
        shown = [(pane, session) for session in self._report.sessions for pane in session.panes]
        panes = {pane: ok(f"{pane}: pid {there.pid} on {there.host}, {there.state}") for pane, there in shown}
        return Diagnosis(panes, [_finding(connection) for connection in self._connections.values()])

    def _request_tokens(self, now: float) -> Iterator[float]:
        """Sends the requests that are due. A pane that has the token is the answer. Yields when to go on."""
        if not self._services.is_monitor:
            return
        for connection in self._connections.values():
            entries = (connection.entries or ()) if connection.is_up else ()
            for terminal in {terminal for entry in entries for terminal in entry.terminals[:_MOST_TERMINALS]}:
                token = _token(connection.host, terminal)
                sent, last = self._requests.get(token, (0, now))
                if token in self._panes or sent == len(_PAUSES):
                    continue
                if now >= last + _PAUSES[sent]:
                    connection.request_token(terminal, token)
                    self._requests[token] = sent + 1, now
                yield now + 1


def _relays(inputs: Inputs) -> dict[str, str]:
    """The command in each pane that could lead to a host."""
    return {key: pane.command for key, pane in inputs.panes.items() if not is_shell(pane.command)}


def _token(host: str, terminal: str) -> str:
    """The same for every ccmux here, so that commands can read the monitor's ties from tmux."""
    return TOKEN_START + hashlib.sha256(f"{host} {terminal}".encode()).hexdigest()[:16]


def _here(entry: Entry, connection: Connection, panes_by_token: dict[str, str]) -> Session:
    def time_here(moment: float) -> float | None:
        moment += connection.clock_offset
        return moment if 0 < moment < 1e11 else None

    session, host = session_of(entry), connection.host
    tokens = (_token(host, terminal) for terminal in entry.terminals[:_MOST_TERMINALS])
    panes = tuple(panes_by_token[token] for token in tokens if token in panes_by_token)
    is_in_reach = entry.tmux is None or _is_plain(entry.tmux)
    session = replace(
        session,
        key=f"{host}/{session.key}",
        host=host,
        kind=Kind.INTERACTIVE if session.kind is Kind.TITLE else session.kind,
        pane=panes[0] if panes else None,
        panes=panes,
        remote_pane=session.pane if is_in_reach else None,
        remote_tmux=entry.tmux if is_in_reach else None,
        context=session.context if session.context and 0 <= session.context.percent <= 100 else None,
        limits=tuple(limit for limit in session.limits if time_here(limit.resets)),
        cost=session.cost if 0 <= (session.cost or 0) < 1e11 else None,
        agents=session.agents[:_MOST_WORK],
        tools=session.tools[:_MOST_WORK],
        background=session.background[:_MOST_WORK],
    )
    return with_times(session if connection.is_up else without_activity(session, State.UNKNOWN), time_here)


def _is_plain(tmux: RemoteTmux) -> bool:
    """Its paths are typed at a shell here, and no quoting is safe in every shell."""
    return all(re.fullmatch(r"/[\w /.,:@+=~-]+", path) for path in (tmux.program, tmux.socket))


def _finding(connection: Connection) -> Finding:
    if connection.is_up:
        return ok(f"{connection.host}: {count(len(connection.entries or ()), 'session')}")
    trouble = connection.trouble
    return problem(f"{connection.host}: {trouble.cause}", trouble.remedy)
