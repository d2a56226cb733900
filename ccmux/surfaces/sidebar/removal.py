"""Taking every sidebar away. All that it needs is in tmux, so it works with no monitor."""

from ccmux.surfaces.sidebar import guards
from ccmux.surfaces.sidebar.placing import closing
from ccmux.tmux.commands import Command, set_variable
from ccmux.tmux.names import HOME_OF, IS_SIDEBAR, variable_of
from ccmux.tmux.server import Server

_FACTS = "#{pane_id} #{window_id} #{window_layout} #{?window_zoomed_flag,#{P:,#{pane_id}},-} #{window_panes}"


def homes(server: Server) -> dict[str, str]:
    """By window: its layout before the sidebar came."""
    pairs = (line.partition("=") for line in server.run(("show-environment", "-gh")))
    return {
        f"@{number}": text for name, _, text in pairs if (number := name.removeprefix(HOME_OF)).isdecimal()
    }


def remove_sidebars(server: Server, *, keeps_guards: bool = False) -> None:
    before, commands = homes(server), list[Command]()
    for line in set(server.run(("list-panes", "-a", "-f", IS_SIDEBAR, "-F", _FACTS), check=False)):
        bar, window, layout, zoomed, panes = line.split(" ")
        commands += closing(bar, window, layout, before.get(window))
        if zoomed != "-" and int(panes) > 2:  # a pane's end undoes the zoom
            commands.append(("resize-pane", "-Z", "-t", zoomed))
    forgetting = (set_variable(variable_of(HOME_OF, window), None) for window in before)
    server.send([*([] if keeps_guards else guards.remove(server)), *commands, *forgetting], once=True)
