"""In the monitor, a live session keeps its label. Otherwise a name would pass on to a neighbour."""

from collections.abc import Mapping, Sequence

from ccmux.model import Kind, Session
from ccmux.sources.base import Backlog, Report


class LabelKeeper:
    def __init__(self) -> None:
        self.labels: dict[str, str] = {}  # by key
        self._has_begun = False
        self._first_directories: dict[str, str | None] = {}  # of those that have had no prompt yet

    def kept(self, sessions: Sequence[Session], given: Mapping[str, str]) -> Mapping[str, str]:
        """`given` are those in tmux, from which a new monitor carries on."""
        if not self._has_begun:
            return given
        # A session can still be on its way to its own directory, as with --worktree.
        moved = {one.key for one in sessions if self._first_directories.get(one.key, one.cwd) != one.cwd}
        return {key: label for key, label in self.labels.items() if key not in moved}

    def note(self, report: Report) -> None:
        if report.backlog is Backlog.LATEST:  # an older session may be missing from it
            return
        live = [
            one
            for one in report.sessions
            if one.kind is not Kind.RECENT and one.key not in report.finished_jobs
        ]
        is_fresh = {one.key for one in live if one.key not in self.labels} | self._first_directories.keys()
        self._first_directories = {
            one.key: one.cwd for one in live if one.key in is_fresh and one.prompt is None
        }
        self.labels, self._has_begun = {one.key: one.label for one in live}, True
