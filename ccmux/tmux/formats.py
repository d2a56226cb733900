"""ccmux's part in the status line and the pane border.

Each edit is a marker that names itself, so it can be taken out again from whatever the user has
made of the option since. `#{ccmux_status}` and `#{ccmux_sessions}` need no edit: tmux finds them
among its variables.
"""

import re

from ccmux.config import Settings
from ccmux.tmux.server import Command, Server

STATUS = "ccmux_status"
SESSIONS = "ccmux_sessions"
FITTED = "CCMUX_FITTED"  # the counts, and as many sessions as leave room for the window list
USUAL_RIGHT_CELLS = 41

_USUAL_BORDER = '#{?pane_active,#[reverse],}#{pane_index}#[default] "#{pane_title}"'
_USUAL_TAB = "#I:#W#{?window_flags,#{window_flags}, }"
_USUAL_RIGHT = (
    '#{?window_bigger,[#{window_offset_x}#,#{window_offset_y}] ,}"#{=21:pane_title}" %H:%M %d-%b-%y'
)
_AUTOSAVE = re.compile(r"#\([^)]*continuum[^)]*\) ?")  # tmux-continuum's, which draws nothing
_USUAL_LENGTH, _OUR_LENGTH = "40", "241"

_ADDED_STATUS = "#{E:@ccmux_added_status}"
_ADDED_BADGE = "#{E:@ccmux_added_badge}"
_FILLED_BADGE = "#{E:@ccmux_filled_badge}"
_ADDED_BORDER = "#{E:@ccmux_added_border}"
_BEFORE = {_ADDED_STATUS: "", _ADDED_BADGE: "", _FILLED_BADGE: "#{ccmux_badge}", _ADDED_BORDER: _USUAL_BORDER}


# No colour reads on tmux's green bar, so there, what ccmux adds has a dark ground of its own.
_GROUND = "#[bg=colour235]#[fg=colour252]"
_DEFINITIONS = {
    "@ccmux_status": f"#{{{STATUS}}}",
    "@ccmux_sessions": f"#{{{SESSIONS}}}",
    "@ccmux_added_status": f"#{{?{FITTED},{_GROUND} #{{{FITTED}}} #[default] ,}}",
    "@ccmux_added_badge": f"{_GROUND}#{{E:@ccmux_badge}}#[default]",
    "@ccmux_filled_badge": "#{E:@ccmux_badge}",
    # tmux drops a last space that has no style.
    "@ccmux_added_border": (
        "#{?#{E:@ccmux_label},#{?pane_active,#[reverse],}#{pane_index}#[default] #{E:@ccmux_label}#[bold] ,"
        f"{_USUAL_BORDER}}}"
    ),
}
_LENGTHENED = "@ccmux_lengthened"
_TABS = ("window-status-format", "window-status-current-format")
EDITED = ("status-right", "status-right-length", "pane-border-format", *_TABS)


def install(server: Server, settings: Settings) -> list[Command]:
    now = server.options((*EDITED, _LENGTHENED, "status-left", "status-style", *_DEFINITIONS))
    ground = _GROUND if "bg=green" in now["status-style"] else ""
    wanted = _without_ours(now) | {name: text.replace(_GROUND, ground) for name, text in _DEFINITIONS.items()}
    right = wanted["status-right"]
    is_placed = STATUS in now["status-left"] or SESSIONS in now["status-left"]
    if (settings.status or settings.sessions) and _AUTOSAVE.sub("", right) == _USUAL_RIGHT and not is_placed:
        wanted["status-right"] = _ADDED_STATUS + right
        if wanted["status-right-length"] == _USUAL_LENGTH:
            wanted |= {"status-right-length": _OUR_LENGTH, _LENGTHENED: "1"}
    for name in _TABS:
        addition = _ADDED_BADGE if settings.badge and wanted[name] == _USUAL_TAB else ""
        wanted[name] = wanted[name].replace("#{ccmux_badge}", _FILLED_BADGE) + addition
    if settings.border and wanted["pane-border-format"] == _USUAL_BORDER:
        wanted["pane-border-format"] = _ADDED_BORDER
    return _changes(now, wanted)


def remove(server: Server) -> list[Command]:
    now = server.options((*EDITED, _LENGTHENED, *_DEFINITIONS))
    return _changes(now, _without_ours(now) | dict.fromkeys(_DEFINITIONS, ""))


def _without_ours(now: dict[str, str]) -> dict[str, str]:
    values = {name: now[name] for name in EDITED} | {_LENGTHENED: ""}
    for name in EDITED:
        for marker, before in _BEFORE.items():
            values[name] = values[name].replace(marker, before)
    if now[_LENGTHENED] and now["status-right-length"] == _OUR_LENGTH:
        values["status-right-length"] = _USUAL_LENGTH
    return values


def _changes(now: dict[str, str], wanted: dict[str, str]) -> list[Command]:
    return [
        ("set-option", "-g", name, value) if value or name in EDITED else ("set-option", "-gu", name)
        for name, value in wanted.items()
        if value != now[name]
    ]
