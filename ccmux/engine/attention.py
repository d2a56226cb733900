"""Which changes of state deserve the user's attention, and which ends they have not yet seen."""

from collections.abc import Collection, Iterable, Iterator, Mapping

from msgspec.structs import replace

from ccmux.model import AT_REST, BUSY, Occasion, Session, State
from ccmux.sources.base import Report
from ccmux.times import is_since

_JOB_ENDS = {"done": ("finished", State.ENDED), "failed": ("failed", State.FAILED)}


class Attention:
    """Only the monitor has one. Other commands read `unseen_panes` from tmux, where the monitor keeps it.

    What was already so at `started` is no occasion.
    """

    def __init__(self, started: float, unseen_panes: Iterable[str]) -> None:
        self.unseen_panes = frozenset(unseen_panes)
        self._started = started
        self._before: dict[str, Session] = {}

    def observe(self, report: Report, in_view: frozenset[str]) -> list[Occasion]:
        """The occasions since the last call."""
        occasions, unseen = [], set[str]()
        for session in report.sessions:
            if not in_view.isdisjoint(session.panes):
                continue
            event = self._event(session)
            was_unseen = not self.unseen_panes.isdisjoint(session.panes)
            if session.state in AT_REST and (event or was_unseen):
                unseen.update(session.panes)
            if event and session.belongs_here:
                occasions.append(Occasion(event, session))
        listed = {session.key: session for session in report.sessions}
        occasions += self._ends_of_jobs(listed, report.finished_jobs)
        self._before, self.unseen_panes = listed, frozenset(unseen)
        return occasions

    def _ends_of_jobs(self, listed: Collection[str], finished_jobs: Mapping[str, str]) -> Iterator[Occasion]:
        """A job that ends without a process leaves the list in the same moment."""
        for key, session in self._before.items():
            if key not in listed and session.state not in AT_REST and finished_jobs.get(key) in _JOB_ENDS:
                event, state = _JOB_ENDS[finished_jobs[key]]
                yield Occasion(event, replace(session, state=state, reason=None))

    def _event(self, session: Session) -> str | None:
        before = self._before[session.key].state if session.key in self._before else None
        is_old = before in (None, State.SUSPENDED) and not is_since(session.since, self._started)
        if session.state is before or is_old:
            return None
        if session.state in (State.WAITING, State.FAILED):
            return session.state.value
        has_ended = session.state is State.IDLE and before in BUSY
        return "finished" if has_ended and not session.reason else None


def with_unseen(sessions: Iterable[Session], unseen_panes: frozenset[str]) -> list[Session]:
    """tmux may still have the mark of a session that is at work again."""
    return [
        replace(session, unseen=True)
        if session.state in AT_REST and not unseen_panes.isdisjoint(session.panes)
        else session
        for session in sessions
    ]
