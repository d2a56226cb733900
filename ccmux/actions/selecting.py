"""Finding the session that the user means."""

import re
from collections.abc import Sequence
from itertools import islice

from ccmux.errors import CcmuxError
from ccmux.live import USUAL_HOST_WAIT, Live, open_by_id
from ccmux.model.session import SHORTEST_ID, Session
from ccmux.sources.base import Backlog
from ccmux.system.processes import is_shell
from ccmux.text import clean, inert

_MOST_NAMED = 20
_MOST_REMEMBERED = 100
_LONGEST_HOST_WAIT = 20.0  # for a session that can be nowhere else
_PANE_ID, _ID_START = re.compile(r"%\d+"), re.compile(rf"[0-9a-f-]{{{SHORTEST_ID},}}|[a-z]+_\w{{8,}}")


def matching(sessions: Sequence[Session], name: str, *, acts: bool = False) -> list[Session]:
    """A pane's id comes first, and then the name that lists show.

    Then come a label, a topic and the start of an id: in that order, or as equals for a command that `acts`.
    """

    def is_called(*names: str | None) -> bool:
        return any(name in (own, inert(own), clean(own)) for own in names if own)

    others = [
        [session for session in sessions if is_called(session.label, session.given_name)],
        [session for session in sessions if is_called(session.name)],
        [session for session in sessions if _has_id(session, name, SHORTEST_ID if acts else 1)],
    ]
    every_other = [session for session in sessions if any(session in found for found in others)]
    return (
        [session for session in sessions if name in session.panes]
        or [session for session in sessions if is_called(session.shown_name)]
        or (every_other if acts else next(filter(None, others), []))
    )


def select(sessions: Sequence[Session], name: str, *, acts: bool = False) -> Session:
    found = matching(sessions, name, acts=acts)
    if len(found) == 1:
        return found[0]
    if found:
        raise CcmuxError(f"{name!r} matches several sessions: {_candidates(found)}")
    raise _no_match(sessions, name)


def look_for(live: Live, *names: str, acts: bool = False, timeout: float | None = None) -> Sequence[Session]:
    """The sessions to choose from. A host is asked only for a name that fits none on this machine."""
    live.look()
    elsewhere = [name for name in names if not _is_here(live, name, acts=acts)]
    if not elsewhere:
        return live.sessions
    patience = USUAL_HOST_WAIT
    for name in elsewhere:
        if _is_far(live, name):
            patience = _LONGEST_HOST_WAIT
        live.ask_hosts(_hosts_named(live, name) or None)
    if timeout is not None:  # but even a timeout of 0 needs the list
        patience = min(patience, max(timeout, USUAL_HOST_WAIT))
    sessions = live.await_hosts(patience)
    missing = [name for name in elsewhere if not matching(sessions, name, acts=acts)]
    if missing and (troubles := live.host_troubles):
        causes = [f"{trouble.text}; {trouble.remedy}" for trouble in troubles]
        if not _is_far(live, missing[0]):
            raise _no_match(sessions, missing[0], *causes)
        named = tuple(f"{host}: " for host in _hosts_named(live, missing[0]) or live.settings.hosts)
        if causes := [cause for cause in causes if cause.startswith(named)]:
            raise CcmuxError("; ".join([f"cannot look for {missing[0]!r}", *causes]))
    return sessions


def find(live: Live, name: str, *, acts: bool = False) -> Session:
    # A name may have been given early in a long transcript.
    live.look(quick=not acts or name.startswith("%"))
    sessions = live.sessions if _is_here(live, name, acts=acts) else look_for(live, name, acts=acts)
    session = select(sessions, name, acts=acts)
    is_second_name = name != session.shown_name and name in (session.label, session.name)
    if acts and is_second_name and any(past.given_name == name for past in _past(live, _MOST_REMEMBERED)):
        raise CcmuxError(f"the session called {name!r} has ended; did you mean {_candidates([session])}?")
    return session


def find_to_act_on(live: Live, name: str) -> Session:
    """Like `find`. A past conversation will do too, but only by its id."""
    if _ID_START.fullmatch(name) and not matching(live.look(), name) and (past := _past(live, id_start=name)):
        return select(past, name, acts=True)
    return find(live, name, acts=True)


def latest_ended(live: Live, name: str) -> Session | None:
    return next(iter(matching(_past(live, _MOST_REMEMBERED), name)), None)


def find_also_past(live: Live, name: str) -> Session:
    """One that is listed, or else a past conversation: by the start of its id, or by its name or project."""
    return select(_on_this_machine(live, name) or look_for(live, name), name)


def find_here(live: Live, name: str) -> Session:
    """Like `find_also_past`, for a command that is of no use on a host's session. It asks no host."""
    found = _on_this_machine(live, name)
    if not found and _is_far(live, name):
        host = next(iter(_hosts_named(live, name)), "a host")
        raise CcmuxError(f"{name} is on {host}", "run that command there")
    return select(found or live.sessions, name)


def find_to_resume(live: Live, name: str) -> Session:
    """Like `find_also_past`, but it never gives the copy of a conversation that runs on a host."""
    found = _on_this_machine(live, name)
    if not found and (_is_far(live, name) or _ID_START.fullmatch(name)):
        found = look_for(live, name)
    session = select(found or live.sessions, name)
    # With a shared directory, it may be running on a host that has a session in such a project.
    labels = live.snapshot.labels.values() if live.snapshot and session.is_past else ()
    alike = [label for label in labels if f":{session.label}" in label]
    if hosts := [host for label in alike for host in _hosts_named(live, label)]:
        live.ask_hosts(hosts)
        return open_by_id(live.await_hosts(_LONGEST_HOST_WAIT)).get(session.id, session)
    return session


def _on_this_machine(live: Live, name: str) -> Sequence[Session]:
    """Those that the name fits, listed or else past."""
    listed = matching(live.look(), name)
    if _is_far(live, name) or not name:
        return []
    if not listed and live.report.backlog:  # it may have got that name long ago
        live.may_leave = Backlog.NONE
        listed = matching(live.look(), name)
    if listed or _PANE_ID.fullmatch(name):
        return listed
    return matching(_past(live, id_start=name), name) or matching(_past(live), name)


def _is_here(live: Live, name: str, *, acts: bool) -> bool:
    """Whether no host has a say in what it means."""
    if _is_far(live, name):
        return False
    return not name or bool(_PANE_ID.fullmatch(name) or matching(live.sessions, name, acts=acts))


def _is_far(live: Live, name: str) -> bool:
    """Whether it is a host's name for a session, or a pane in which a host has shown its token."""
    if any(session.is_local and name in (session.shown_name, *session.panes) for session in live.sessions):
        return False
    panes = live.snapshot.panes if live.snapshot and live.settings.hosts else ()
    is_tied = any(pane.id == name and pane.token and not is_shell(pane.command) for pane in panes)
    return is_tied or bool(_hosts_named(live, name))


def _hosts_named(live: Live, name: str) -> list[str]:
    """A label that needs its parent directory is PARENT/HOST:PROJECT."""
    return [host for host in live.settings.hosts if f"/{host}:" in f"/{name}"]


def _has_id(session: Session, name: str, least: int) -> bool:
    ids = (session.id, session.job.id if session.job else None)
    return any(own == name or (len(name) >= least and own.startswith(name)) for own in ids if own)


def _past(live: Live, most: int | None = None, id_start: str = "") -> list[Session]:
    from ccmux.actions.history import History  # most commands name a live session

    return [found.session for found in islice(History(live, id_start).find(), most)]


def _no_match(sessions: Sequence[Session], name: str, *causes: str) -> CcmuxError:
    others = f"the sessions are: {_candidates(sessions)}" if sessions else "this machine has no sessions"
    return CcmuxError("; ".join([f"no session matches {name!r}", *causes, others]))


def _candidates(sessions: Sequence[Session]) -> str:
    def describe(session: Session) -> str:
        handles = " ".join(filter(None, (session.pane, session.job.id if session.job else session.short_id)))
        return f"{session.shown_name} ({handles})" if handles else session.shown_name

    more = f", and {len(sessions) - _MOST_NAMED} more" if len(sessions) > _MOST_NAMED else ""
    return ", ".join(map(describe, sessions[:_MOST_NAMED])) + more
