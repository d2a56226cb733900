"""Opening again, in their places, the conversations that ended with an earlier tmux server."""

import os
from collections import defaultdict
from collections.abc import Iterator, Sequence

from ccmux.actions.opening import resume_command, run_at_prompt
from ccmux.errors import CcmuxError
from ccmux.reopening import Placed
from ccmux.system.processes import ProcessTable
from ccmux.tmux.places import PanePlace, make_window, pane_places, split
from ccmux.tmux.server import Server


def reopen(server: Server, lost: Sequence[Placed]) -> Iterator[tuple[Placed, CcmuxError | None]]:
    """Each one that was tried, and why it failed if it did."""
    windows: dict[object, list[Placed]] = defaultdict(list)
    for one in lost:
        windows[one.place.session, one.place.window, one.place.layout].append(one)
    there_before = pane_places(server)
    for members in windows.values():
        try:
            panes = _panes_for(server, members, there_before)
        except CcmuxError as error:
            yield from ((one, error) for one in members)
            continue
        for one, pane in zip(members, panes, strict=True):
            try:
                run_at_prompt(server, pane, resume_command(one.conversation), one.conversation.directory)
                yield one, None
            except CcmuxError as error:
                yield one, error


def _panes_for(server: Server, members: Sequence[Placed], unused: list[PanePlace]) -> list[str]:
    """For one window's conversations: idle panes that another plugin has brought back, or new ones."""
    found = [_take_idle_pane(one, unused) for one in members]
    directories = [one.conversation.directory for one in members]
    if neighbour := next(filter(None, found), None):
        return [pane or split(server, neighbour, path) for pane, path in zip(found, directories, strict=True)]
    place, by_position = members[0].place, {one.place.pane: one.conversation.directory for one in members}
    if len(by_position) < len(members) or not all(0 <= position < place.panes for position in by_position):
        return make_window(server, place, directories)
    panes = make_window(server, place, [by_position.get(one, directories[0]) for one in range(place.panes)])
    return [panes[one.place.pane] for one in members]


def _take_idle_pane(lost: Placed, unused: list[PanePlace]) -> str | None:
    """One in the same tmux session and directory, in a window of the same index or name."""
    place, directory = lost.place, os.path.realpath(lost.conversation.directory)

    def fits(pane: PanePlace) -> bool:
        has_its_name = place.window_name is not None and pane.place.window_name == place.window_name
        is_its_window = pane.place.session == place.session and (
            pane.place.window == place.window or has_its_name
        )
        return (
            is_its_window
            and pane.directory == directory
            and ProcessTable().is_at_prompt(pane.pid, pane.command)
        )

    best = min(filter(fits, unused), key=lambda pane: pane.place.pane != place.pane, default=None)
    unused[:] = [pane for pane in unused if best is None or pane.id != best.id]
    return best.id if best else None
