"""The commands that adopt a pane or a window, write to it, and give it back."""

from ccmux.surfaces import hooks
from ccmux.tmux.commands import Command, if_as_read, in_pane, set_variable, set_variable_to_format, when
from ccmux.tmux.names import SHOWS_OURS

_PANE_OPTIONS = ("@ccmux_ref", "@ccmux_raw", "@ccmux_folded", "@ccmux_cmd", "@ccmux_label", "@ccmux_unseen")
_WINDOW_OPTIONS = ("@ccmux_badge", "@ccmux_tab")
_FALLBACK = "CCMUX_FALLBACK"
_BORDERED = "@ccmux_bordered"  # on a window whose border line ccmux turned on


def label_variable(pane: str) -> str:
    return f"CCMUX_L{pane[1:]}"


def badge_variable(window: str) -> str:
    return f"CCMUX_B{window[1:]}"


def tab_variable(window: str) -> str:
    return f"CCMUX_W{window[1:]}"


def _title_variable(pane: str) -> str:
    return f"CCMUX_T{pane[1:]}"


def adopt_pane(pane: str) -> list[Command]:
    """Options are set once and point at variables, since every `set-option` repaints every client."""
    return [
        ("set-option", "-pqt", pane, "@ccmux_ref", f"#{{{_title_variable(pane)}}}"),
        ("set-option", "-pqt", pane, "@ccmux_label", f"#{{{label_variable(pane)}}}"),
        ("set-option", "-pqFt", pane, "@ccmux_cmd", "#{pane_current_command}"),
    ]


def keep_own_title(pane: str) -> list[Command]:
    """Before the first write. From then on, the guard keeps the copy up to date."""
    return [
        ("set-option", "-pqFt", pane, name, f"#{{?{SHOWS_OURS},#{{{name}}},{value}}}")
        for name, value in hooks.OWN_TITLE.items()
    ]


def write_title(pane: str, text: str, fallback: str) -> list[Command]:
    """For `Server.send`: in one process, no hook can run between the variable's change and the title's."""
    variable = _title_variable(pane)
    show = ("select-pane", "-t", pane, "-T", f"#{{{variable}}}")
    commands = [set_variable(variable, text), show]
    if fallback != text:
        was_taken = in_pane(pane, f"#{{==:#{{pane_title}},#{{{variable}}}}}")
        choose = set_variable_to_format(variable, f"#{{?{was_taken},#{{{variable}}},#{{{_FALLBACK}}}}}")
        commands += [set_variable(_FALLBACK, fallback), choose, show]
    return commands


def release_title(pane: str) -> list[Command]:
    """The program's title comes back, unless something else has set one since."""
    forget = set_variable(_title_variable(pane), None)
    restore = ("select-pane", "-t", pane, "-T", "#{@ccmux_raw}")
    return [when(SHOWS_OURS, forget, restore, target=pane), forget]


def release_pane(pane: str) -> list[Command]:
    return [*release_title(pane), *(("set-option", "-pqut", pane, name) for name in _PANE_OPTIONS)]


def clear_title(pane: str) -> Command:
    return ("select-pane", "-t", pane, "-T", "#{host}")


def mark_unseen(pane: str, is_unseen: bool) -> Command:
    return (
        ("set-option", "-pqt", pane, "@ccmux_unseen", "1")
        if is_unseen
        else ("set-option", "-pqut", pane, "@ccmux_unseen")
    )


def redraw(pane: str) -> list[Command]:
    """The borders of its window, and the status lines that list it. The pane's input stays as it is.

    `refresh-client -S` would kill the user's status scripts, and `set-option` would repaint everything.
    """
    off, on = (("select-pane", flag, "-t", pane) for flag in ("-d", "-e"))
    return if_as_read(in_pane(pane, "#{pane_input_off}"), off, on)


def adopt_window(window: str) -> list[Command]:
    return [
        ("set-option", "-wqt", window, "@ccmux_badge", f"#{{{badge_variable(window)}}}"),
        ("set-option", "-wqt", window, "@ccmux_tab", f"#{{{tab_variable(window)}}}"),
    ]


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
    return [*release_border(window), *(("set-option", "-wqut", window, name) for name in _WINDOW_OPTIONS)]
