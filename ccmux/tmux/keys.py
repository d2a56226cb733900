"""ccmux's key bindings. It takes no key that is bound, and knows its own by the CCMUX_ in them."""

import re
from typing import NamedTuple

from ccmux.config import Settings
from ccmux.tmux.server import Command, Server, attempt, script, set_variable

BACK = "@ccmux_back"
VISITED = "@ccmux_visited"
RANGE = "ccmux"  # followed by a pane's number, it marks a session in the status line
POPUP = "CCMUX_POPUP"  # set for the dashboard in a popup; in tmux, it names the client that opened it
_COMMAND = "CCMUX_COMMAND"
_CLICK = "MouseDown1Status"
_USUAL_CLICKS = ("select-window -t =", "switch-client -t =")  # the second since 3.6
_IS_OUR_CLICK = f"#{{m:{RANGE}*,#{{mouse_status_range}}}}"
_BINDING = re.compile(r"bind-key\s+(?:-r\s+)?-T (prefix|root)\s+(\S+)\s+(.*)")
_ALIASES = {
    "pageup": "ppage",
    "pgup": "ppage",
    "pagedown": "npage",
    "pgdn": "npage",
    "insert": "ic",
    "delete": "dc",
}


class Plan(NamedTuple):
    commands: list[Command]
    taken: list[str]  # wanted keys that the user has bound, or chosen twice
    clicks: bool  # whether a click on a session will jump to it


def actions(ccmux: str) -> dict[str, list[Command]]:
    """`ccmux` is the shell command that runs ccmux for this server."""
    return {
        "next": [("run-shell", "-b", f"#{{{_COMMAND}}} next --client #{{q:client_name}}")],
        "back": [("run-shell", "-b", f"#{{{_COMMAND}}} back --client #{{q:client_name}}")],
        "top": [
            ("set-environment", "-ghF", POPUP, "#{client_name}"),  # a popup's command is not expanded
            ("display-popup", "-E", "-w", "94%", "-h", "90%", f"env {POPUP}=1 {ccmux} top"),
        ],
    }


def plan(server: Server, settings: Settings, ccmux: str) -> Plan:
    prefix, click = _bindings(server)
    commands = [*_unbind(prefix), set_variable(_COMMAND, ccmux)]
    users = {_canonical(key) for key, action in prefix.items() if not _is_ours(action)}
    taken = []
    for key, note, name in (
        (settings.key_next, "Jump to the session that needs you", "next"),
        (settings.key_back, "Return from a ccmux jump", "back"),
        (settings.key_top, "Open the ccmux dashboard", "top"),
    ):
        action = actions(ccmux)[name]
        if key and _canonical(key) in users:
            taken.append(key)
        elif key:
            users.add(_canonical(key))
            commands.append(attempt(("bind-key", "-N", note, "-T", "prefix", "--", key, script(*action))))
    usual = _usual_click(click)
    clicks = usual is not None and settings.mouse and settings.sessions and server.version >= (3, 4)
    if usual and (clicks or click != usual):
        commands.append(("bind-key", "-T", "root", _CLICK, _click_action(usual) if clicks else usual))
    return Plan(commands, taken, clicks)


def remove(server: Server) -> list[Command]:
    prefix, click = _bindings(server)
    commands = [*_unbind(prefix), ("set-option", "-gu", BACK), ("set-option", "-gu", VISITED)]
    if (usual := _usual_click(click)) and click != usual:
        commands.append(("bind-key", "-T", "root", _CLICK, usual))
    return commands


def _bindings(server: Server) -> tuple[dict[str, str], str]:
    """The prefix table, and what a click on the status line does."""
    found = [match for line in server.run(("list-keys",), check=False) if (match := _BINDING.fullmatch(line))]
    prefix = {_unescaped(match[2]): match[3] for match in found if match[1] == "prefix"}
    return prefix, next((match[3] for match in found if match.group(1, 2) == ("root", _CLICK)), "")


def _unescaped(key: str) -> str:
    return re.sub(r"\\(.)", r"\1", key[1:-1] if len(key) > 2 and key[0] in "\"'" else key)


def _canonical(key: str) -> tuple[frozenset[str], str]:
    match = re.fullmatch(r"((?:[CMS]-|\^)*)(.+)", key, re.I)
    assert match
    modifiers, name = frozenset(match[1].upper().replace("^", "C")) - {"-"}, match[2]
    name = name.lower() if len(name) > 1 or "C" in modifiers else name
    return modifiers, _ALIASES.get(name, name)


def _is_ours(action: str) -> bool:
    return _COMMAND in action or POPUP in action


def _unbind(prefix: dict[str, str]) -> list[Command]:
    return [("unbind-key", "-T", "prefix", "--", key) for key, action in prefix.items() if _is_ours(action)]


def _usual_click(action: str) -> str | None:
    """tmux's default action, if that is what is bound, bare or inside ccmux's wrapping."""
    if _IS_OUR_CLICK in action:
        return next((usual for usual in _USUAL_CLICKS if usual in action), None)
    return action if action in _USUAL_CLICKS else None


def _click_action(usual: str) -> str:
    jump = script(
        ("set-option", "-gF", BACK, "#{pane_id}"),
        ("run-shell", "-C", f"switch-client -t '%#{{s/{RANGE}//:mouse_status_range}}'"),
    )
    return script(("if-shell", "-F", _IS_OUR_CLICK, jump, usual))
