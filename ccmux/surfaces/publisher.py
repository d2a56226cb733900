"""Bringing tmux in line with a Picture, writing only what has changed."""

from collections.abc import Collection, Iterator, Mapping

from ccmux.render.theme import Theme
from ccmux.render.title import title_pattern, without_new_symbols
from ccmux.surfaces import formats, panes
from ccmux.surfaces.picture import Picture
from ccmux.system.processes import ProcessTable
from ccmux.tmux import notes
from ccmux.tmux.commands import Command, set_variable
from ccmux.tmux.names import LABEL_OF, TAB_OF, WAKE, variable_of
from ccmux.tmux.snapshot import PaneView, Snapshot

_UNKNOWN = "\0"  # the value of a variable that an earlier monitor set


class Publisher:
    """It starts from what a snapshot shows, so it can carry on from a monitor that was killed."""

    def __init__(
        self,
        snapshot: Snapshot,
        theme: Theme,
        programs: Collection[str],
        variables: Collection[str],
        *,
        borders: bool,
    ) -> None:
        views = snapshot.views
        self._theme = theme
        self._borders = borders
        self._stale_title = title_pattern(theme, programs)
        self._snapshot: Snapshot | None = None
        self._adopted = {pane: "" for pane, view in views.items() if view.is_adopted}  # pane: its command
        self._windows = {view.window for view in views.values() if view.has_badge}
        self._dropped: set[str] = set()  # panes
        self._bordered: set[str] = set() if borders else set(self._windows)
        self._shown = Picture(
            titles={pane: "" for pane, view in views.items() if view.shows_ours},
            tabs=dict.fromkeys(self._windows, _UNKNOWN),
            undrawn=dict.fromkeys(variables, _UNKNOWN),
            unseen=set(snapshot.unseen_panes),
        )

    def commands(self, picture: Picture, snapshot: Snapshot, agent_panes: Collection[str]) -> list[Command]:
        """`agent_panes` includes those with nothing to show, whose own titles are still worth following."""
        shown = self._shown
        commands = list(self._repairs(snapshot))
        labels, tabs = _changes(shown.labels, picture.labels), _changes(shown.tabs, picture.tabs)
        status_line = _changes(shown.status_line, picture.status_line)
        variables = {
            **_changes(shown.undrawn, picture.undrawn),
            **{variable_of(LABEL_OF, pane): text for pane, text in labels.items()},
            **{variable_of(TAB_OF, window): text for window, text in tabs.items()},
            **status_line,
        }
        commands += [set_variable(name, text) for name, text in variables.items()]
        commands += self._panes(picture, snapshot, agent_panes)
        commands += (window_changes := list(self._window_changes(picture)))
        if window_changes and snapshot.sidebars:  # a border's line changes their height, and fires no hook
            commands += WAKE
        commands += self._closed_requests(picture, snapshot)
        if tabs:
            commands += formats.RENAME_WINDOWS
        retitled = [pane for pane, text in picture.titles.items() if shown.titles.get(pane) != text]
        commands += _redraws(snapshot, retitled, labels, has_new_status=bool(status_line))
        self._shown = picture
        return commands

    def _repairs(self, snapshot: Snapshot) -> Iterator[Command]:
        if snapshot is self._snapshot:
            return
        self._snapshot = snapshot
        for pane, view in snapshot.views.items():
            if pane in self._shown.titles and not view.shows_ours:
                self._shown.titles[pane] = ""  # the guard has let go, or a reload has erased it
            elif self._has_stale_title(view):
                yield panes.clear_title(pane)

    def _has_stale_title(self, view: PaneView) -> bool:
        """While a program runs there, the title may be another ccmux's: over ssh, or in an inner tmux."""
        looks_like_ours = self._theme.settings.title and self._stale_title.fullmatch(view.pane.title)
        if view.shows_ours or not looks_like_ours:
            return False
        return ProcessTable().is_at_prompt(view.pane.pid, view.pane.command)

    def _panes(self, picture: Picture, snapshot: Snapshot, agent_panes: Collection[str]) -> Iterator[Command]:
        for pane in [pane for pane in self._adopted if pane not in agent_panes]:
            del self._adopted[pane]
            self._shown.titles.pop(pane, None)
            self._shown.unseen.discard(pane)
            yield from panes.release_pane(pane)
        for pane in agent_panes:
            if self._adopted.get(pane) != (command := snapshot.views[pane].pane.command):
                self._adopted[pane] = command
                yield from panes.adopt_pane(pane)
        for pane in self._shown.titles.keys() - picture.titles.keys():
            yield from panes.release_title(pane)
        for pane, text in picture.titles.items():
            if not (shown := self._shown.titles.get(pane)):
                yield from panes.keep_own_title(pane)
            if shown != text:
                yield from panes.write_title(pane, text, without_new_symbols(text, self._theme))
        for pane in self._shown.unseen ^ picture.unseen:
            yield panes.mark_unseen(pane, pane in picture.unseen)

    def _closed_requests(self, picture: Picture, snapshot: Snapshot) -> list[Command]:
        """Drop the copy that a command kept of a request, once the user has answered it in the pane."""
        closed = {pane for pane, view in snapshot.views.items() if view.has_kept_request} - picture.asking
        closed, self._dropped = closed - self._dropped, closed
        return [notes.drop_request(pane) for pane in closed]

    def _window_changes(self, picture: Picture) -> Iterator[Command]:
        bordered = picture.windows if self._borders else set()
        for window in self._windows - picture.windows:
            yield from panes.release_window(window)
        for window in (self._bordered - bordered) & picture.windows:
            yield from panes.release_border(window)
        for window in picture.windows - self._windows:
            yield from panes.adopt_window(window)
        yield from map(panes.show_border, bordered - self._bordered)
        self._windows, self._bordered = picture.windows, bordered


def _changes(before: Mapping[str, str], after: Mapping[str, str]) -> dict[str, str | None]:
    return dict.fromkeys(before.keys() - after.keys()) | dict(after.items() - before.items())


def _redraws(
    snapshot: Snapshot, retitled: Collection[str], relabelled: Collection[str], *, has_new_status: bool
) -> Iterator[Command]:
    """A new title redraws the borders of its window, and the status line of every session that has it."""

    def windows_of(pane_ids: Collection[str]) -> set[str]:
        return {snapshot.views[pane].window for pane in pane_ids if pane in snapshot.views}

    redrawn, stale = windows_of(retitled), windows_of(relabelled)
    for client in snapshot.clients:
        session = snapshot.sessions.get(client.session)
        lacks_status = has_new_status and (session is None or redrawn.isdisjoint(session.windows))
        if not client.is_control and (lacks_status or client.window in stale - redrawn):
            redrawn.add(client.window)
            yield from panes.redraw(client.pane)
