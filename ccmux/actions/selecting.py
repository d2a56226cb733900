"""Finding the session that the user means."""

from argparse import Namespace
from collections.abc import Sequence
from itertools import islice

from ccmux.cli.output import complain
from ccmux.errors import CcmuxError
from ccmux.live import Live
from ccmux.model.session import Session
from ccmux.sources.base import NO_FINISHED_JOBS, Backlog, FinishedJobs
from ccmux.text import clean, inert
from ccmux.tmux.server import Server

_PATIENCE = 3.0
_MOST_NAMED = 20
_MOST_REMEMBERED = 100
_SHORTEST_ID = 4  # or `db`, once that session has ended, could be the start of another's id


def open_server(arguments: Namespace) -> Server:
    return Server(arguments.socket_path, arguments.socket_name, _PATIENCE)


def open_live(
    arguments: Namespace, *, follow: bool = False, jobs: FinishedJobs = NO_FINISHED_JOBS, quiet: bool = False
) -> Live:
    warn = (lambda _: None) if quiet else complain
    live = Live(open_server(arguments), warn, follow=follow, jobs=jobs)
    for problem in live.problems:
        warn(problem)
    return live


def matching(sessions: Sequence[Session], name: str, *, acts: bool = False) -> list[Session]:
    """A pane's id comes first, and then the name that lists show.

    After those, a label outranks a topic, and that the start of an id. For a command that `acts`, none does.
    """

    def is_called(*names: str | None) -> bool:
        return any(name in (one, inert(one), clean(one)) for one in names if one)

    def has_id(session: Session) -> bool:
        ids = (session.id, session.job.id if session.job else None)
        least = _SHORTEST_ID if acts else 1
        return any(one == name or (len(name) >= least and one.startswith(name)) for one in ids if one)

    others = [
        [session for session in sessions if is_called(session.label, session.given_name)],
        [session for session in sessions if is_called(session.name)],
        [session for session in sessions if has_id(session)],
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
    others = f"the sessions are: {_candidates(sessions)}" if sessions else "there are no sessions"
    raise CcmuxError(f"no session matches {name!r}; {others}")


def find(live: Live, name: str, *, acts: bool = False) -> Session:
    """It waits for the hosts only if no session on this machine has that pane, or is shown by that name."""
    sessions = live.look(Backlog.EARLIER)
    if acts and not live.settings.hosts and not name.startswith("%"):
        sessions = live.look()  # a name may have been given early in a long transcript
    here = [one for one in sessions if one.is_local and name in (one.shown_name, *one.panes)]
    session = here[0] if len(here) == 1 else select(live.look(), name, acts=acts)
    if (
        acts
        and name != session.shown_name
        and name in (session.label, session.name)
        and _was_shown(live, name)
    ):
        raise CcmuxError(f"the session called {name!r} has ended; did you mean {_candidates([session])}?")
    return session


def _was_shown(live: Live, name: str) -> bool:
    """Whether one of the latest conversations had been given that name."""
    from ccmux.actions.history import History

    return any(one.session.given_name == name for one in islice(History(live).find(), _MOST_REMEMBERED))


def select_also_past(live: Live, name: str) -> Session:
    """One that is listed, or else a past conversation: by the start of its id, or by its name or project."""
    from ccmux.actions.history import History

    if matching(live.look(), name) or not name:
        return select(live.sessions, name)
    for id_start in (name, ""):
        if found := matching([one.session for one in History(live, id_start).find()], name):
            return select(found, name)
    return select(live.sessions, name)


def _candidates(sessions: Sequence[Session]) -> str:
    def describe(session: Session) -> str:
        handles = " ".join(
            filter(None, (session.pane, session.job.id if session.job else (session.id or "")[:8]))
        )
        return f"{session.shown_name} ({handles})" if handles else session.shown_name

    more = f", and {len(sessions) - _MOST_NAMED} more" if len(sessions) > _MOST_NAMED else ""
    return ", ".join(map(describe, sessions[:_MOST_NAMED])) + more
