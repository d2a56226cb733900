"""The commands that adopt a pane or a window, write to it, and give it back."""

from ccmux.surfaces import hooks
from ccmux.tmux import names
from ccmux.tmux.commands import Command, if_as_read, in_pane, set_variable, set_variable_to_format, when
from ccmux.tmux.names import BORDERED, FALLBACK, SHOWS_OURS, variable_of

_PANE_OPTIONS = (names.TITLE, names.LABEL, names.PANE_COMMAND, names.UNSEEN, *hooks.TITLE_COPIES)
_WINDOW_OPTIONS = (names.BADGE, names.TAB)


def adopt_pane(pane: str) -> list[Command]:
    """Options are set once and point at variables, since every `set-option` repaints every client."""
    return [
        ("set-option", "-pqt", pane, names.TITLE, f"#{{{variable_of(names.TITLE_OF, pane)}}}"),
        ("set-option", "-pqt", pane, names.LABEL, f"#{{{variable_of(names.LABEL_OF, pane)}}}"),
        ("set-option", "-pqFt", pane, names.PANE_COMMAND, "#{pane_current_command}"),
    ]


def keep_own_title(pane: str) -> list[Command]:
    """Before the first write. From then on, the guard keeps the copy up to date."""
    return [
        ("set-option", "-pqFt", pane, name, f"#{{?{SHOWS_OURS},#{{{name}}},{value}}}")
        for name, value in hooks.TITLE_COPIES.items()
    ]


def write_title(pane: str, text: str, fallback: str) -> list[Command]:
    """For `Server.send`: in one process, no hook can run between the variable's change and the title's."""
    variable = variable_of(names.TITLE_OF, pane)
    show = ("select-pane", "-t", pane, "-T", f"#{{{variable}}}")
    commands = [set_variable(variable, text), show]
    if fallback != text:
        was_taken = in_pane(pane, f"#{{==:#{{pane_title}},#{{{variable}}}}}")
        choose = set_variable_to_format(variable, f"#{{?{was_taken},#{{{variable}}},#{{{FALLBACK}}}}}")
        commands += [set_variable(FALLBACK, fallback), choose, show]
    return commands


def release_title(pane: str) -> list[Command]:
    """The program's title comes back, unless something else has set one since."""
    forget = set_variable(variable_of(names.TITLE_OF, pane), None)
    restore = ("select-pane", "-t", pane, "-T", f"#{{{names.OWN_TITLE}}}")
    return [when(SHOWS_OURS, forget, restore, target=pane), forget]


def release_pane(pane: str) -> list[Command]:
    return [*release_title(pane), *(("set-option", "-pqut", pane, name) for name in _PANE_OPTIONS)]


def clear_title(pane: str) -> Command:
    return ("select-pane", "-t", pane, "-T", "#{host}")


def mark_unseen(pane: str, is_unseen: bool) -> Command:
    if is_unseen:
        return ("set-option", "-pqt", pane, names.UNSEEN, "1")
    return ("set-option", "-pqut", pane, names.UNSEEN)


def redraw(pane: str) -> list[Command]:
    """The borders of its window, and the status lines that list it. The pane's input stays as it is.

    `refresh-client -S` would kill the user's status scripts, and `set-option` would repaint everything.
    """
    off, on = (("select-pane", flag, "-t", pane) for flag in ("-d", "-e"))
    return if_as_read(in_pane(pane, "#{pane_input_off}"), off, on)


def adopt_window(window: str) -> list[Command]:
    return [
        ("set-option", "-wqt", window, names.BADGE, f"#{{{variable_of(names.BADGE_OF, window)}}}"),
        ("set-option", "-wqt", window, names.TAB, f"#{{{variable_of(names.TAB_OF, window)}}}"),
    ]


def show_border(window: str) -> Command:
    # With -o, a window that has a value of its own refuses, and so is not marked.
    return when(
        "#{==:#{pane-border-status},off}",
        ("set-option", "-wot", window, "pane-border-status", "top"),
        ("set-option", "-wt", window, BORDERED, "1"),
        target=window,
    )


def release_border(window: str) -> list[Command]:
    is_ours = f"#{{&&:#{{{BORDERED}}},#{{==:#{{pane-border-status}},top}}}}"
    return [
        when(is_ours, ("set-option", "-wut", window, "pane-border-status"), target=window),
        when(f"#{{{BORDERED}}}", ("set-option", "-wut", window, BORDERED), target=window),
    ]


def release_window(window: str) -> list[Command]:
    return [*release_border(window), *(("set-option", "-wqut", window, name) for name in _WINDOW_OPTIONS)]
