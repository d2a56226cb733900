"""Keeping a sidebar at the right edge of each window in view. Nothing here talks to tmux."""

import time
from collections import deque
from collections.abc import Sequence

from ccmux.surfaces.sidebar.arranging import arranging, closing, users_layout
from ccmux.tmux import layout
from ccmux.tmux.commands import Command, set_variable, when
from ccmux.tmux.layout import Cell
from ccmux.tmux.names import HOME_OF, NEW_PATH, SIDEBAR_COMMAND, SIDEBAR_WIDTH, variable_of
from ccmux.tmux.snapshot import Client, Sidebar, Snapshot

LEAST_WIDTH = 16
LEAST_REST = 60  # columns for the user's panes
_MOST_FIXES, _WITHIN = 20, 3.0  # then something else may be laying out that window too
_NEW = "%0"  # stands for a sidebar that has no id yet


class _Window:
    def __init__(self, home: str | None = None) -> None:
        self.home = home  # its layout before the sidebar came
        self.good: Cell | None = None  # its last one with the sidebar in place, or the one that was asked for
        self.is_good_seen = False  # tmux has shown that one
        self.narrow: Cell | None = None  # while it goes without, for as long as `home` is still the user's
        self.size: tuple[int, int] | None = None
        self.fixes: deque[float] = deque(maxlen=_MOST_FIXES)


class Placer:
    """`homes` has, by window, its layout before the sidebar came."""

    def __init__(self, width: int, directory: str, homes: dict[str, str]) -> None:
        self.width, self._directory = width, directory
        self.retry_in: float | None = None
        self._windows = {window: _Window(home) for window, home in homes.items()}

    def commands(self, snapshot: Snapshot) -> list[Command]:
        present = {view.window for view in snapshot.views.values()}
        commands = [
            set_variable(variable_of(HOME_OF, window), None) for window in self._windows.keys() - present
        ]
        commands += [("kill-pane", "-t", bar.id) for bar in snapshot.sidebars if bar.window not in present]
        self._windows = {window: known for window, known in self._windows.items() if window in present}
        self.retry_in, now = None, time.monotonic()
        for client in _widest_viewers(snapshot):
            known, tree = self._windows.setdefault(client.window, _Window()), layout.parse(client.layout)
            # A larger one may be enlarged only for a moment, to read a request.
            if client.is_zoomed or client.window_width > (client.width or 0):
                continue
            if tree and tree.size != known.size:
                known.size = tree.size
                known.fixes.clear()
            if len(known.fixes) == _MOST_FIXES and now - known.fixes[0] < _WITHIN:
                self.retry_in = _WITHIN
                continue
            commands += self._note_drag(client, known, tree) if snapshot.may_be_drag else []
            if fix := self._fix(client, known, tree, snapshot):
                known.fixes.append(now)
                commands.append(_if_unchanged(client, fix))
        return commands

    def _note_drag(self, client: Client, known: _Window, tree: Cell | None) -> list[Command]:
        if not (
            tree and known.good and known.is_good_seen and _is_drag(known.good, tree, client.preset_widths)
        ):
            return []
        self.width = max(min(tree.children[-1].width, tree.width - 1 - LEAST_REST), LEAST_WIDTH)
        return [set_variable(SIDEBAR_WIDTH, str(self.width))]

    def _fix(self, client: Client, known: _Window, tree: Cell | None, snapshot: Snapshot) -> list[Command]:
        window = client.window
        views = sorted(
            (view for view in snapshot.views.values() if view.window == window), key=lambda one: one.index
        )
        order, bars = (
            [view.pane.id for view in views],
            [bar for bar in snapshot.sidebars if bar.window == window],
        )
        is_narrow = client.window_width - self.width - 1 < LEAST_REST
        if not bars:
            _follow_while_narrow(known, tree)
            return [] if is_narrow else self._open(client, known, tree, order)
        bar = bars[-1]
        rest = tree and _users_part(known, tree, bar.id, order)
        is_last = all(view.index < bar.index for view in views)
        is_at_edge = tree is None or (tree.is_row and tree.children[-1].pane == bar.id)
        can_be_moved = is_at_edge or (rest is not None and rest.panes == order)
        if is_narrow or bar.is_dead or len(bars) > 1 or not (is_last and can_be_moved):
            known.good, known.home = None, rest and layout.as_text(rest)
            known.narrow = tree and rest and layout.scaled(rest, *tree.size) if is_narrow else None
            return closing(bar.id, window, rest, known.size or (0, 0), order)
        if bar.is_active:
            return [("select-pane", "-t", f"{window}.-")]
        return self._widen(window, known, bar, tree, rest, order)

    def _open(self, client: Client, known: _Window, tree: Cell | None, order: list[str]) -> list[Command]:
        window = client.window
        home = known.home if known.narrow and known.home else client.layout
        before = layout.parse(home)
        wanted = tree and before and layout.with_column(before, _NEW, self.width, tree.size)
        if tree and wanted is None:
            return []
        known.home, known.good, known.narrow = home, None, None
        place = ("-dfh", "-l", str(self.width), "-t", window, "-c", f"#{{{NEW_PATH}}}")
        return [
            set_variable(variable_of(HOME_OF, window), home),
            set_variable(NEW_PATH, self._directory),
            ("split-window", *place, *SIDEBAR_COMMAND),
            set_variable(NEW_PATH, None),
            *(arranging(window, wanted, wanted.panes) if wanted and wanted.panes[:-1] == order else ()),
        ]

    def _widen(
        self,
        window: str,
        known: _Window,
        bar: Sidebar,
        tree: Cell | None,
        rest: Cell | None,
        order: list[str],
    ) -> list[Command]:
        if tree is None:
            return [] if bar.width == self.width else [("resize-pane", "-t", bar.id, "-x", str(self.width))]
        wanted = rest and layout.with_column(rest, bar.id, self.width, tree.size)
        is_in_place = tree.is_row and tree.children[-1].pane == bar.id and bar.width == self.width
        is_resized = known.good is not None and known.good.size != tree.size
        if wanted == tree or (is_in_place and not is_resized):
            known.good, known.is_good_seen = tree, True
            return []
        if wanted is None:
            return []
        known.good, known.is_good_seen = wanted, False
        return arranging(window, wanted, [*order, bar.id])


def _users_part(known: _Window, tree: Cell, bar: str, order: list[str]) -> Cell | None:
    """tmux shares out a new size evenly, and can turn the sidebar into a user's cell. Both are undone."""
    good = known.good
    if good is None or {*good.panes} != {*tree.panes}:
        return users_layout(tree, bar, known.home)
    has_changed_places = tree.panes[-1] != bar and layout.relabelled(tree, good.panes) == good
    if has_changed_places:
        return (rest := users_layout(good, bar, known.home)) and layout.relabelled(rest, order)
    is_only_resized = good.panes == tree.panes and good.size != tree.size
    return users_layout(good if is_only_resized else tree, bar, known.home)


def _follow_while_narrow(known: _Window, tree: Cell | None) -> None:
    before = known.narrow
    is_only_resized = (
        before and tree and before.panes == tree.panes and (before == tree or before.size != tree.size)
    )
    known.narrow = tree if is_only_resized else None


def _is_drag(before: Cell, now: Cell, preset_widths: str) -> bool:
    """No hook tells a drag from `next-layout`, so this goes by what tmux's own layouts look like."""
    if (before.size, before.panes) != (now.size, now.panes) or not (now.is_row and now.children[-1].pane):
        return False
    widths = [child.width for child in now.children]
    main, _, other = preset_widths.partition(" ")
    is_even = max(widths) - min(widths) <= len(widths)
    is_preset = abs(widths[0] - _columns(main, now.width)) <= 1 or widths[-1] == _columns(other, now.width)
    return widths[-1] != before.children[-1].width and not (is_even or (is_preset and len(widths) == 2))


def _columns(option: str, whole: int) -> int:
    number = int(digits) if (digits := option.removesuffix("%")).isdecimal() else 0
    return whole * number // 100 if option.endswith("%") else number


def _widest_viewers(snapshot: Snapshot) -> Sequence[Client]:
    """One client for each window in view."""
    terminals = (client for client in snapshot.clients if client.layout and not client.is_control)
    return list({one.window: one for one in sorted(terminals, key=lambda one: one.width or 0)}.values())


def _if_unchanged(client: Client, commands: Sequence[Command]) -> Command:
    """Since the snapshot. A layout begins with its checksum."""
    condition = f"#{{==:#{{=4:window_layout}}#{{window_zoomed_flag}},{client.layout[:4]}0}}"
    return when(condition, *commands, target=client.window)
