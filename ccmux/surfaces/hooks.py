"""The hooks: a guard that keeps ccmux's titles inside tmux, and signals that wake the monitor.

A pane that ccmux has adopted carries these options:
  @ccmux_ref     a format that gives ccmux's title for it, which may be empty
  @ccmux_raw     the program's own title
  @ccmux_folded  the same with spinner frames made alike, so that they wake nobody
  @ccmux_cmd     the command that ran there; the guard lets go when another takes over
Any pane may carry @ccmux_token, which ties it to a terminal on a host.
"""

from collections.abc import Collection

from ccmux.model.program import Program
from ccmux.model.wire import TOKEN_START
from ccmux.tmux.commands import Command, script, set_variable, set_variable_to_format, when
from ccmux.tmux.names import (
    EXITED,
    HOOK_INDEX,
    HOOKS,
    OURS,
    TOKEN,
    WAKE,
    WAKING_HOOKS,
)

UNFOLDED = "CCMUX_UNFOLDED"  # the panes whose every frame is news, each between spaces
_FOLD = "CCMUX_FOLD"  # a format that gives a pane's title with the spinner frames made alike
_FOLDED = f"#{{E:{_FOLD}}}"
OWN_TITLE = {"@ccmux_raw": "#{pane_title}", "@ccmux_folded": _FOLDED}  # the options that keep it
_OUR_GLYPHS = "^(●|◆|✓|✗|○)"


def install(programs: Collection[Program]) -> list[Command]:
    commands = "|".join(program.command_pattern for program in programs)
    may_be_agent = f"#{{||:#{{@ccmux_ref}},#{{m/r:{commands},#{{pane_current_command}}}}}}"
    bodies = {
        "pane-title-changed": script(_guard(programs)),
        # The only hook that follows Ctrl-Z, `fg`, or the start of a command.
        "window-renamed": script(when(may_be_agent, *WAKE)),
        "pane-exited": script(set_variable_to_format(EXITED, f"#{{=-1000:{EXITED}}} #{{hook_pane}}")),
        **dict.fromkeys(WAKING_HOOKS, script(*WAKE)),
    }
    is_unfolded = f"#{{m:* #{{pane_id}} *,#{{{UNFOLDED}}}}}"
    spinners = "|".join(program.spinner_pattern for program in programs if program.spinner_pattern)
    return [
        set_variable(_FOLD, f"#{{?{is_unfolded},#{{pane_title}},#{{s/{spinners}/spinning /:pane_title}}}}"),
        *(("set-hook", "-g", f"{name}[{HOOK_INDEX}]", body) for name, body in bodies.items()),
    ]


def remove() -> list[Command]:
    return [("set-hook", "-gu", f"{name}[{HOOK_INDEX}]") for name in reversed(HOOKS)]


def _guard(programs: Collection[Program]) -> Command:
    has_news = f"#{{!=:{_FOLDED},#{{@ccmux_folded}}}}"
    # Re-asserted before anything is drawn, so the program's title never flickers through.
    restore = when("#{==:#{pane_current_command},#{@ccmux_cmd}}", ("select-pane", "-T", OURS), otherwise=WAKE)
    save = [("set-option", "-pF", name, value) for name, value in OWN_TITLE.items()]
    if_adopted = (when(has_news, *save, *WAKE), when(OURS, restore))
    # A title with ccmux's own glyphs may be a stale one, which the monitor should clear.
    patterns = "|".join([*(program.title_pattern for program in programs), _OUR_GLYPHS])
    if_not_adopted = [when(f"#{{m/r:{patterns},#{{pane_title}}}}", *WAKE)]
    if_title = when("#{@ccmux_ref}", *if_adopted, otherwise=if_not_adopted)
    # The host takes its token back, but mosh does not pass that on.
    hide_token = when(f"#{{||:{OURS},#{{m:?mosh*,#{{pane_title}}}}}}", ("select-pane", "-T", OURS))
    if_token = (("set-option", "-pF", TOKEN, "#{pane_title}"), *WAKE, hide_token)
    is_token = f"#{{m:*{TOKEN_START}*,#{{pane_title}}}}"
    # ccmux's own writes come here too, and stop at the first test.
    return when(f"#{{!=:#{{pane_title}},{OURS}}}", when(is_token, *if_token, otherwise=[if_title]))
