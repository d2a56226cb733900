"""ccmux's part in the status line, the pane border and the windows' names.

Each edit is a marker that names itself, so it can be taken out again from whatever the user has
made of the option since. `#{ccmux_status}` and `#{ccmux_sessions}` need no edit: tmux finds them
among its variables.
"""

import re
from collections.abc import Mapping

from ccmux.config import Settings
from ccmux.tmux.commands import Command, set_variable, set_variable_to_format, when
from ccmux.tmux.server import Server

STATUS = "ccmux_status"
SESSIONS = "ccmux_sessions"
ADDED = "CCMUX_FITTED"  # the counts and the sessions, for the default status line
CROWDED = "CCMUX_CROWDED"  # set while the default status line has no room for everything

_TITLE = '"#{pane_title}"'  # where a default border has it, the label goes
_OLDEST_BORDER = f"#{{?pane_active,#[reverse],}}#{{pane_index}}#[default] {_TITLE}"  # later ones add to it
_AUTOSAVE = re.compile(r"#\([^)]*continuum[^)]*\) ?")  # tmux-continuum's, which draws nothing
_OUR_LENGTH = "241"

_ADDED_STATUS = "#{E:@ccmux_added_status}"
_ADDED_BADGE = "#{E:@ccmux_added_badge}"
_FILLED_BADGE = "#{E:@ccmux_filled_badge}"
_ADDED_LABEL = "#{E:@ccmux_added_label}"
_YIELDS = f"#{{?{CROWDED},,"  # around the default title and clock, which give way to the tabs
_YIELDS_END = "#{@ccmux_nothing}}"
_ADDED_NAME = "#{E:@ccmux_added_name}"
_BEFORE = {
    _ADDED_STATUS: "",
    _YIELDS: "",
    _YIELDS_END: "",
    _ADDED_BADGE: "",
    _FILLED_BADGE: "#{ccmux_badge}",
    _ADDED_LABEL: _TITLE,
    "#{E:@ccmux_added_border}": _OLDEST_BORDER,  # as 0.1.0 marked it
}

_USUAL_NAME = "@ccmux_usual_name"  # the user's automatic-rename-format
_LENGTHENED = "@ccmux_lengthened"
# No colour reads on tmux's green bar, so there, what ccmux adds has a dark ground of its own.
_GROUND = "#{?#{m:*bg=*green*,#{s/,fg=.*//:status-style}},#[bg=colour235]#[fg=colour252],}"
# A suspended agent's window takes its shell's name, so that `window-renamed` tells of it.
_IS_SUSPENDED = "#{&&:#{@ccmux_ref},#{!=:#{pane_current_command},#{@ccmux_cmd}}}"
_DEFINITIONS = {
    "@ccmux_status": f"#{{{STATUS}}}",
    "@ccmux_sessions": f"#{{{SESSIONS}}}",
    "@ccmux_added_status": f"#{{?{ADDED},{_GROUND} #{{{ADDED}}} #[default] ,}}",
    "@ccmux_added_badge": f"#{{?@ccmux_badge,{_GROUND}#{{E:@ccmux_badge}}#[default],}}",
    "@ccmux_filled_badge": "#{E:@ccmux_badge}",
    # tmux drops a last space that has no style.
    "@ccmux_added_label": f"#{{?#{{E:@ccmux_label}},#{{E:@ccmux_label}}#[bold] ,{_TITLE}}}",
    "@ccmux_added_name": (
        f"#{{?#{{&&:#{{E:@ccmux_tab}},#{{?{_IS_SUSPENDED},0,1}}}},#{{E:@ccmux_tab}},#{{E:{_USUAL_NAME}}}}}"
    ),
    "@ccmux_added_border": "",
}
_TABS = ("window-status-format", "window-status-current-format")
EDITED = ("status-right", "status-right-length", "pane-border-format", "automatic-rename-format", *_TABS)
_OURS = (_LENGTHENED, _USUAL_NAME, *_DEFINITIONS)
# Any change of this option has tmux name all windows anew. With no value it is toggled.
RENAME_WINDOWS: tuple[Command, ...] = (("set-option", "-g", "automatic-rename"),) * 2


def install(server: Server, settings: Settings, defaults: Mapping[str, str]) -> list[Command]:
    """A theme may load at this very moment, so an option is edited only if it is still as it was read."""
    server.run(*(set_variable_to_format(_as_read(name), f"#{{{name}}}") for name in EDITED))
    now = server.options((*EDITED, *_OURS, "status-left"))
    wanted = _without_ours(now) | _DEFINITIONS
    is_default = {name: without_autosave(wanted[name]) == defaults[name] for name in EDITED}
    is_placed = STATUS in now["status-left"] or SESSIONS in now["status-left"]
    if (settings.status or settings.sessions) and is_default["status-right"] and not is_placed:
        usual = defaults["status-right"]
        wanted["status-right"] = _ADDED_STATUS + wanted["status-right"].replace(
            usual, _YIELDS + usual + _YIELDS_END
        )
        if is_default["status-right-length"]:
            wanted |= {"status-right-length": _OUR_LENGTH, _LENGTHENED: defaults["status-right-length"]}
    for name in _TABS:
        addition = _ADDED_BADGE if settings.badge and is_default[name] else ""
        wanted[name] = wanted[name].replace("#{ccmux_badge}", _FILLED_BADGE) + addition
    border = wanted["pane-border-format"]
    if settings.border and (is_default["pane-border-format"] or border.startswith(_OLDEST_BORDER)):
        wanted["pane-border-format"] = border.replace(_TITLE, _ADDED_LABEL, 1)
    if settings.tabs:
        wanted |= {_USUAL_NAME: wanted["automatic-rename-format"], "automatic-rename-format": _ADDED_NAME}
    commands = [
        when(f"#{{==:#{{{name}}},#{{{_as_read(name)}}}}}", change) if name in EDITED else change
        for name, change in _changes(now, wanted).items()
    ]
    return [*commands, *(set_variable(_as_read(name), None) for name in EDITED)]


def remove(server: Server) -> list[Command]:
    now = server.options((*EDITED, *_OURS))
    return list(_changes(now, _without_ours(now)).values())


def without_yielding(text: str) -> str:
    return text.replace(_YIELDS, "").replace(_YIELDS_END, "")


def without_autosave(text: str) -> str:
    return _AUTOSAVE.sub("", text)


def _as_read(option: str) -> str:
    return f"CCMUX_READ{EDITED.index(option)}"


def _without_ours(now: Mapping[str, str]) -> dict[str, str]:
    values = {name: now[name] for name in EDITED} | dict.fromkeys(_OURS, "")
    for name in EDITED:
        for marker, before in (_BEFORE | {_ADDED_NAME: now[_USUAL_NAME]}).items():
            values[name] = values[name].replace(marker, before)
    if now[_LENGTHENED] and now["status-right-length"] == _OUR_LENGTH:
        values["status-right-length"] = (
            "40" if now[_LENGTHENED] == "1" else now[_LENGTHENED]
        )  # 0.1.0 kept a 1
    return values


def _changes(now: Mapping[str, str], wanted: Mapping[str, str]) -> dict[str, Command]:
    return {
        name: ("set-option", "-g", name, value) if value or name in EDITED else ("set-option", "-gu", name)
        for name, value in wanted.items()
        if value != now[name]
    }
