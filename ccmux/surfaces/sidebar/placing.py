"""Where the sidebar stands, and how its window gets its layout back. Nothing here talks to tmux."""

import time
from collections import deque
from collections.abc import Mapping, Sequence

from ccmux.tmux import layout
from ccmux.tmux.commands import Command, set_variable, when
from ccmux.tmux.layout import Cell
from ccmux.tmux.names import HOME_OF, NEW_PATH, SIDEBAR_COMMAND, SIDEBAR_WIDTH, variable_of
from ccmux.tmux.snapshot import Client, Sidebar, Snapshot

LEAST_WIDTH = 16
LEAST_REST = 60  # columns for the user's panes
_MOST_FIXES, _WITHIN = 20, 5.0  # then something else lays out that window too, and would never give in


class Placer:
    """`homes` has, by window, its layout before the sidebar came."""

    def __init__(self, width: int, directory: str, homes: dict[str, str]) -> None:
        self.width, self._directory, self._homes = width, directory, homes
        self._seen: dict[str, Cell] = {}  # by window: its layout when the sidebar was last in place
        self._fixes: dict[str, deque[float]] = {}

    def commands(self, snapshot: Snapshot) -> list[Command]:
        windows = {view.window for view in snapshot.views.values()}
        commands = [
            set_variable(variable_of(HOME_OF, window), None) for window in self._homes.keys() - windows
        ]
        for known in (self._homes, self._seen, self._fixes):
            for window in known.keys() - windows:
                del known[window]
        commands += [("kill-pane", "-t", bar.id) for bar in snapshot.sidebars if bar.window not in windows]
        for client in _widest_viewers(snapshot):
            commands += self._unless_contested(client.window, self._tend(client, snapshot))
        return commands

    def _tend(self, client: Client, snapshot: Snapshot) -> list[Command]:
        window, tree = client.window, layout.parse(client.layout)
        # A larger one may be enlarged only for a moment, to read a request.
        if client.is_zoomed or client.window_width > (client.width or 0):
            return []
        bars = [bar for bar in snapshot.sidebars if bar.window == window]
        is_narrow = client.window_width - self.width - 1 < LEAST_REST
        if not bars:
            return [] if is_narrow else self._open(client)
        bar, home = bars[-1], self._homes.get(window)
        is_last = all(view.index < bar.index for view in snapshot.views.values() if view.window == window)
        if is_narrow or len(bars) > 1 or not is_last:  # `select-layout` places panes by their order
            return [_if_unchanged(client, *closing(bar.id, window, client.layout, home))]
        if bar.is_active:
            return [("select-pane", "-t", f"{window}.-")]
        if tree is None:
            return [] if bar.width == self.width else [("resize-pane", "-t", bar.id, "-x", str(self.width))]
        return self._keep_in_place(client, bar, tree)

    def _open(self, client: Client) -> list[Command]:
        window, tree = client.window, layout.parse(client.layout)
        split = (
            "split-window",
            "-dfh",
            "-l",
            str(self.width),
            "-t",
            window,
            "-c",
            f"#{{{NEW_PATH}}}",
            *SIDEBAR_COMMAND,
        )
        commands = [set_variable(NEW_PATH, self._directory), split, set_variable(NEW_PATH, None)]
        if tree:
            if (wanted := layout.with_column(tree, "%0", self.width, tree.size)) is None:
                return []
            commands.append(("select-layout", "-t", window, layout.as_text(wanted)))
        self._homes[window] = client.layout
        self._seen.pop(window, None)
        return [_if_unchanged(client, set_variable(variable_of(HOME_OF, window), client.layout), *commands)]

    def _keep_in_place(self, client: Client, bar: Sidebar, tree: Cell) -> list[Command]:
        window, seen = client.window, self._seen.get(client.window)
        is_at_edge, commands = tree.is_row and tree.children[-1].pane == bar.id, list[Command]()
        if is_at_edge and seen and _is_drag(seen, tree, client.main_width):
            self.width = max(min(bar.width, tree.width - 1 - LEAST_REST), LEAST_WIDTH)
            commands.append(set_variable(SIDEBAR_WIDTH, str(self.width)))
        if is_at_edge and tree.children[-1].width == self.width:
            self._seen[window] = tree
            return commands
        was_resized = seen is not None and seen.size != tree.size and seen.panes == tree.panes
        rest = users_layout(seen if seen and was_resized else tree, bar.id, self._homes.get(window))
        if wanted := rest and layout.with_column(rest, bar.id, self.width, tree.size):
            self._seen[window] = wanted  # no snapshot may come before the next change
            commands.append(_if_unchanged(client, ("select-layout", "-t", window, layout.as_text(wanted))))
        return commands

    def _unless_contested(self, window: str, commands: list[Command]) -> list[Command]:
        fixes, now = self._fixes.setdefault(window, deque(maxlen=_MOST_FIXES)), time.monotonic()
        if len(fixes) == _MOST_FIXES and now - fixes[0] < _WITHIN:
            return []
        if commands and commands[0][0] != "set-environment":  # a drag is no fix
            fixes.append(now)
        return commands


def users_layout(tree: Cell, bar: str, home: str | None) -> Cell | None:
    """Without the sidebar. It is the `home` itself, at that one's size, unless the user has changed it."""
    before = layout.parse(home or "")
    if (
        before
        and tree.children
        and layout.with_column(before, bar, tree.children[-1].width, tree.size) == tree
    ):
        return before
    return layout.without(tree, bar)


def closing(bar: str, window: str, text: str, home: str | None) -> list[Command]:
    tree = layout.parse(text)
    rest = tree and users_layout(tree, bar, home)
    wanted = tree and rest and layout.scaled(rest, *tree.size)
    return [
        ("kill-pane", "-t", bar),
        *([("select-layout", "-t", window, layout.as_text(wanted))] if wanted else []),
    ]


def _is_drag(seen: Cell, tree: Cell, main_width: str) -> bool:
    """No hook tells a drag from `next-layout`, so this goes by what tmux's own layouts look like."""
    if (seen.size, seen.panes) != (tree.size, tree.panes) or seen.children[-1].width == tree.children[
        -1
    ].width:
        return False
    widths = [child.width for child in tree.children]
    is_even = max(widths) - min(widths) <= len(widths)
    percent = main_width.removesuffix("%")
    main = tree.width * int(percent) // 100 if percent != main_width and percent.isdecimal() else main_width
    is_main_vertical = len(widths) == 2 and str(main) in (str(widths[0]), str(widths[0] + 1))
    return not (is_even or is_main_vertical)


def _widest_viewers(snapshot: Snapshot) -> Sequence[Client]:
    """One client for each window in view."""
    clients = sorted(
        (one for one in snapshot.clients if not one.is_control and one.layout), key=lambda one: one.width or 0
    )
    by_window: Mapping[str, Client] = {client.window: client for client in clients}
    return list(by_window.values())


def _if_unchanged(client: Client, *commands: Command) -> Command:
    """Since the snapshot. A layout begins with its checksum."""
    condition = f"#{{==:#{{=4:window_layout}}#{{window_zoomed_flag}},{client.layout[:4]}0}}"
    return when(condition, *commands, target=client.window)
