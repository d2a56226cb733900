"""The hooks: a guard that keeps ccmux's titles inside tmux, and signals that wake the monitor.

A pane that ccmux has adopted carries these options:
  @ccmux_ref     a format that gives ccmux's title for it, which may be empty
  @ccmux_raw     the program's own title
  @ccmux_folded  the same with spinner frames made alike, so that they wake nobody
  @ccmux_cmd     the command that ran there; the guard lets go when another takes over
"""

from collections.abc import Collection

from ccmux.program import Program
from ccmux.tmux.server import Command, script, set_variable, when

CHANNEL = "ccmux"
DIRTY = "CCMUX_DIRTY"
_INDEX = 7700  # far above what `set-hook -a` hands out

# Two signals with nobody waiting cancel out, so a flag goes with each.
WAKE: tuple[Command, ...] = (set_variable(DIRTY, "1"), ("wait-for", "-S", CHANNEL))
OURS = "#{E:@ccmux_ref}"
SHOWS_OURS = f"#{{&&:{OURS},#{{==:#{{pane_title}},{OURS}}}}}"
_FOLD = "CCMUX_FOLD"  # a format that gives a pane's title with the spinner frames made alike
_FOLDED = f"#{{E:{_FOLD}}}"
_OUR_GLYPHS = "^(●|◆|✓|✗|○)"


def save_own_title(*target: str) -> tuple[Command, ...]:
    return (
        ("set-option", "-pF", *target, "@ccmux_raw", "#{pane_title}"),
        ("set-option", "-pF", *target, "@ccmux_folded", _FOLDED),
    )


def _either(condition: str, then: str, otherwise: str) -> Command:
    return ("if-shell", "-F", condition, then, otherwise)


def _guard(programs: Collection[Program]) -> str:
    # Re-asserted before anything is drawn, so the program's title never flickers through.
    restore = _either(
        "#{==:#{pane_current_command},#{@ccmux_cmd}}", script(("select-pane", "-T", OURS)), script(*WAKE)
    )
    adopted = script(
        when(f"#{{!=:{_FOLDED},#{{@ccmux_folded}}}}", *save_own_title(), *WAKE), when(OURS, restore)
    )
    # A title with ccmux's own glyphs may be a stale one, which the monitor should clear.
    patterns = "|".join([*(program.title_pattern for program in programs), _OUR_GLYPHS])
    hint = f"#{{m/r:{patterns},#{{pane_title}}}}"
    # tmux parses a branch each time it takes it, so ccmux's own writes must stop at the first test.
    is_foreign = f"#{{!=:#{{pane_title}},{OURS}}}"
    return script(when(is_foreign, _either("#{@ccmux_ref}", adopted, script(when(hint, *WAKE)))))


_WAKING = (
    "window-layout-changed",
    "window-linked",
    "window-unlinked",
    "window-pane-changed",
    "session-window-changed",
    "client-session-changed",
    "client-detached",
)
HOOKS = ("pane-title-changed", "window-renamed", *_WAKING)
# Expands to a 1 for each hook in place. A plain `set-hook -g` in the user's config erases ours.
PRESENT = "".join(f"#{{?{name}[{_INDEX}],1,0}}" for name in HOOKS)


def install(programs: Collection[Program]) -> list[Command]:
    commands = "|".join(program.command_pattern for program in programs)
    may_be_agent = f"#{{||:#{{@ccmux_ref}},#{{m/r:{commands},#{{pane_current_command}}}}}}"
    bodies = {
        "pane-title-changed": _guard(programs),
        # The only hook that follows Ctrl-Z, `fg`, or the start of a command.
        "window-renamed": script(when(may_be_agent, *WAKE)),
        **dict.fromkeys(_WAKING, script(*WAKE)),
    }
    spinners = "|".join(program.spinner_pattern for program in programs if program.spinner_pattern)
    return [
        set_variable(_FOLD, f"#{{s/{spinners}/spinning /:pane_title}}"),
        *(("set-hook", "-g", f"{name}[{_INDEX}]", body) for name, body in bodies.items()),
    ]


def remove() -> list[Command]:
    return [("set-hook", "-gu", f"{name}[{_INDEX}]") for name in HOOKS]
