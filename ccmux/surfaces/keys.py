"""ccmux's key bindings. It takes no key that is bound, and knows its own by the variables that they name."""

import re
from typing import NamedTuple

from ccmux.config import Settings
from ccmux.tmux import queue
from ccmux.tmux.commands import Block, Command, set_variable, set_variable_to_format, when
from ccmux.tmux.jump import jump_by_key
from ccmux.tmux.names import BADGE, CHOOSER, COMMAND, LABEL, POPUP, SIDEBAR, STOP, WAKE
from ccmux.tmux.server import Server

RANGE = "ccmux"  # followed by a pane's number, it marks a session in the status line
_IS_SMALL = "#{||:#{e|<:#{client_width},110},#{e|<:#{client_height},36}}"  # then a margin costs too much
_CLICK = "MouseDown1Status"
_USUAL_CLICKS = ("select-window -t =", "switch-client -t =")  # the second since 3.6
_IS_OUR_CLICK = f"#{{m:{RANGE}*,#{{mouse_status_range}}}}"
_CHOOSER_FLAG = f' -F "#{{E:{CHOOSER}}}"'
_CHOOSER_KEYS = {"w": "Choose a window from a list", "s": "Choose a session from a list"}  # with tmux's notes
_USUAL_CHOOSER = re.compile(r"choose-tree -(Z[ws]|[ws]Z)")
_OWN_TITLE = '#{?#{&&:#{pane_title},#{!=:#{pane_title},#{host_short}}},: "#{pane_title}",}'
_LABEL, _BADGE = f"#{{E:{LABEL}}}", f"#{{E:{BADGE}}}"
_PANE_ROW = f"#{{?{_LABEL},{_LABEL},#{{pane_current_command}}#{{pane_flags}}{_OWN_TITLE}}}"
_WINDOW_ROW = (
    f"#{{?{_BADGE},{_BADGE} ,}}#{{window_name}}#{{window_flags}}"
    f"#{{?#{{==:#{{window_panes}},1}},{_OWN_TITLE},}}"
)
_SESSION_ROW = (
    "#{session_windows} windows#{?session_grouped, (group #{session_group}: #{session_group_list}),}"
    f"#{{?session_attached, (attached),}} #{{W:{_BADGE}}}"
)
_ROW = f"#{{?pane_format,{_PANE_ROW},#{{?window_format,{_WINDOW_ROW},{_SESSION_ROW}}}}}"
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
    # With nobody in the queue, the command takes a look of its own, and says what it finds.
    look = ("run-shell", "-b", f"#{{{COMMAND}}} next --client #{{q:client_name}}")

    def popup(width: str, height: str) -> Command:
        return ("display-popup", "-E", "-w", width, "-h", height, f"env {POPUP}=1 {ccmux} top")

    return {
        "next": [
            *queue.choose(),
            when(f"#{{{STOP}}}", *jump_by_key(queue.CHOSEN_PANE), otherwise=[look]),
        ],
        "back": [("run-shell", "-b", f"#{{{COMMAND}}} back --client #{{q:client_name}}")],
        "sidebar": [set_variable_to_format(SIDEBAR, f"#{{?#{{==:#{{{SIDEBAR}}},on}},off,on}}"), *WAKE],
        "top": [
            set_variable_to_format(POPUP, "#{client_name}"),  # a popup's command is not expanded
            when(_IS_SMALL, popup("100%", "100%"), otherwise=[popup("94%", "90%")]),
        ],
    }


def plan(server: Server, settings: Settings, ccmux: str) -> Plan:
    prefix, click = _bindings(server)
    commands = [*_unbind(prefix), set_variable(COMMAND, ccmux)]
    users = {_canonical(key) for key, action in prefix.items() if not _is_ours(action)}
    taken = []
    for key, note, name in (
        (settings.key_next, "Jump to the session that needs you", "next"),
        (settings.key_back, "Return from a ccmux jump", "back"),
        (settings.key_top, "Open the ccmux dashboard", "top"),
        (settings.key_sidebar, "Show or hide the ccmux sidebar", "sidebar"),
    ):
        action = actions(ccmux)[name]
        if key and _canonical(key) in users:
            taken.append(key)
        elif key:
            users.add(_canonical(key))
            commands.append(("bind-key", "-N", note, "-T", "prefix", "--", key, Block(action)))
    usual = _usual_click(click)
    clicks = usual is not None and settings.mouse and settings.sessions and server.version >= (3, 4)
    if usual and (clicks or click != usual):
        on_click = [_click_action(usual)] if clicks else usual.split()
        commands.append(("bind-key", "-T", "root", _CLICK, *on_click))
    return Plan([*commands, *_choosers(prefix, with_badges=settings.chooser)], taken, clicks)


def remove(server: Server) -> list[Command]:
    prefix, click = _bindings(server)
    commands = [*_unbind(prefix), *_choosers(prefix, with_badges=False)]
    if (usual := _usual_click(click)) and click != usual:
        commands.append(("bind-key", "-T", "root", _CLICK, *usual.split()))
    return commands


def _choosers(prefix: dict[str, str], *, with_badges: bool) -> list[Command]:
    commands: list[Command] = [
        ("set-option", "-g", CHOOSER, _ROW) if with_badges else ("set-option", "-gu", CHOOSER)
    ]
    for key, note in _CHOOSER_KEYS.items():
        action = prefix.get(key, "")
        is_usual = _USUAL_CHOOSER.fullmatch(bare := action.replace(_CHOOSER_FLAG, ""))
        if is_usual and (bare != action) != with_badges:
            flag = ("-F", f"#{{E:{CHOOSER}}}") if with_badges else ()
            commands.append(("bind-key", "-N", note, "-T", "prefix", key, *bare.split(), *flag))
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
    return (
        COMMAND in action
        or POPUP in action
        or re.match(rf"set-environment -\w+ {SIDEBAR} ", action) is not None
    )


def _unbind(prefix: dict[str, str]) -> list[Command]:
    return [("unbind-key", "-T", "prefix", "--", key) for key, action in prefix.items() if _is_ours(action)]


def _usual_click(action: str) -> str | None:
    """tmux's default action, if that is what is bound, bare or inside ccmux's wrapping."""
    if _IS_OUR_CLICK in action:
        return next((usual for usual in _USUAL_CLICKS if usual in action), None)
    return action if action in _USUAL_CLICKS else None


def _click_action(usual: str) -> Block:
    jump = jump_by_key(f"%#{{s/{RANGE}//:mouse_status_range}}")
    return Block([when(_IS_OUR_CLICK, *jump, otherwise=[usual.split()])])
