"""The names of all that ccmux keeps in a tmux server: hidden variables, options and hooks."""

from ccmux.tmux.commands import Command, set_variable

CHANNEL = "ccmux"
DIRTY = "CCMUX_DIRTY"
EXITED = "CCMUX_EXITED"  # the latest panes that closed because their programs ended, with spaces between
# Two signals with nobody waiting cancel out, so a flag goes with each.
WAKE: tuple[Command, ...] = (set_variable(DIRTY, "1"), ("wait-for", "-S", CHANNEL))
OURS = "#{E:@ccmux_ref}"
SHOWS_OURS = f"#{{&&:{OURS},#{{==:#{{pane_title}},{OURS}}}}}"
TOKEN = "@ccmux_token"


OWNER = "CCMUX_MONITOR"
RELOAD = "CCMUX_RELOAD"
EXITS = "CCMUX_DEPARTURES"
LABELS = "CCMUX_LABELS"
LEFT = "CCMUX_LEFT"


REQUEST = "@ccmux_request"  # an option, so that it goes with its pane
CUT_OFF = "@ccmux_cut_off"  # see Pane.cut_off


POPUP = "CCMUX_POPUP"  # set for the dashboard in a popup; in tmux, it names the client that opened it


HOOK_INDEX = 7700  # far above what `set-hook -a` hands out
WAKING_HOOKS = (
    "window-layout-changed",
    "window-linked",
    "window-unlinked",
    "window-pane-changed",
    "session-window-changed",
    "after-select-window",  # since a session's own hook hides ours of the last name
    "session-renamed",
    "after-rename-window",
    "client-session-changed",
    "client-detached",
    "pane-focus-in",
    "pane-focus-out",
    "after-set-hook",  # a plain `set-hook -g` in the user's config erases ours
)
HOOKS = ("pane-title-changed", "window-renamed", "pane-exited", *WAKING_HOOKS)
