"""Which changes of state deserve the user's attention, and which ends they have not yet seen."""

from collections.abc import Collection, Iterable, Iterator, Mapping

from msgspec.structs import replace

from ccmux.model.session import AT_REST, Notification, Session, State
from ccmux.sources.base import Report

_EVENTS = {State.WAITING: "waiting", State.FAILED: "failed", State.IDLE: "finished"}
_JOB_ENDS = {"done": ("finished", State.ENDED), "failed": ("failed", State.FAILED)}


class Attention:
    """Only the monitor has one. Other commands read `unseen_panes` from tmux, where the monitor keeps it.

    What was already so at `started` is no occasion.
    """

    def __init__(self, started: float, unseen_panes: Iterable[str]) -> None:
        self.unseen_panes = frozenset(unseen_panes)
        self._started = started
        self._marked: frozenset[str] = frozenset()  # panes that stay unread until they next come into view
        self._before: dict[str, Session] = {}
        self._last_events: dict[str, tuple[str, float]] = {}  # by key, with its time
        self._told_finished: set[str] = set()  # keys, until the user looks at the session

    def mark(self, pane: str, is_unread: bool) -> None:
        """On the user's word."""
        self.unseen_panes = self.unseen_panes | {pane} if is_unread else self.unseen_panes - {pane}
        self._marked |= {pane}

    def has_news(self, report: Report) -> bool:
        return any(map(self._new_event, report.sessions))

    def observe(self, report: Report, in_view: frozenset[str]) -> list[Notification]:
        """The occasions since the last call."""
        notifications, unseen = [], set[str]()
        self._marked &= in_view & self.unseen_panes
        in_view -= self._marked
        for session in report.sessions:
            event = self._new_event(session)
            if session.state in _EVENTS and session.event_at is not None:
                self._last_events[session.key] = _EVENTS[session.state], session.event_at
            if not in_view.isdisjoint(session.panes):
                self._told_finished.discard(session.key)
                continue
            was_unseen = not self.unseen_panes.isdisjoint(session.panes)
            if session.state in AT_REST and (event or was_unseen):
                unseen.update(session.panes)
            was_told = session.key in self._told_finished
            is_repeat = event == "finished" and session.is_recurring and was_told
            if event and session.belongs_here and not is_repeat:
                notifications.append(Notification(event, session))
            if event == "finished" or (was_unseen and session.state is State.IDLE):
                self._told_finished.add(session.key)
        listed = {session.key: session for session in report.sessions}
        notifications += self._ends_of_jobs(listed, report.finished_jobs)
        for key in self._before.keys() - listed.keys():
            self._last_events.pop(key, None)
            self._told_finished.discard(key)
        self._before, self.unseen_panes = listed, frozenset(unseen)
        return notifications

    def _ends_of_jobs(
        self, listed: Collection[str], finished_jobs: Mapping[str, str]
    ) -> Iterator[Notification]:
        """A job that ends without a process leaves the list in the same moment."""
        for key, session in self._before.items():
            if key not in listed and session.state not in AT_REST and finished_jobs.get(key) in _JOB_ENDS:
                event, state = _JOB_ENDS[finished_jobs[key]]
                yield Notification(event, replace(session, state=state, reason=None))

    def _new_event(self, session: Session) -> str | None:
        """A change of state alone is none: the source must have seen the request, failure or answer."""
        event, at = _EVENTS.get(session.state), session.event_at
        if event is None or at is None or self._last_events.get(session.key) == (event, at):
            return None
        before = self._before.get(session.key)
        was_followed = before is not None and before.state not in (State.SUSPENDED, State.UNKNOWN)
        return event if was_followed or at >= self._started else None


def with_unseen(sessions: Iterable[Session], unseen_panes: frozenset[str]) -> list[Session]:
    """tmux may still have the mark of a session that is at work again."""
    return [
        replace(session, unseen=True)
        if session.state in AT_REST and not unseen_panes.isdisjoint(session.panes)
        else session
        for session in sessions
    ]
