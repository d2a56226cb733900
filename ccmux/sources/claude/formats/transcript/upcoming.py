"""What will start a turn without the user: its queue, and its schedules."""

from datetime import datetime

from ccmux.model.times import earliest, is_since, latest
from ccmux.sources.claude.formats.transcript import events as ev

_MOST_KEPT = 64


class Queue:
    def __init__(self) -> None:
        self.taken_at: float | None = None  # when an entry was dequeued, until its own record comes
        self._entries: list[ev.Queued] = []

    def last_queued(self, *, notices: bool) -> float | None:
        """When the newest prompt, or notice, was queued that still waits and will start a turn."""
        starters = (entry for entry in self._entries if entry.starts_turn)
        return latest(*(entry.at for entry in starters if entry.is_notice == notices))

    def add(self, entry: ev.Queued) -> None:
        self._entries = [*self._entries, entry][-_MOST_KEPT:]

    def remove(self, removal: ev.Unqueued) -> None:
        matching = [entry for entry in self._entries if removal.digest in (None, entry.digest)]
        if matching:
            entry = min(matching, key=lambda queued: queued.is_notice)  # the user's prompts go first
            self._entries.remove(entry)
            if removal.is_taken and entry.starts_turn:
                self.taken_at = removal.at

    def drop_older(self, turn_start: float | None) -> None:
        """A notice that has waited through a whole turn was removed with no record."""
        self._entries = [
            kept for kept in self._entries if is_since(kept.at, turn_start) or not kept.is_notice
        ]


class Schedules:
    def __init__(self) -> None:
        self._tasks: dict[str | None, ev.Scheduled] = {}

    def next_due(self, made_since: float | None, now: float) -> float | None:
        """Ignores those that are overdue, or older than `made_since`: they die with their process."""
        live = (task for task in self._tasks.values() if is_since(task.at, made_since))
        return earliest(*(task.due for task in live if is_since(task.due, now)))

    def add(self, task: ev.Scheduled) -> None:
        if len(self._tasks) < _MOST_KEPT or task.task_id in self._tasks:
            self._tasks[task.task_id] = task

    def remove(self, task_id: str | None) -> None:
        self._tasks.pop(task_id, None)

    def fire(self, firing: ev.ScheduleFired) -> None:
        task = self._tasks.pop(firing.task_id if firing.task_id in self._tasks else None, None)
        if task and task.is_recurring and firing.cron and firing.at:
            self.add(ev.Scheduled(firing.at, task.task_id, _next_match(firing.cron, firing.at), True))


def _next_match(cron: str, after: float) -> float | None:
    from cronsim import CronSim, CronSimError  # few sessions have a recurring schedule

    try:
        return next(CronSim(cron, datetime.fromtimestamp(after))).timestamp()
    except (CronSimError, StopIteration):
        return None
