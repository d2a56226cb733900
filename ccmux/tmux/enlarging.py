"""Making a pane larger for a moment, so that its program draws all of a dialog.

Only the window is resized. Zooming, or swapping the pane away, would send the user's keys elsewhere.
"""

import subprocess
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from ccmux.tmux.commands import Command
from ccmux.tmux.lock import WindowLock

_LARGEST_WINDOW = 10_000  # tmux's limit, for both sides


def has_selection(lock: WindowLock) -> bool:
    """Whether text is selected in any of the window's panes. A new size would undo that."""
    return "1" in lock.server.run(("list-panes", "-t", lock.pane, "-F", "#{selection_present}"))


@contextmanager
def enlarging(lock: WindowLock) -> Iterator[Callable[[int, int], None]]:
    """Yields a function that gives the pane about that many columns and rows."""
    server = lock.server
    sizes = "#{window_id} #{window_width} #{window_height} #{pane_width} #{pane_height} #{window_zoomed_flag}"
    window, *numbers = server.expand(sizes, lock.pane).split()
    width, height, pane_width, pane_height, is_zoomed = map(int, numbers)
    lines = server.run(("list-panes", "-t", window, "-F", "#{pane_left} #{pane_top}"))
    corners = [line.split() for line in lines]
    # tmux shares what a window gains evenly among its panes.
    across, down = (len(set(side)) for side in zip(*corners, strict=True))
    if is_zoomed:
        across = down = 1 if (pane_width, pane_height) == (width, height) else len(corners)
    own_option = server.run(("show-options", "-wqv", "-t", window, "window-size"))

    def resize(columns: int, rows: int) -> Command:
        sides = (str(min(side, _LARGEST_WINDOW)) for side in (columns, rows))
        return ("resize-window", "-t", window, "-x", next(sides), "-y", next(sides))

    def grow(columns: int, rows: int) -> None:
        wider, taller = max(columns - pane_width, 0) * across, max(rows - pane_height, 0) * down
        larger = resize(width + wider, height + taller)
        server.run(resize(width, height), larger)  # the layout comes back exactly only from a single step

    # With no client attached, the option alone would leave the window large.
    option = ("set-option", "-w" if own_option else "-wu", "-t", window, "window-size", *own_option)
    give_back = server.argv(resize(width, height), option)
    # However this process ends, the shell gives the size back. It keeps the lock until it has.
    keeper = subprocess.Popen(
        ["/bin/sh", "-c", 'read -r _; exec "$@"', "sh", *give_back],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        pass_fds=list(lock.terminals.values()),
        start_new_session=True,
    )
    try:
        yield grow
    finally:
        keeper.communicate()
