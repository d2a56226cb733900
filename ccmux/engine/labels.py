"""Short, distinct names for sessions, from their directories."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import lru_cache
from itertools import chain, repeat

from ccmux.model.session import Kind, Session
from ccmux.sources.base import Backlog, Report


@lru_cache(maxsize=1024)
def project_parts(directory: str) -> tuple[str, ...]:
    separators = "/" if directory.startswith("/") else r"[/\\]"  # a transcript may come from Windows
    return tuple(part for part in re.split(separators, directory) if part) or ("/",)


def labels(projects: Sequence[tuple[str, ...]], kept: Sequence[str | None] = ()) -> list[str]:
    """A label for each session, given each one's project, oldest session first.

    `kept` has, in the same order, those that are given out already. Any beyond the projects are merely taken.
    """
    names = _distinct_names(set(projects))
    taken = {label for label in kept if label}
    plain = set(names.values())  # a project may be called webapp-2
    numbers: Counter[str] = Counter()
    result = []
    for project, label in zip(projects, chain(kept, repeat(None)), strict=False):
        name = names[project]
        while label is None:
            numbers[name] += 1
            free = name if numbers[name] == 1 else f"{name}-{numbers[name]}"
            label = free if free not in taken and (free == name or free not in plain) else None
        taken.add(label)
        result.append(label)
    return result


def _distinct_names(projects: set[tuple[str, ...]]) -> dict[tuple[str, ...], str]:
    depths = dict.fromkeys(projects, 1)
    while True:
        names = {project: "/".join(project[-depth:]) for project, depth in depths.items()}
        uses = Counter(names.values())
        colliding = [p for p in projects if uses[names[p]] > 1 and depths[p] < len(p)]
        if not colliding:
            return names
        for project in colliding:
            depths[project] += 1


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
        moved = {
            session.key
            for session in sessions
            if self._first_directories.get(session.key, session.cwd) != session.cwd
        }
        return {key: label for key, label in self.labels.items() if key not in moved}

    def note(self, report: Report) -> None:
        if report.backlog is Backlog.LATEST:  # an older session may be missing from it
            return
        current = (session for session in report.sessions if session.key not in report.finished_jobs)
        live = [session for session in current if session.kind is not Kind.RECENT]
        fresh = {session.key for session in live} - self.labels.keys() | self._first_directories.keys()
        unprompted = (session for session in live if session.prompt is None)
        self._first_directories = {session.key: session.cwd for session in unprompted if session.key in fresh}
        self.labels, self._has_begun = {session.key: session.label for session in live}, True
