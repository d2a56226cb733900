"""The commands that give a window a layout, with its sidebar or without."""

from collections.abc import Iterator, Sequence

from ccmux.tmux import layout
from ccmux.tmux.commands import Command
from ccmux.tmux.layout import Cell


def arranging(window: str, wanted: Cell, order: Sequence[str]) -> list[Command]:
    """`select-layout` fills its cells in the `order` of the pane numbers, which `join-pane -f` can upset."""
    if wanted.panes == list(order):
        return [("select-layout", "-t", window, layout.as_text(wanted))]
    widths = [("resize-pane", "-t", leaf.pane or "", "-x", str(leaf.width)) for leaf in _leaves(wanted)]
    return [*reversed(widths), *widths]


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


def closing(
    bar: str, window: str, wanted: Cell | None, size: tuple[int, int], order: Sequence[str]
) -> list[Command]:
    """`wanted` is for the user's panes, at any size."""
    scaled = wanted and layout.scaled(wanted, *size)
    return [("kill-pane", "-t", bar), *(arranging(window, scaled, order) if scaled else ())]


def _leaves(cell: Cell) -> Iterator[Cell]:
    if cell.pane:
        yield cell
    for child in cell.children:
        yield from _leaves(child)
