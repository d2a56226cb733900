"""Undoing everything. All that it needs is in tmux, so it works with no monitor left alive."""

import re

from ccmux.surfaces import formats, hooks, keys, panes
from ccmux.tmux import notes
from ccmux.tmux.commands import set_variable
from ccmux.tmux.names import CHANNEL, CUT_OFF, OWNER, TOKEN
from ccmux.tmux.server import Server
from ccmux.tmux.snapshot import take_snapshot

_OURS = re.compile(rf"(CCMUX_\w+|{formats.STATUS}|{formats.SESSIONS})=")
_DRAWN = re.compile(r"CCMUX_[LBW]\d+")


def _variables(server: Server) -> list[str]:
    return [match[1] for line in server.run(("show-environment", "-gh")) if (match := _OURS.match(line))]


def drawn_variables(server: Server) -> list[str]:
    """The labels, badges and tab names that are set now."""
    return list(filter(_DRAWN.fullmatch, _variables(server)))


def give_back(server: Server) -> None:
    server.run(*hooks.remove())
    views = take_snapshot(server).views
    commands = [*formats.remove(server), *keys.remove(server)]
    for pane, view in views.items():
        if view.pane.token:
            commands.append(("set-option", "-pqut", pane, TOKEN))
        if view.pane.cut_off:
            commands.append(("set-option", "-pqut", pane, CUT_OFF))
        if view.has_kept_request:
            commands.append(notes.drop_request(pane))
        if view.is_adopted or view.is_unseen:
            commands += panes.release_pane(pane)
    for window in {view.window for view in views.values() if view.has_badge}:
        commands += panes.release_window(window)
    commands += formats.RENAME_WINDOWS
    # The owner goes last: until then, no other ccmux starts on this server.
    names = sorted(_variables(server), key=lambda name: name == OWNER)
    server.run(
        *commands,
        ("wait-for", "-S", CHANNEL),
        *(set_variable(name, None) for name in names),
        check=False,
    )
