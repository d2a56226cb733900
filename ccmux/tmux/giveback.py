"""Undoing everything. All that it needs is in tmux, so it works with no monitor left alive."""

import re

from ccmux.tmux import formats, hooks, keys, notes, panes, snapshot
from ccmux.tmux.commands import set_variable
from ccmux.tmux.server import Server

_OURS = re.compile(rf"(CCMUX_\w+|{formats.STATUS}|{formats.SESSIONS})=")
_DRAWN = re.compile(r"CCMUX_[LBW]\d+")


def _variables(server: Server) -> list[str]:
    return [match[1] for line in server.run(("show-environment", "-gh")) if (match := _OURS.match(line))]


def drawn_variables(server: Server) -> list[str]:
    """The labels, badges and tab names that are set now."""
    return list(filter(_DRAWN.fullmatch, _variables(server)))


def give_back(server: Server) -> None:
    server.run(*hooks.remove())
    views = snapshot.take(server).views
    commands = [*formats.remove(server), *keys.remove(server)]
    for pane, view in views.items():
        if view.pane.token:
            commands.append(("set-option", "-pqut", pane, hooks.TOKEN))
        if view.pane.cut_off:
            commands.append(("set-option", "-pqut", pane, notes.CUT_OFF))
        if view.has_kept_request:
            commands.append(notes.drop_request(pane))
        if view.is_adopted or view.is_unseen:
            commands += panes.release_pane(pane)
    for window in {view.window for view in views.values() if view.has_badge}:
        commands += panes.release_window(window)
    commands += formats.RENAME_WINDOWS
    # The owner goes last: until then, no other ccmux starts on this server.
    names = sorted(_variables(server), key=lambda name: name == snapshot.OWNER)
    server.run(
        *commands,
        ("wait-for", "-S", hooks.CHANNEL),
        *(set_variable(name, None) for name in names),
        check=False,
    )
