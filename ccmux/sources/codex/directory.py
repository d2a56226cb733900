"""Where a Codex works. After `--worktree`, `/worktree` or `/cd`, its process stays where it began."""

import os
from collections.abc import Callable, Hashable, Iterable, Mapping
from itertools import pairwise
from os.path import basename

from ccmux.model.screen import Pane, Screen
from ccmux.sources.codex.fleet import Fleet
from ccmux.sources.codex.formats.matching import Candidate
from ccmux.sources.codex.formats.screen import possible_directories
from ccmux.sources.codex.formats.titles import read_title
from ccmux.sources.codex.processes import Evidence, Viewer
from ccmux.sources.common.clock import Clock
from ccmux.system.checkouts import top_of
from ccmux.system.keys import may_have_drawn, may_have_read_keys
from ccmux.system.processes import ProcessTable

_PAUSE = 2.0  # between two looks
_LAG = 3.0  # for so long, the footer may be behind an occasion


class FooterWatch:
    """The directory in the footer, for a pane whose thread does not say."""

    def __init__(self, read_screen: Callable[[str], Screen | None]) -> None:
        self.directory: str | None = None
        self.is_sure = False  # the last look has found it
        self.check_at: float | None = None
        self._read_screen = read_screen
        self._occasion: Hashable = None
        self._occasion_at = self._looked_at = 0.0

    def update(self, pane: Pane, pid: int, occasion: Hashable, now: float) -> None:
        """`occasion` changes when it may have moved. None needs no look, and nor does a still screen."""
        if is_new := occasion != self._occasion:
            self._occasion, self._occasion_at = occasion, now
        may_be_stale = now < self._occasion_at + _LAG or may_have_read_keys(pane.tty, self._looked_at)
        is_watched = occasion is not None and (may_be_stale or not self.is_sure)
        is_due = is_watched and (is_new or now >= self._looked_at + _PAUSE)
        if is_due and may_have_drawn(pane.tty, self._looked_at):
            found, self._looked_at = self._look(pane, pid), now
            self.directory, self.is_sure = found or self.directory, found is not None
        self.check_at = now + _PAUSE if is_watched else None

    def _look(self, pane: Pane, pid: int) -> str | None:
        screen, table = self._read_screen(pane.id), ProcessTable()
        for path in possible_directories(screen) if screen else ():
            if path.startswith("~") and (home := table.variables(pid, "HOME").get("HOME")):
                path = os.path.normpath(home + path[1:])
            if os.path.isabs(path) and os.path.isdir(table.outer_path(pid, path)):
                return path
        return None


def placed(
    fleet: Fleet,
    pane: str,
    footer: FooterWatch,
    named_by: Mapping[str, list[Candidate]],
    candidates: list[Candidate],
    clock: Clock,
) -> Viewer:
    """That pane's Codex in the directory in which it works, as far as its footer or else its title tells."""
    viewer, title = fleet.viewers[pane], fleet.panes[pane].title
    footer.update(fleet.panes[pane], viewer.worker.process.pid, fleet.doubt(pane, named_by[pane]), clock.now)
    clock.is_yet_to_come(footer.check_at)
    viewer = viewer._replace(cwd=footer.directory or viewer.began_in)
    if footer.is_sure or viewer.invocation.prints or viewer.cwd is None:
        return viewer
    if of_named := _directories(named_by[pane]):
        return by_threads(viewer, title, of_named, _directories(fleet.singled_out(pane, named_by)))
    return _by_project(viewer, title, _directories(candidates))


def by_threads(viewer: Viewer, title: str, of_named: set[str], of_singled_out: set[str]) -> Viewer:
    """With no footer, it is in the directory of one of the threads that its title names."""
    places = of_named
    if len(places) > 1:
        places = titled(title, places) or places  # the title may have no project
        places = places & of_singled_out or places  # but the project has the last word
    return _among(viewer, places, Evidence.PROOF if _is_one_checkout(places) else Evidence.NONE)


def _by_project(viewer: Viewer, title: str, of_threads: set[str]) -> Viewer:
    """With no footer, and a title that names no thread. If it is suspended, that may be the shell's."""
    known = {*filter(None, [viewer.cwd]), *of_threads}
    places = set() if viewer.worker.process.stopped else titled(title, known)
    return _among(viewer, places, Evidence.HINT if _is_one_checkout(places or known) else Evidence.NONE)


def titled(title: str, directories: Iterable[str]) -> set[str]:
    """Those for which Codex would show that title's project."""

    def fits(directory: str) -> bool:
        if not read_title(title, directory).has_project:  # it names no folder on the way there
            return False
        return any(read_title(title, basename(path)).has_project for path in (directory, top_of(directory)))

    return set(filter(fits, directories))


def _directories(threads: Iterable[Candidate]) -> set[str]:
    return {thread.cwd for thread in threads if thread.cwd}


def _among(viewer: Viewer, places: set[str], evidence: Evidence) -> Viewer:
    cwd = viewer.cwd if viewer.cwd in places or not places else min(places)
    return viewer._replace(cwd=cwd, other_cwds=frozenset(places - {cwd}), evidence=evidence)


def _is_one_checkout(directories: set[str]) -> bool:
    """It reads no further than the first that differs."""
    return len(directories) == 1 or all(one == other for one, other in pairwise(map(top_of, directories)))
