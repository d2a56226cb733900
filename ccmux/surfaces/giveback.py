"""Undoing everything. All that it needs is in tmux, so it works with no monitor left alive."""

import re

from ccmux.surfaces import formats, hooks, keys, panes
from ccmux.tmux import names
from ccmux.tmux.commands import set_variable
from ccmux.tmux.server import Server
from ccmux.tmux.snapshot import take_snapshot

_OUR_VARIABLE = re.compile(rf"({names.VARIABLE_PREFIX}\w+|{names.STATUS}|{names.SESSIONS}|{names.LIMITS})=")
_OUR_OPTION = re.compile(rf"({names.OPTION_PREFIX}\w+) ")
_DRAWN = re.compile(rf"({names.LABEL_OF}|{names.BADGE_OF}|{names.TAB_OF})\d+")
_ON_ANY_PANE = (names.TOKEN, names.CUT_OFF, names.REQUEST)  # adopted or not


def _variables(server: Server) -> list[str]:
    lines = server.run(("show-environment", "-gh"))
    return [match[1] for match in map(_OUR_VARIABLE.match, lines) if match]


def drawn_variables(server: Server) -> list[str]:
    """The labels, badges and tab names that are set now."""
    return list(filter(_DRAWN.fullmatch, _variables(server)))


def give_back(server: Server) -> None:
    server.run(*hooks.remove())
    snapshot = take_snapshot(server)
    views = snapshot.views
    if snapshot.sidebars or snapshot.sidebar in ("on", "paused") or snapshot.sidebar_hooks_are_whole:
        from ccmux.surfaces.sidebar.removal import remove_sidebars  # the monitor imports this module

        remove_sidebars(server)
    commands = [*formats.remove(server), *keys.remove(server)]
    for pane, view in views.items():
        commands += [("set-option", "-pqut", pane, option) for option in _ON_ANY_PANE]
        if view.is_adopted or view.is_unseen:
            commands += panes.release_pane(pane)
    for window in {view.window for view in views.values() if view.has_badge}:
        commands += panes.release_window(window)
    options = map(_OUR_OPTION.match, server.run(("show-options", "-g")))
    commands += [("set-option", "-gu", match[1]) for match in options if match]
    commands += [*formats.RENAME_WINDOWS, ("wait-for", "-S", names.CHANNEL)]
    # The owner goes last: until then, no other ccmux starts on this server.
    variables = sorted(_variables(server), key=lambda name: name == names.OWNER)
    server.run(*commands, *(set_variable(name, None) for name in variables), check=False)
