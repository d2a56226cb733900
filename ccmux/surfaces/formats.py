"""ccmux's part in the status line, the pane border and the windows' names.

Each edit is a marker that names itself, so it can be taken out again from whatever the user has
made of the option since. The counts and the sessions that a user has placed need no edit: tmux
finds them among its variables.
"""

import re
from collections.abc import Mapping

from ccmux.config import Settings
from ccmux.tmux import names
from ccmux.tmux.commands import Command, set_variable, set_variable_to_format, when
from ccmux.tmux.names import FITTED, LIMITS, SESSIONS, STATUS, USUAL_LENGTH, USUAL_NAME
from ccmux.tmux.server import Server

_TITLE = '"#{pane_title}"'  # where a default border has it, the label goes
_OLDEST_BORDER = f"#{{?pane_active,#[reverse],}}#{{pane_index}}#[default] {_TITLE}"  # later ones add to it
_AUTOSAVE = re.compile(r"#\([^)]*continuum[^)]*\) ?")  # tmux-continuum's, which draws nothing
_OUR_LENGTH = "241"

_ADDED_STATUS = f"#{{E:{names.ADDED_STATUS}}}"
_ADDED_BADGE = f"#{{E:{names.ADDED_BADGE}}}"
_FILLED_BADGE = f"#{{E:{names.FILLED_BADGE}}}"
_ADDED_LABEL = f"#{{E:{names.ADDED_LABEL}}}"
_ADDED_NAME = f"#{{E:{names.ADDED_NAME}}}"
_CUT_TITLE = '"#{=21:pane_title}" '  # in the default status line. The border has it whole
_NO_TITLE = f"#{{{names.NO_TITLE}}}"
_YIELDS = f"#{{?{names.CROWDED},,"  # around the default clock, which gives way to the tabs
_YIELDS_END = f"#{{{names.NOTHING}}}}}"
_BEFORE = {
    _ADDED_STATUS: "",
    _NO_TITLE: _CUT_TITLE,
    _YIELDS: "",
    _YIELDS_END: "",
    _ADDED_BADGE: "",
    _FILLED_BADGE: names.BADGE_PLACEHOLDER,
    _ADDED_LABEL: _TITLE,
}

# No colour reads on tmux's green bar, so there, what ccmux adds has a dark ground of its own.
_GROUND = "#{?#{m:*bg=*green*,#{s/,fg=.*//:status-style}},#[bg=colour235]#[fg=colour252],}"
# A suspended agent's window takes its shell's name, so that `window-renamed` tells of it.
_IS_SUSPENDED = f"#{{&&:#{{{names.TITLE}}},#{{!=:#{{pane_current_command}},#{{{names.PANE_COMMAND}}}}}}}"
_BADGE, _LABEL, _TAB = (f"#{{E:{option}}}" for option in (names.BADGE, names.LABEL, names.TAB))
_DEFINITIONS = {
    f"@{STATUS}": f"#{{{STATUS}}}",
    f"@{SESSIONS}": f"#{{{SESSIONS}}}",
    f"@{LIMITS}": f"#{{{LIMITS}}}",
    names.ADDED_STATUS: f"#{{?{FITTED},{_GROUND} #{{{FITTED}}} #[default] ,}}",
    names.ADDED_BADGE: f"#{{?{names.BADGE},{_GROUND}{_BADGE}#[default],}}",
    names.FILLED_BADGE: _BADGE,
    names.ADDED_LABEL: f"#{{?{_LABEL},{_LABEL}#[bold] ,{_TITLE}}}",  # tmux drops a last space with no style
    names.ADDED_NAME: f"#{{?#{{&&:{_TAB},#{{?{_IS_SUSPENDED},0,1}}}},{_TAB},#{{E:{USUAL_NAME}}}}}",
}
_TABS = ("window-status-format", "window-status-current-format")
EDITED = ("status-right", "status-right-length", "pane-border-format", "automatic-rename-format", *_TABS)
_OURS = (USUAL_LENGTH, USUAL_NAME, *_DEFINITIONS)
# Any change of this option has tmux name all windows anew. With no value it is toggled.
RENAME_WINDOWS: tuple[Command, ...] = (("set-option", "-g", "automatic-rename"),) * 2


def install(server: Server, settings: Settings, defaults: Mapping[str, str]) -> list[Command]:
    """A theme may load at this very moment, so an option is edited only if it is still as it was read."""
    server.run(*(set_variable_to_format(_as_read(name), f"#{{{name}}}") for name in EDITED))
    now = server.options((*EDITED, *_OURS, "status-left"))
    wanted = _without_ours(now) | _DEFINITIONS
    is_default = {name: without_autosave(wanted[name]) == defaults[name] for name in EDITED}
    is_placed = STATUS in now["status-left"] or SESSIONS in now["status-left"]
    if (
        (settings.status or settings.sessions or settings.limits)
        and is_default["status-right"]
        and not is_placed
    ):
        usual = defaults["status-right"]
        kept = usual.replace(_CUT_TITLE, _NO_TITLE) if settings.border else usual
        yielding = wanted["status-right"].replace(usual, _YIELDS + kept + _YIELDS_END)
        wanted["status-right"] = _ADDED_STATUS + yielding
        if is_default["status-right-length"]:
            wanted |= {"status-right-length": _OUR_LENGTH, USUAL_LENGTH: defaults["status-right-length"]}
    for name in _TABS:
        addition = _ADDED_BADGE if settings.badge and is_default[name] else ""
        wanted[name] = wanted[name].replace(names.BADGE_PLACEHOLDER, _FILLED_BADGE) + addition
    border = wanted["pane-border-format"]
    if settings.border and (is_default["pane-border-format"] or border.startswith(_OLDEST_BORDER)):
        wanted["pane-border-format"] = border.replace(_TITLE, _ADDED_LABEL, 1)
    if settings.tabs:
        wanted |= {USUAL_NAME: wanted["automatic-rename-format"], "automatic-rename-format": _ADDED_NAME}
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
    return f"{names.AS_READ}{EDITED.index(option)}"


def _without_ours(now: Mapping[str, str]) -> dict[str, str]:
    values = {name: now[name] for name in EDITED} | dict.fromkeys(_OURS, "")
    for name in EDITED:
        for marker, before in (_BEFORE | {_ADDED_NAME: now[USUAL_NAME]}).items():
            values[name] = values[name].replace(marker, before)
    if now[USUAL_LENGTH] and now["status-right-length"] == _OUR_LENGTH:
        values["status-right-length"] = now[USUAL_LENGTH]
    return values


def _changes(now: Mapping[str, str], wanted: Mapping[str, str]) -> dict[str, Command]:
    return {
        name: ("set-option", "-g", name, value) if value or name in EDITED else ("set-option", "-gu", name)
        for name, value in wanted.items()
        if value != now[name]
    }
