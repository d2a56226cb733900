"""Finding the session that the user means."""

from collections.abc import Sequence
from itertools import islice

from ccmux.errors import CcmuxError
from ccmux.live import Live
from ccmux.model.session import SHORTEST_ID, Session
from ccmux.text import clean, inert

_MOST_NAMED = 20
_MOST_REMEMBERED = 100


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
    others = f"the sessions are: {_candidates(sessions)}" if sessions else "there are no sessions"
    raise CcmuxError(f"no session matches {name!r}; {others}")


def look_for(live: Live, *names: str, quick: bool = False) -> Sequence[Session]:
    """The sessions to choose from. Hosts are asked only if a name is not surely of one on this machine."""
    sessions = live.look(quick=quick)
    local = [session for session in sessions if session.is_local]

    def is_here(name: str) -> bool:
        fits = (name in (session.shown_name, *session.panes) or _has_id(session, name) for session in local)
        return sum(fits) == 1

    return sessions if all(map(is_here, names)) else live.look(hosts=True)


def find(live: Live, name: str, *, acts: bool = False) -> Session:
    # A name may have been given early in a long transcript.
    session = select(look_for(live, name, quick=not acts or name.startswith("%")), name, acts=acts)
    is_second_name = name != session.shown_name and name in (session.label, session.name)
    if acts and is_second_name and any(past.given_name == name for past in _past(live, _MOST_REMEMBERED)):
        raise CcmuxError(f"the session called {name!r} has ended; did you mean {_candidates([session])}?")
    return session


def find_also_past(live: Live, name: str) -> Session:
    """One that is listed, or else a past conversation: by the start of its id, or by its name or project."""
    is_unlisted_id = len(name) >= SHORTEST_ID and not matching(live.look(), name)
    if is_unlisted_id and (found := matching(_past(live, id_start=name), name)):
        # With a shared directory, it may be running on a host that has a session in such a project.
        labels = live.snapshot.labels.values() if live.snapshot else ()
        if not any(f":{past.label}" in label for past in found for label in labels):
            return select(found, name)
    if matching(look_for(live, name), name) or not name:
        return select(live.sessions, name)
    found = matching(_past(live, id_start=name), name) or matching(_past(live), name)
    return select(found or live.sessions, name)


def _has_id(session: Session, name: str, least: int = SHORTEST_ID) -> bool:
    ids = (session.id, session.job.id if session.job else None)
    return any(own == name or (len(name) >= least and own.startswith(name)) for own in ids if own)


def _past(live: Live, most: int | None = None, id_start: str = "") -> list[Session]:
    from ccmux.actions.history import History  # most commands name a live session

    return [found.session for found in islice(History(live, id_start).find(), most)]


def _candidates(sessions: Sequence[Session]) -> str:
    def describe(session: Session) -> str:
        handles = " ".join(filter(None, (session.pane, session.job.id if session.job else session.short_id)))
        return f"{session.shown_name} ({handles})" if handles else session.shown_name

    more = f", and {len(sessions) - _MOST_NAMED} more" if len(sessions) > _MOST_NAMED else ""
    return ", ".join(map(describe, sessions[:_MOST_NAMED])) + more
