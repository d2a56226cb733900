"""Bringing tmux in line with a Picture, writing only what has changed."""

from collections.abc import Collection, Iterator

from ccmux.render.theme import Theme
from ccmux.render.title import title_pattern, without_new_symbols
from ccmux.tmux import panes
from ccmux.tmux.picture import Picture
from ccmux.tmux.server import Command, attempt, set_variable
from ccmux.tmux.snapshot import Snapshot


class Publisher:
    """It starts from what a snapshot shows, so it can carry on from a monitor that was killed."""

    def __init__(
        self,
        seen: Snapshot,
        theme: Theme,
        programs: Collection[str],
        variables: Collection[str],
        *,
        borders: bool,
    ) -> None:
        views = seen.views
        self._theme = theme
        self._borders = borders
        self._stale_title = title_pattern(theme, programs)
        self._seen: Snapshot | None = None
        self._adopted = {pane: "" for pane, view in views.items() if view.is_adopted}  # pane: its command
        self._windows = {view.window for view in views.values() if view.has_badge}
        self._bordered: set[str] = set() if borders else set(self._windows)
        self._shown = Picture(
            titles={pane: "" for pane, view in views.items() if view.shows_ours},
            variables=dict.fromkeys(variables, "\0"),
            unseen={pane for pane, view in views.items() if view.is_unseen},
        )

    def commands(self, picture: Picture, seen: Snapshot, agent_panes: Collection[str]) -> list[Command]:
        """`agent_panes` includes those with nothing to show, whose own titles are still worth following."""
        commands = [
            *self._repairs(seen),
            *self._panes(picture, seen, agent_panes),
            *self._window_changes(picture),
        ]
        before, after = self._shown.variables, picture.variables
        changed = [name for name in before.keys() | after.keys() if before.get(name) != after.get(name)]
        commands += [set_variable(name, after.get(name)) for name in changed]
        if changed:
            commands += [attempt(("refresh-client", "-S", "-t", client.name)) for client in seen.clients]
        self._shown = picture
        return commands

    def _repairs(self, seen: Snapshot) -> Iterator[Command]:
        if seen is self._seen:
            return
        self._seen = seen
        for pane, view in seen.views.items():
            if pane in self._shown.titles and not view.shows_ours:
                self._shown.titles[pane] = ""  # the guard has let go, or a reload has erased it
            elif (
                self._theme.settings.title
                and not view.shows_ours
                and self._stale_title.fullmatch(view.pane.title)
            ):
                yield panes.clear_title(pane)

    def _panes(self, picture: Picture, seen: Snapshot, agent_panes: Collection[str]) -> Iterator[Command]:
        for pane in [pane for pane in self._adopted if pane not in agent_panes]:
            del self._adopted[pane]
            self._shown.titles.pop(pane, None)
            self._shown.unseen.discard(pane)
            yield from panes.release_pane(pane)
        for pane in agent_panes:
            if self._adopted.get(pane) != (command := seen.views[pane].pane.command):
                self._adopted[pane] = command
                yield panes.adopt_pane(pane)
        for pane in self._shown.titles.keys() - picture.titles.keys():
            yield from panes.release_title(pane)
        for pane, text in picture.titles.items():
            if not (shown := self._shown.titles.get(pane)):
                yield panes.keep_own_title(pane)
            if shown != text:
                yield from panes.write_title(pane, text, without_new_symbols(text, self._theme))
        for pane in self._shown.unseen ^ picture.unseen:
            yield panes.mark_unseen(pane, pane in picture.unseen)

    def _window_changes(self, picture: Picture) -> Iterator[Command]:
        bordered = picture.windows if self._borders else set()
        for window in self._windows - picture.windows:
            yield from panes.release_window(window)
        for window in (self._bordered - bordered) & picture.windows:
            yield from panes.release_border(window)
        yield from map(panes.adopt_window, picture.windows - self._windows)
        yield from map(panes.show_border, bordered - self._bordered)
        self._windows, self._bordered = picture.windows, bordered
