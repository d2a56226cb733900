"""Taking sidebars away. All that it needs is in tmux, so it works with no monitor."""

from collections.abc import Collection, Mapping

from ccmux.surfaces.sidebar import guards
from ccmux.surfaces.sidebar.arranging import closing, users_layout
from ccmux.tmux import layout
from ccmux.tmux.commands import Command, set_variable
from ccmux.tmux.names import HOME_OF, IS_SIDEBAR, variable_of
from ccmux.tmux.server import Server

_FACTS = "#{window_id} #{pane_id} #{window_layout} #{&&:#{window_zoomed_flag},#{pane_active}}"


def homes(server: Server) -> dict[str, str]:
    """By window: its layout before the sidebar came."""
    pairs = (line.partition("=") for line in server.run(("show-environment", "-gh")))
    return {
        f"@{number}": text for name, _, text in pairs if (number := name.removeprefix(HOME_OF)).isdecimal()
    }


def remove_sidebars(server: Server, *, keeps_guards: bool = False) -> None:
    before = homes(server)
    bars = server.run(("list-panes", "-a", "-f", IS_SIDEBAR, "-F", "#{pane_id}"), check=False)
    forgetting = (set_variable(variable_of(HOME_OF, window), None) for window in before)
    commands = [*([] if keeps_guards else guards.remove(server)), *removing(server, set(bars), before)]
    server.send([*commands, *forgetting], once=True)


def removing(server: Server, bars: Collection[str], before: Mapping[str, str]) -> list[Command]:
    lines = dict.fromkeys(server.run(("list-panes", "-a", "-F", _FACTS), check=False))
    rows, commands = [line.split(" ") for line in lines], list[Command]()
    for window, bar, text, _ in (row for row in rows if row[1] in bars):
        others = [(pane, is_zoomed) for own, pane, _, is_zoomed in rows if own == window and pane != bar]
        tree = layout.parse(text)
        rest = tree and users_layout(tree, bar, before.get(window))
        commands += closing(bar, window, rest, tree.size if tree else (0, 0), [pane for pane, _ in others])
        if len(others) > 1:  # a pane's end undoes the zoom
            commands += [("resize-pane", "-Z", "-t", pane) for pane, is_zoomed in others if is_zoomed == "1"]
    return commands
