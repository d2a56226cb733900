"""Hooks that act before the next key: the sidebar never has the focus, nor a window to itself."""

from collections.abc import Mapping

from ccmux.tmux.commands import Command, script, when
from ccmux.tmux.names import IS_SIDEBAR, SIDEBAR_HOOK_INDEX, SIDEBAR_HOOKS
from ccmux.tmux.server import Server

_HAS_FOCUS = f"#{{&&:{IS_SIDEBAR},#{{pane_active}}}}"  # the other hook may have seen to it
_IS_ALONE = "#{==:#{window_panes},1}"
_CAME_FROM_FIRST = "#{m:1*,#{P:#{pane_last}}}"
# tmux-resurrect would take a sidebar for a pane that it need not make.
_RESURRECT = {"@resurrect-hook-pre-restore-all": "pause", "@resurrect-hook-post-restore-all": "unpause"}
_END = " ; : ccmux ; "


def install(server: Server, ccmux: str) -> list[Command]:
    """`ccmux` is the shell command that runs ccmux for this server."""
    back: Command = ("last-pane",)
    # By way of the pane that it came from, so that this stays the last one.
    passing = when(
        _CAME_FROM_FIRST, back, ("select-pane", "-t", ":.-2"), otherwise=[back, ("select-pane", "-t", ":.+2")]
    )
    bodies = {
        "after-select-pane": when(
            IS_SIDEBAR, when("#{||:#{mouse_pane},#{==:#{window_panes},2}}", back, otherwise=[passing])
        ),
        "window-pane-changed": when(
            _HAS_FOCUS, when(_IS_ALONE, ("kill-pane",), otherwise=[("select-pane", "-t", ":.-")])
        ),
    }
    assert set(bodies) == set(SIDEBAR_HOOKS)
    return [
        *(("set-hook", "-g", f"{name}[{SIDEBAR_HOOK_INDEX}]", script(body)) for name, body in bodies.items()),
        *(
            ("set-option", "-g", name, f"{ccmux} sidebar --{_RESURRECT[name]}{_END}{own}")
            for name, own in _users_hooks(server).items()
        ),
    ]


def remove(server: Server) -> list[Command]:
    commands: list[Command] = [("set-hook", "-gu", f"{name}[{SIDEBAR_HOOK_INDEX}]") for name in SIDEBAR_HOOKS]
    for name, own in _users_hooks(server).items():
        commands.append(("set-option", "-g", name, own) if own else ("set-option", "-gqu", name))
    return commands


def _users_hooks(server: Server) -> Mapping[str, str]:
    return {name: value.rpartition(_END)[2] for name, value in server.options(_RESURRECT).items()}
