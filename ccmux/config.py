"""Every @ccmux-* option, with its default. docs/options.md describes them."""

import re
from collections.abc import Callable, Mapping
from typing import Any

from msgspec import Struct

PREFIX = "@ccmux-"
_WINDOW = "window-"  # followed by a model id
TEMPLATE_FIELDS = ("glyph", "program", "index", "label", "name", "agents", "tools", "note")
_NAMED_COLOURS = "black|red|green|yellow|blue|magenta|cyan|white"
_COLOUR = re.compile(
    rf"default|terminal|(bright)?({_NAMED_COLOURS})|#[0-9a-f]{{6}}|colou?r(25[0-5]|2[0-4]\d|1?\d?\d)", re.I
)
_MODIFIERS = r"([CMS]-|\^)*"
_KEY_NAMES = "Up|Down|Left|Right|BSpace|BTab|DC|End|Enter|Escape|Home|IC|Space|Tab|Insert|Delete"
_KEY = re.compile(rf"{_MODIFIERS}(\S|F1[0-2]|F[1-9]|{_KEY_NAMES}|[NP]Page|Page(Up|Down)|Pg(Up|Dn))", re.I)


class Settings(Struct, frozen=True, kw_only=True):
    # Surfaces
    title: bool = True
    border: bool = True
    badge: bool = True
    status: bool = True
    sessions: bool = True
    mouse: bool = True
    tabs: bool = True
    chooser: bool = True
    # Keys
    key_next: str | None = "A"
    key_back: str | None = None
    key_top: str | None = "a"
    # Notifications
    notify_on: tuple[str, ...] = ("waiting", "failed", "finished")
    notify_message: bool | None = None  # None is "auto"
    notify_bell: bool = False
    notify_desktop: bool = False
    notify_command: str | None = None
    # Looks. A glyph of None is the theme's.
    theme: str = "unicode"
    title_template: str = "{glyph} {program} [{index}]{agents}{tools}{note}"
    glyph_working: str | None = None
    glyph_waiting: str | None = None
    glyph_finished: str | None = None
    glyph_failed: str | None = None
    glyph_idle: str | None = None
    glyph_agents: str | None = None
    glyph_tools: str | None = None
    # Mid-tones, which read on dark and on light
    color_working: str = "colour33"
    color_waiting: str = "colour208"
    color_finished: str = "colour35"
    color_failed: str = "colour197"
    color_idle: str = "colour244"
    color_warning: str = "colour172"
    color_critical: str = "colour197"
    # Sessions
    restore: str = "tell"
    max_sessions: int = 5
    idle_timeout: int = 180
    context_warning: int = 50
    context_critical: int = 75
    config_dirs: tuple[str, ...] = ()
    hosts: tuple[str, ...] = ()
    windows: Mapping[str, int] = {}


def _switch(text: str) -> bool:
    if text.lower() in ("on", "yes", "true", "1"):
        return True
    if text.lower() in ("off", "no", "false", "0", "none"):
        return False
    raise ValueError("on or off")


def _auto_switch(text: str) -> bool | None:
    try:
        return None if text == "auto" else _switch(text)
    except ValueError:
        raise ValueError("auto, on or off") from None


def _restore(text: str) -> str:
    try:
        return text if text == "tell" else "on" if _switch(text) else "off"
    except ValueError:
        raise ValueError("tell, on or off") from None


def _count(text: str) -> int:
    if not re.fullmatch(r"[0-9]{1,9}", text):
        raise ValueError("a whole number")
    return int(text)


def _percent(text: str) -> int:
    if not re.fullmatch(r"(100|[0-9]{1,2})%?", text):
        raise ValueError("a number from 0 to 100")
    return int(text.rstrip("%"))


def _tokens(text: str) -> int:
    match = re.fullmatch(r"([0-9]{1,12}(?:\.[0-9]{1,3})?)([km]?)", re.sub("[_,]", "", text.lower()))
    tokens = round(float(match[1]) * {"": 1, "k": 1000, "m": 10**6}[match[2]]) if match else 0
    if tokens < 1:
        raise ValueError("a number of tokens, such as 200000, 200k or 1m")
    return tokens


def _key(text: str) -> str | None:
    if text.lower() in ("none", "off"):
        return None
    if not _KEY.fullmatch(text):
        raise ValueError("a tmux key, such as A or C-g, or none")
    return text


def _colour(text: str) -> str:
    if not _COLOUR.fullmatch(text):
        raise ValueError("a tmux colour, such as red, colour33 or #89b4fa")
    return text.lower()


def _glyph(text: str) -> str:
    if len(text) > 12 or not all(c.isprintable() or "\ue000" <= c <= "\uf8ff" or c > "\uffff" for c in text):
        raise ValueError("at most 12 printable characters")
    return text


def _theme(text: str) -> str:
    if text not in ("unicode", "ascii"):
        raise ValueError("unicode or ascii")
    return text


def _template(text: str) -> str:
    if re.search(r"[{}]", re.sub(r"\{(" + "|".join(TEMPLATE_FIELDS) + r")\}", "", text)):
        raise ValueError("text with any of " + " ".join(f"{{{name}}}" for name in TEMPLATE_FIELDS))
    return text


def _events(text: str) -> tuple[str, ...]:
    words = () if text in ("none", "off") else tuple(text.replace(",", " ").split())
    if not set(words) <= set(Settings().notify_on):
        raise ValueError("any of waiting, failed and finished, or none")
    return words


def _directories(text: str) -> tuple[str, ...]:
    directories = tuple(filter(None, text.split(":")))
    if not all(directory.startswith(("/", "~")) for directory in directories):
        raise ValueError("absolute paths, separated by colons")
    return directories


def _hosts(text: str) -> tuple[str, ...]:
    hosts = tuple(dict.fromkeys(text.split()))
    if not all(re.fullmatch(r"\w[\w.@:/-]*", host) for host in hosts):
        raise ValueError("ssh hosts such as devbox or me@devbox, separated by spaces")
    return hosts


_PARSERS: dict[str, Callable[[str], Any]] = {
    **dict.fromkeys(("title", "border", "badge", "status", "sessions", "mouse", "tabs", "chooser"), _switch),
    **dict.fromkeys(("notify-bell", "notify-desktop"), _switch),
    **dict.fromkeys(("key-next", "key-back", "key-top"), _key),
    **dict.fromkeys(("max-sessions", "idle-timeout"), _count),
    **dict.fromkeys(("context-warning", "context-critical"), _percent),
    **{name.replace("_", "-"): _glyph for name in Settings.__struct_fields__ if name.startswith("glyph_")},
    **{name.replace("_", "-"): _colour for name in Settings.__struct_fields__ if name.startswith("color_")},
    "notify-on": _events,
    "notify-message": _auto_switch,
    "notify-command": lambda text: None if text in ("none", "off") else text,
    "restore": _restore,
    "hosts": _hosts,
    "theme": _theme,
    "title-template": _template,
    "config-dirs": _directories,
}
OPTIONS = tuple(PREFIX + name for name in _PARSERS)
_LAUNCHER_OPTIONS = ("python",)  # read by tmux/ccmux, before any Python runs


def parse(options: Mapping[str, str]) -> tuple[Settings, list[str]]:
    """The settings, and a line for each option that could not be used."""
    values: dict[str, Any] = {"windows": {}}
    problems = []
    for option, text in options.items():
        name, text = option.removeprefix(PREFIX), text.strip()
        try:
            if not text or name in _LAUNCHER_OPTIONS:
                continue
            if name.startswith(_WINDOW):
                values["windows"][name.removeprefix(_WINDOW)] = _tokens(text)
            elif name in _PARSERS:
                values[name.replace("-", "_")] = _PARSERS[name](text)
            else:
                problems.append(_unknown(option))
        except ValueError as wanted:
            problems.append(f"{option} is {text[:60]!r}, but should be {wanted}; the default is used")
    return Settings(**values), problems


def _unknown(option: str) -> str:
    from difflib import get_close_matches

    close = get_close_matches(option, OPTIONS, n=1, cutoff=0.8)
    return f"{option} is not an option of ccmux" + (f"; did you mean {close[0]}?" if close else "")
