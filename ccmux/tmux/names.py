"""The names of all that ccmux keeps in a tmux server. No other module spells one.

Variables are global and hidden. `ccmux stop` unsets them, and the global options, by their prefixes.
"""

VARIABLE_PREFIX = "CCMUX_"  # also of what @ccmux-notify-command finds in its environment
OPTION_PREFIX = "@ccmux_"

# Public: users put these in their own formats.
STATUS = "ccmux_status"  # a variable: the counts. The option of the same name points at it
SESSIONS = "ccmux_sessions"  # likewise, for the list of sessions
LIMITS = "ccmux_limits"  # likewise, for the usage limits
BADGE_PLACEHOLDER = "#{ccmux_badge}"  # which `start` replaces, since a variable is the same for all windows
LABEL = "@ccmux_label"  # of a pane: a format that gives its border's text
BADGE = "@ccmux_badge"  # of a window: a format that gives its glyph

# Variables
OWNER = "CCMUX_MONITOR"  # the process that holds the monitor's lock
RELOAD = "CCMUX_RELOAD"  # set by `start`, and unset once the monitor has read the options
DIRTY = "CCMUX_DIRTY"  # set once a hook has fired, until the next snapshot
EXITED = "CCMUX_EXITED"  # the latest panes that closed because their programs ended, with spaces between
EXITS = "CCMUX_DEPARTURES"  # the latest sessions that ended, and when
LABELS = "CCMUX_LABELS"  # the label that each session was given
HOST_FAILURES = "CCMUX_UNLINKED"  # the hosts to which the monitor has no link, and why
ATTACHED = "CCMUX_JUMPED"  # the last window that a jump opened for a host's session
LEFT = "CCMUX_LEFT"  # how many conversations an unattended restore did not open
MARKS = "CCMUX_MARKS"  # the latest panes that the user has marked as read or unread, for the monitor
FOLD = "CCMUX_FOLD"  # a format that gives a pane's title with all spinner frames made alike
SPINNING = "CCMUX_SPINNING"  # the latest panes with no agent whose spinners woke the monitor, and when
UNFOLDED = "CCMUX_UNFOLDED"  # the panes whose every frame wakes the monitor, each between spaces
FITTED = "CCMUX_FITTED"  # the counts and the sessions, for the default status line
CROWDED = "CCMUX_CROWDED"  # set while the default status line has no room for everything
COMMAND = "CCMUX_COMMAND"  # the shell command by which a key runs ccmux
POPUP = "CCMUX_POPUP"  # set for the dashboard in a popup; in tmux, it names the client that opened it
QUEUE = "CCMUX_QUEUE"  # a format: the stops that `next` has yet to visit, each followed by a space
STOP = "CCMUX_STOP"  # the stop chosen last: a pane, "_", and what it wanted then
VISITED = "CCMUX_VISITED"  # the stops of the present round
BACK = "CCMUX_BACK"  # the pane that the last jump left, and whether it was zoomed
SIDEBAR = "CCMUX_SIDEBAR"  # "on", "off", or "paused" while tmux-resurrect restores
SIDEBAR_WIDTH = "CCMUX_SIDEBAR_WIDTH"  # after a drag
NO_DRAG = "CCMUX_NO_DRAG"  # 1 if the last resize was by a key, and of one of the user's panes
SIDEBAR_OPTIONS = "CCMUX_SIDEBAR_OPTIONS"  # @ccmux-sidebar and its width, as they were last read
RESCUE = "CCMUX_RESCUE"  # only in the watchdog's environment: the command that restarts the monitor

# Variables that hold outside text for a moment, so that tmux does not expand it
MESSAGE = "CCMUX_MESSAGE"  # for `display-message`
FALLBACK = "CCMUX_FALLBACK"  # a plainer title, in case tmux refuses the first
NEW_NAME = "CCMUX_NEW_NAME"  # of a new window or tmux session
NEW_PATH = "CCMUX_NEW_PATH"  # of a new pane

# The starts of variables' names. All but the last two are for `variable_of`.
TITLE_OF = "CCMUX_T"  # a pane's title
LABEL_OF = "CCMUX_L"  # a pane's label
BADGE_OF = "CCMUX_B"  # a window's badge
TAB_OF = "CCMUX_W"  # a window's name
HOME_OF = "CCMUX_S"  # a window's layout before the sidebar came
ANSWER_OF = "CCMUX_A"  # when ccmux last answered in a pane
HOLD_OF = "CCMUX_H"  # why the conversation in a pane waits for the user's consent
OPENING_OF = "CCMUX_O"  # and a conversation's id in hex: how to open it
AS_READ = "CCMUX_READ"  # and a number: one of the user's options, as it was before an edit

# Options of a pane
TITLE = "@ccmux_ref"  # a format that gives ccmux's title, which may be empty. It marks a pane as adopted
OWN_TITLE = "@ccmux_raw"  # the program's own title
FOLDED_TITLE = "@ccmux_folded"  # the same, after FOLD
PANE_COMMAND = "@ccmux_cmd"  # what ran there when it was adopted; the guard lets go when that changes
UNSEEN = "@ccmux_unseen"  # set when a turn has ended there with nobody looking
TOKEN = "@ccmux_token"  # ties the pane to a terminal on a host
REQUEST = "@ccmux_request"  # the request that was last read there
CUT_OFF = "@ccmux_cut_off"  # see Pane.cut_off

# Options of a window
TAB = "@ccmux_tab"  # a format that gives its name
BORDERED = "@ccmux_bordered"  # set if ccmux turned its border line on

# Global options. `start` edits the first seven into the user's formats.
ADDED_STATUS = "@ccmux_added_status"  # before the default status-right
ADDED_BADGE = "@ccmux_added_badge"  # after a default tab
FILLED_BADGE = "@ccmux_filled_badge"  # in place of BADGE_PLACEHOLDER
ADDED_LABEL = "@ccmux_added_label"  # in place of the default border's title
ADDED_NAME = "@ccmux_added_name"  # in place of automatic-rename-format
NOTHING = "@ccmux_nothing"  # never set: it marks where an edit ends
NO_TITLE = "@ccmux_no_title"  # never set: it stands where the default status line had the title
USUAL_NAME = "@ccmux_usual_name"  # the user's automatic-rename-format
USUAL_LENGTH = "@ccmux_lengthened"  # status-right-length, before ccmux raised it
CHOOSER = "@ccmux_chooser"  # the format of a row in `choose-tree`

OURS = f"#{{E:{TITLE}}}"  # ccmux's title for a pane
SHOWS_OURS = f"#{{&&:{OURS},#{{==:#{{pane_title}},{OURS}}}}}"
PROGRAMS_TITLE = f"#{{?{SHOWS_OURS},#{{{OWN_TITLE}}},#{{pane_title}}}}"  # whichever of the two a pane shows

# A sidebar is known by its command, which it has from its first moment.
SIDEBAR_COMMAND = ("env", f"{SIDEBAR}=1", "sleep", "2147483647")
IS_SIDEBAR = f"#{{m:{' '.join(SIDEBAR_COMMAND)},#{{pane_start_command}}}}"
SIDEBAR_FOLDER = ".where-a-sidebar-was"  # in ccmux's state directory: where that command runs
SIDEBAR_HOOK_INDEX = 7699  # they come before the monitor is woken
SIDEBAR_HOOKS = ("after-select-pane", "window-pane-changed", "after-resize-pane")

CHANNEL = "ccmux"
# Two signals with nobody waiting cancel out, so a flag goes with each.
WAKE = (("set-environment", "-gh", DIRTY, "1"), ("wait-for", "-S", CHANNEL))

HOOK_INDEX = 7700  # far above what `set-hook -a` hands out
WAKING_HOOKS = (
    "window-layout-changed",
    "window-linked",
    "window-unlinked",
    "window-pane-changed",
    "session-window-changed",
    "after-select-window",  # in case a tmux session's own session-window-changed hides ours
    "session-renamed",
    "after-rename-window",
    "client-session-changed",
    "client-detached",
    "pane-focus-in",
    "pane-focus-out",
    "after-set-hook",  # a plain `set-hook -g` in the user's config erases ours
)
HOOKS = ("pane-title-changed", "window-renamed", "pane-exited", *WAKING_HOOKS)


def variable_of(start: str, pane_or_window: str) -> str:
    return start + pane_or_window[1:]
