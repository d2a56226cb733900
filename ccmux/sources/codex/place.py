"""Where a Codex works. After `--worktree`, `/worktree` or `/cd`, its process stays where it began."""

import os
from collections.abc import Callable, Hashable

from ccmux.model.screen import Pane, Screen
from ccmux.sources.codex.formats.screen import shown_directory
from ccmux.system.keys import may_have_read_keys
from ccmux.system.processes import ProcessTable

_LOOKS = (0.0, 1.0, 3.0)  # its footer may lag behind the occasion


class Place:
    """As the footer has it, for a pane whose thread does not say."""

    def __init__(self, read_screen: Callable[[str], Screen | None]) -> None:
        self.directory: str | None = None
        self.is_sure = False  # the last look has found it
        self._read_screen = read_screen
        self._occasion: Hashable = None
        self._looks: list[float] = []
        self._looked_at = 0.0

    @property
    def check_at(self) -> float | None:
        return next(iter(self._looks), None)

    def update(self, pane: Pane, pid: int, occasion: Hashable, now: float) -> None:
        """`occasion` changes when it may have moved, which takes a key. None needs no look."""
        if occasion is None:
            self._looks = []
        elif occasion != self._occasion and (
            not self.is_sure or may_have_read_keys(pane.tty, self._looked_at)
        ):
            self._looks = [now + delay for delay in _LOOKS]
        self._occasion = occasion
        if self._looks and self._looks[0] <= now:
            self._looks, self._looked_at = [at for at in self._looks if at > now], now
            found = self._look(pane, pid)
            self.directory, self.is_sure = found or self.directory, found is not None

    def _look(self, pane: Pane, pid: int) -> str | None:
        screen, table = self._read_screen(pane.id), ProcessTable()
        if not (path := screen and shown_directory(screen)):
            return None
        if path.startswith("~") and (home := table.variables(pid, "HOME").get("HOME")):
            path = os.path.normpath(home + path[1:])
        return path if os.path.isabs(path) and os.path.isdir(table.outer_path(pid, path)) else None
