"""Which changes of state deserve the user's attention, and which ends they have not yet seen."""

from collections.abc import Collection, Iterator, Mapping, Sequence

from msgspec.structs import replace

from ccmux.model import AT_REST, BUSY, Occasion, Session, State

_JOB_ENDS = {"done": ("finished", State.ENDED), "failed": ("failed", State.FAILED)}


class Attention:
    """What was already so at `started` is no occasion. `unseen` are the panes that tmux has so marked."""

    def __init__(self, started: float, unseen: Collection[str]) -> None:
        self._started = started
        self._before: dict[str, Session] = {}
        self._unseen = set(unseen)

    def observe(
        self, sessions: Sequence[Session], in_view: set[str], outcomes: Mapping[str, str]
    ) -> tuple[list[Session], list[Occasion]]:
        """The sessions with `unseen` brought up to date, and the occasions since the last call."""
        marked, occasions, unseen = [], [], set[str]()
        for session in sessions:
            is_watched = not in_view.isdisjoint(session.panes)
            event = None if is_watched else self._event(session)
            is_at_rest = session.state in AT_REST and bool(session.panes) and not is_watched
            is_unseen = is_at_rest and (event is not None or not self._unseen.isdisjoint(session.panes))
            if is_unseen:
                unseen.update(session.panes)
            marked.append(session if session.unseen == is_unseen else replace(session, unseen=is_unseen))
            if event and session.belongs_here:
                occasions.append(Occasion(event, marked[-1]))
        now = {session.key: session for session in sessions}
        occasions += self._ends_of_jobs(now, outcomes)
        self._before, self._unseen = now, unseen
        return marked, occasions

    def _ends_of_jobs(self, listed: Collection[str], outcomes: Mapping[str, str]) -> Iterator[Occasion]:
        """A job that ends without a process leaves the list in the same moment."""
        for key, session in self._before.items():
            if key not in listed and session.state not in AT_REST and outcomes.get(key) in _JOB_ENDS:
                event, state = _JOB_ENDS[outcomes[key]]
                yield Occasion(event, replace(session, state=state, reason=None))

    def _event(self, session: Session) -> str | None:
        before = self._before[session.key].state if session.key in self._before else None
        is_old = before in (None, State.SUSPENDED) and (session.since or 0) < self._started
        if session.state is before or is_old:
            return None
        if session.state in (State.WAITING, State.FAILED):
            return session.state.value
        has_ended = session.state is State.IDLE and before in BUSY
        return "finished" if has_ended and not session.reason else None
