"""Finding the session that the user means."""

from argparse import Namespace
from collections.abc import Sequence

from ccmux.cli.output import complain
from ccmux.errors import CcmuxError
from ccmux.model import Session
from ccmux.monitor.feed import Feed
from ccmux.render.text import inert
from ccmux.sources.base import NO_FINISHED_JOBS, Backlog, FinishedJobs
from ccmux.tmux.server import Server

_PATIENCE = 3.0
_MOST_NAMED = 20


def open_server(arguments: Namespace) -> Server:
    return Server(arguments.socket_path, arguments.socket_name, _PATIENCE)


def open_feed(
    arguments: Namespace, *, follow: bool = False, jobs: FinishedJobs = NO_FINISHED_JOBS, quiet: bool = False
) -> Feed:
    warn = (lambda _: None) if quiet else complain
    feed = Feed(open_server(arguments), warn, follow=follow, jobs=jobs)
    for problem in feed.problems:
        warn(problem)
    return feed


def matching(sessions: Sequence[Session], name: str) -> list[Session]:
    """A label or a pane id outranks a name, and that the start of an id."""

    def is_called(*names: str | None) -> bool:
        return any(name in (one, inert(one)) for one in names if one)

    def has_id(session: Session) -> bool:
        return any(
            one.startswith(name) for one in (session.id, session.job.id if session.job else None) if one
        )

    return (
        [session for session in sessions if is_called(session.label, *session.panes)]
        or [session for session in sessions if is_called(session.given_name)]
        or [session for session in sessions if is_called(session.name)]
        or [session for session in sessions if name and has_id(session)]
    )


def select(sessions: Sequence[Session], name: str) -> Session:
    found = matching(sessions, name)
    if len(found) == 1:
        return found[0]
    if found:
        raise CcmuxError(f"{name!r} matches several sessions: {_candidates(found)}")
    others = f"the sessions are: {_candidates(sessions)}" if sessions else "there are no sessions"
    raise CcmuxError(f"no session matches {name!r}; {others}")


def find(feed: Feed, name: str) -> Session:
    """It waits for the hosts only if no session on this machine has that label or pane."""
    here = [one for one in feed.look(Backlog.EARLIER) if one.is_local and name in (one.label, *one.panes)]
    return here[0] if len(here) == 1 else select(feed.look(), name)


def select_also_past(feed: Feed, name: str) -> Session:
    """One that is listed, or else a past conversation: by the start of its id, or by its name or project."""
    from ccmux.actions.history import History

    if matching(feed.look(), name) or not name:
        return select(feed.sessions, name)
    for id_start in (name, ""):
        if found := matching([one.session for one in History(feed, id_start).find()], name):
            return select(found, name)
    return select(feed.sessions, name)


def _candidates(sessions: Sequence[Session]) -> str:
    def describe(session: Session) -> str:
        handles = " ".join(
            filter(None, (session.pane, session.job.id if session.job else (session.id or "")[:8]))
        )
        return f"{session.label} ({handles})" if handles else session.label

    more = f", and {len(sessions) - _MOST_NAMED} more" if len(sessions) > _MOST_NAMED else ""
    return ", ".join(map(describe, sessions[:_MOST_NAMED])) + more
