"""The hooks: a guard that keeps ccmux's titles inside tmux, and signals that wake the monitor."""

from collections.abc import Collection

from ccmux.model.program import Program
from ccmux.model.wire import TOKEN_START
from ccmux.tmux import names
from ccmux.tmux.commands import Command, script, set_variable, set_variable_to_format, when
from ccmux.tmux.names import EXITED, HOOK_INDEX, HOOKS, OURS, SPINNING, TOKEN, WAKE, WAKING_HOOKS

_FOLDED = f"#{{E:{names.FOLD}}}"
TITLE_COPIES = {names.OWN_TITLE: "#{pane_title}", names.FOLDED_TITLE: _FOLDED}  # by option
_IS_ADOPTED = f"#{{{names.TITLE}}}"
_OUR_GLYPHS = "^(●|◆|✓|✗|○)"


def install(programs: Collection[Program]) -> list[Command]:
    commands = "|".join(program.command_pattern for program in programs)
    may_be_agent = f"#{{||:{_IS_ADOPTED},#{{m/r:{commands},#{{pane_current_command}}}}}}"
    bodies = {
        "pane-title-changed": script(_guard(programs)),
        # The only hook that follows Ctrl-Z, `fg`, or the start of a command.
        "window-renamed": script(when(may_be_agent, *WAKE)),
        "pane-exited": script(set_variable_to_format(EXITED, f"#{{=-1000:{EXITED}}} #{{hook_pane}}")),
        **dict.fromkeys(WAKING_HOOKS, script(*WAKE)),
    }
    is_unfolded = f"#{{m:* #{{pane_id}} *,#{{{names.UNFOLDED}}}}}"
    fold = f"#{{?{is_unfolded},#{{pane_title}},#{{s/{_spinners(programs)}/spinning /:pane_title}}}}"
    return [
        set_variable(names.FOLD, fold),
        *(("set-hook", "-g", f"{name}[{HOOK_INDEX}]", body) for name, body in bodies.items()),
    ]


def remove() -> list[Command]:
    return [("set-hook", "-gu", f"{name}[{HOOK_INDEX}]") for name in reversed(HOOKS)]


def _spinners(programs: Collection[Program]) -> str:
    """In brackets, since tmux replaces only once if a pattern begins with ^."""
    return f"({'|'.join(program.spinner_pattern for program in programs if program.spinner_pattern)})"


def _guard(programs: Collection[Program]) -> Command:
    has_news = f"#{{!=:{_FOLDED},#{{{names.FOLDED_TITLE}}}}}"
    has_same_command = f"#{{==:#{{pane_current_command}},#{{{names.PANE_COMMAND}}}}}"
    # Re-asserted before anything is drawn, so the program's title never flickers through.
    restore = when(has_same_command, ("select-pane", "-T", OURS), otherwise=WAKE)
    save = [("set-option", "-pF", name, value) for name, value in TITLE_COPIES.items()]
    if_adopted = (when(has_news, *save, *WAKE), when(OURS, restore))
    # A title with ccmux's own glyphs may be a stale one, which the monitor should clear.
    patterns = "|".join([*(program.title_pattern for program in programs), _OUR_GLYPHS])
    # A spinner may be the only sign of an agent under a wrapper. Any program may have one, though.
    sighting = "#{pane_id}@#{=9:window_activity}"  # the same for ten seconds
    note = set_variable_to_format(SPINNING, f"#{{=-400:{SPINNING}}} {sighting}")
    is_first = f"#{{?#{{m:*{sighting}*,#{{{SPINNING}}}}},0,1}}"
    if_spinning = when(f"#{{&&:#{{m/r:{_spinners(programs)},#{{pane_title}}}},{is_first}}}", note, *WAKE)
    if_not_adopted = [when(f"#{{m/r:{patterns},#{{pane_title}}}}", *WAKE, otherwise=[if_spinning])]
    if_title = when(_IS_ADOPTED, *if_adopted, otherwise=if_not_adopted)
    # The host takes its token back, but mosh does not pass that on.
    hide_token = when(f"#{{||:{OURS},#{{m:?mosh*,#{{pane_title}}}}}}", ("select-pane", "-T", OURS))
    if_token = (("set-option", "-pF", TOKEN, "#{pane_title}"), *WAKE, hide_token)
    is_token = f"#{{m:*{TOKEN_START}*,#{{pane_title}}}}"
    # ccmux's own writes come here too, and stop at the first test.
    return when(f"#{{!=:#{{pane_title}},{OURS}}}", when(is_token, *if_token, otherwise=[if_title]))
