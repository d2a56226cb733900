"""The commands that adopt a pane or a window, write to it, and give it back."""

from ccmux.tmux import hooks
from ccmux.tmux.server import Command, attempt, set_variable, when

_PANE_OPTIONS = ("@ccmux_ref", "@ccmux_raw", "@ccmux_folded", "@ccmux_cmd", "@ccmux_label", "@ccmux_unseen")
_BORDERED = "@ccmux_bordered"  # on a window whose border line ccmux turned on


def label_variable(pane: str) -> str:
    return f"CCMUX_L{pane[1:]}"


def badge_variable(window: str) -> str:
    return f"CCMUX_B{window[1:]}"


def _title_variable(pane: str) -> str:
    return f"CCMUX_T{pane[1:]}"


def adopt_pane(pane: str) -> Command:
    """Options are set once and point at variables, since every `set-option` repaints every client."""
    return attempt(
        ("set-option", "-pt", pane, "@ccmux_ref", f"#{{{_title_variable(pane)}}}"),
        ("set-option", "-pt", pane, "@ccmux_label", f"#{{{label_variable(pane)}}}"),
        ("set-option", "-pFt", pane, "@ccmux_cmd", "#{pane_current_command}"),
    )


def keep_own_title(pane: str) -> Command:
    """Before the first write. From then on, the guard keeps the copy up to date."""
    return when(f"#{{?{hooks.SHOWS_OURS},0,1}}", *hooks.save_own_title("-t", pane), target=pane)


def write_title(pane: str, text: str, fallback: str) -> list[Command]:
    """For `Server.send`: in one process, no hook can run between the variable's change and the title's."""
    variable = _title_variable(pane)
    show = ("select-pane", "-t", pane, "-T", f"#{{{variable}}}")
    commands = [set_variable(variable, text), show]
    if fallback != text:
        differs = f"#{{!=:#{{pane_title}},#{{{variable}}}}}"
        commands.append(when(differs, set_variable(variable, fallback), show, target=pane))
    return commands


def release_title(pane: str) -> list[Command]:
    """The program's title comes back, unless something else has set one since."""
    forget = set_variable(_title_variable(pane), None)
    restore = ("select-pane", "-t", pane, "-T", "#{@ccmux_raw}")
    return [when(hooks.SHOWS_OURS, forget, restore, target=pane), forget]


def release_pane(pane: str) -> list[Command]:
    return [*release_title(pane), *(("set-option", "-pqut", pane, name) for name in _PANE_OPTIONS)]


def clear_title(pane: str) -> Command:
    return attempt(("select-pane", "-t", pane, "-T", "#{host}"))


def mark_unseen(pane: str, is_unseen: bool) -> Command:
    return (
        ("set-option", "-pqt", pane, "@ccmux_unseen", "1")
        if is_unseen
        else ("set-option", "-pqut", pane, "@ccmux_unseen")
    )


def adopt_window(window: str) -> Command:
    return ("set-option", "-wqt", window, "@ccmux_badge", f"#{{{badge_variable(window)}}}")


def show_border(window: str) -> Command:
    # With -o, a window that has a value of its own refuses, and so is not marked.
    return when(
        "#{==:#{pane-border-status},off}",
        ("set-option", "-wot", window, "pane-border-status", "top"),
        ("set-option", "-wt", window, _BORDERED, "1"),
        target=window,
    )


def release_border(window: str) -> list[Command]:
    is_ours = f"#{{&&:#{{{_BORDERED}}},#{{==:#{{pane-border-status}},top}}}}"
    return [
        when(is_ours, ("set-option", "-wut", window, "pane-border-status"), target=window),
        when(f"#{{{_BORDERED}}}", ("set-option", "-wut", window, _BORDERED), target=window),
    ]


def release_window(window: str) -> list[Command]:
    return [*release_border(window), ("set-option", "-wqut", window, "@ccmux_badge")]
