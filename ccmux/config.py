"""Every @ccmux-* option, with its default. docs/options.md describes them."""

import re
from collections.abc import Mapping
from typing import Annotated, Any

from msgspec import Struct

PREFIX = "@ccmux-"
_WINDOW = "window-"  # followed by a model id
TEMPLATE_FIELDS = ("glyph", "program", "index", "label", "name", "agents", "tools", "note")
_EVENTS = ("waiting", "failed", "finished")
_NAMED_COLOURS = "black|red|green|yellow|blue|magenta|cyan|white"
_COLOUR = rf"default|terminal|(bright)?({_NAMED_COLOURS})|#[0-9a-f]{{6}}|colou?r(25[0-5]|2[0-4]\d|1?\d?\d)"
_MODIFIERS = r"([CMS]-|\^)*"
_KEY_NAMES = "Up|Down|Left|Right|BSpace|BTab|DC|End|Enter|Escape|Home|IC|Space|Tab|Insert|Delete"
_KEY = rf"{_MODIFIERS}(\S|F1[0-2]|F[1-9]|{_KEY_NAMES}|[NP]Page|Page(Up|Down)|Pg(Up|Dn))"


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


def _width(text: str) -> int:
    if not 16 <= _count(text) <= 200:
        raise ValueError("a number of columns from 16 to 200")
    return int(text)


def _percent(text: str) -> int:
    if not re.fullmatch(r"(100|[0-9]{1,2})%?", text):
        raise ValueError("a number from 0 to 100")
    return int(text.rstrip("%"))


def token_count(text: str | None) -> int | None:
    """Of 200000, 200k or 0.2m. None for anything else, and for 0."""
    match = re.fullmatch(r"([0-9]{1,12}(?:\.[0-9]{1,3})?)([km]?)", (text or "").strip().lower())
    return round(float(match[1]) * {"": 1, "k": 1000, "m": 10**6}[match[2]]) or None if match else None


def _tokens(text: str) -> int:
    if (tokens := token_count(re.sub("[_,]", "", text))) is None:
        raise ValueError("a number of tokens, such as 200000, 200k or 1m")
    return tokens


def _key(text: str) -> str | None:
    if text.lower() in ("none", "off"):
        return None
    if not re.fullmatch(_KEY, text, re.I):
        raise ValueError("a tmux key, such as A or C-g, or none")
    return text


def _colour(text: str) -> str:
    if not re.fullmatch(_COLOUR, text, re.I):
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
    if not set(words) <= set(_EVENTS):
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


def _command(text: str) -> str | None:
    return None if text in ("none", "off") else text


Switch = Annotated[bool, _switch]
Key = Annotated[str | None, _key]
Glyph = Annotated[str | None, _glyph]
Colour = Annotated[str, _colour]


class Settings(Struct, frozen=True, kw_only=True):
    """An option's annotation holds its parser, which raises ValueError with what it expects."""

    # Surfaces
    title: Switch = True
    border: Switch = True
    badge: Switch = True
    status: Switch = True
    sessions: Switch = True
    limits: Switch = True
    mouse: Switch = True
    tabs: Switch = True
    chooser: Switch = True
    sidebar: Switch = False
    sidebar_width: Annotated[int, _width] = 36
    # Keys
    key_next: Key = "A"
    key_back: Key = None
    key_top: Key = "a"
    key_sidebar: Key = "e"
    # Notifications
    notify_on: Annotated[tuple[str, ...], _events] = _EVENTS
    notify_message: Annotated[bool | None, _auto_switch] = None  # None is "auto"
    notify_bell: Switch = False
    notify_desktop: Switch = False
    notify_command: Annotated[str | None, _command] = None
    # Looks. A glyph of None is the theme's.
    theme: Annotated[str, _theme] = "unicode"
    title_template: Annotated[str, _template] = "{glyph} {program} [{index}]{agents}{tools}{note}"
    glyph_working: Glyph = None
    glyph_waiting: Glyph = None
    glyph_finished: Glyph = None
    glyph_failed: Glyph = None
    glyph_idle: Glyph = None
    glyph_agents: Glyph = None
    glyph_tools: Glyph = None
    # Mid-tones, which read on dark and on light
    color_working: Colour = "colour33"
    color_waiting: Colour = "colour208"
    color_finished: Colour = "colour35"
    color_failed: Colour = "colour197"
    color_idle: Colour = "colour244"
    color_warning: Colour = "colour172"
    color_critical: Colour = "colour197"
    # Sessions
    restore: Annotated[str, _restore] = "tell"
    max_sessions: Annotated[int, _count] = 5
    idle_timeout: Annotated[int, _count] = 180
    context_warning: Annotated[int, _percent] = 50
    context_critical: Annotated[int, _percent] = 75
    config_dirs: Annotated[tuple[str, ...], _directories] = ()
    hosts: Annotated[tuple[str, ...], _hosts] = ()
    worktree_dir: Annotated[str | None, str] = None
    windows: Mapping[str, int] = {}  # by model: the size of its context window


_PARSERS = {
    name.replace("_", "-"): annotation.__metadata__[0]
    for name, annotation in Settings.__annotations__.items()
    if name != "windows"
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
