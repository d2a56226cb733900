"""Which changes of state deserve the user's attention, and which ends they have not yet seen."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from ccmux.model import Session, State


class Occasion(NamedTuple):
    event: str  # "waiting", "failed" or "finished"
    session: Session


class Attention:
    """What was already so at `started` is no occasion. `unseen` are the panes that tmux has so marked."""

    def __init__(self, started: float, unseen: Collection[str]) -> None:
        self._started = started
        self._states: dict[str, State] = {}
        self._unseen = set(unseen)

    def observe(self, sessions: Sequence[Session], in_view: set[str]) -> tuple[list[Session], list[Occasion]]:
        """The sessions with `unseen` brought up to date, and the occasions since the last call."""
        marked, occasions, unseen = [], [], set[str]()
        for session in sessions:
            is_watched = not in_view.isdisjoint(session.panes)
            event = None if is_watched else self._event(session)
            is_at_rest = (
                session.state in (State.IDLE, State.FAILED) and bool(session.panes) and not is_watched
            )
            is_unseen = is_at_rest and (event is not None or not self._unseen.isdisjoint(session.panes))
            if is_unseen:
                unseen.update(session.panes)
            marked.append(session if session.unseen == is_unseen else replace(session, unseen=is_unseen))
            if event and session.belongs_here:
                occasions.append(Occasion(event, marked[-1]))
        self._states = {session.key: session.state for session in sessions}
        self._unseen = unseen
        return marked, occasions

    def _event(self, session: Session) -> str | None:
        before = self._states.get(session.key)
        is_old = before in (None, State.SUSPENDED) and (session.since or 0) < self._started
        if session.state is before or is_old:
            return None
        if session.state in (State.WAITING, State.FAILED):
            return session.state.value
        has_ended = session.state is State.IDLE and before in (State.WORKING, State.WAITING)
        return "finished" if has_ended and session.reason != "interrupted" else None
