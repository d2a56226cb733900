"""Hooks that act before the next key: the sidebar never has the focus, nor a window to itself."""

from collections.abc import Mapping

from ccmux.tmux.commands import Command, script, set_variable_to_format, when
from ccmux.tmux.names import IS_SIDEBAR, NO_DRAG, SIDEBAR_HOOK_INDEX, SIDEBAR_HOOKS
from ccmux.tmux.server import Server

_HAS_FOCUS = f"#{{&&:{IS_SIDEBAR},#{{pane_active}}}}"  # the other hook may have seen to it
_IS_ALONE = "#{==:#{window_panes},1}"
_LAST_PANE = "#{P:#{?pane_last,#{pane_index}.,}}"
_CAME_FROM_FIRST = f"#{{==:{_LAST_PANE},#{{pane-base-index}}.}}"
_HAS_NOWHERE_ELSE = f"#{{||:#{{==:#{{window_panes}},2}},#{{==:{_LAST_PANE},}}}}"
_IS_NO_COUNTING = (
    "#{!=:#{mouse_pane}#{hook_flag_L}#{hook_flag_R}#{hook_flag_U}#{hook_flag_D},}"  # a click, or an arrow
)
# tmux-resurrect would take a sidebar for a pane that it need not make.
_RESURRECT = {"@resurrect-hook-pre-restore-all": "pause", "@resurrect-hook-post-restore-all": "unpause"}
_END = " ; : ccmux ; "


def install(server: Server, ccmux: str) -> list[Command]:
    """`ccmux` is the shell command that runs ccmux for this server."""
    back: Command = ("last-pane", "-Z")
    # By way of the pane that it came from, so that this stays the last one.
    to_last, to_first = ([back, ("select-pane", "-Zt", target)] for target in (":.-2", ":.{top-left}"))
    passing = when(_CAME_FROM_FIRST, *to_last, otherwise=to_first)
    leaving = when(_HAS_NOWHERE_ELSE, ("select-pane", "-Zt", ":.-"), otherwise=[passing])
    bodies = {
        "after-select-pane": when(IS_SIDEBAR, when(_IS_NO_COUNTING, back, otherwise=[leaving])),
        "window-pane-changed": when(_HAS_FOCUS, when(_IS_ALONE, ("kill-pane",), otherwise=[leaving])),
        "after-resize-pane": set_variable_to_format(
            NO_DRAG, f"#{{?#{{||:#{{hook_flag_M}},{IS_SIDEBAR}}},0,1}}"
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
