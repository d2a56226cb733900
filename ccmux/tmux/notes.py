"""What one ccmux leaves in tmux for the next."""

import base64
import json
import re
import zlib
from collections.abc import Mapping, Sequence

from ccmux.tmux.commands import Command, set_variable, set_variable_to_format
from ccmux.tmux.names import (
    ANSWER_OF,
    ATTACHED,
    HOLD_OF,
    HOST_FAILURES,
    MARKS,
    OPENING_OF,
    REQUEST,
    variable_of,
)
from ccmux.tmux.server import Server

_MARK = re.compile(r"(%\d+)=([01])@[\d.]+")
_MARKS_LENGTH = 1000


def last_answer(server: Server, pane: str) -> float | None:
    """When ccmux last answered there."""
    moment = server.expand(f"#{{{variable_of(ANSWER_OF, pane)}}}")
    return float(moment) if moment else None


def note_answer(pane: str, moment: float) -> Command:
    return set_variable(variable_of(ANSWER_OF, pane), str(moment))


def note_mark(pane: str, is_unread: bool, moment: float) -> Command:
    return set_variable_to_format(MARKS, f"#{{=-{_MARKS_LENGTH}:{MARKS}}} {pane}={is_unread:d}@{moment}")


def marks_in(text: str, before: str) -> list[tuple[str, bool]]:
    """The panes, and whether each is unread, that the variable has gained since it read `before`."""
    return [(mark[1], mark[2] == "1") for mark in _MARK.finditer(text) if mark[0] not in before]


def kept_request(server: Server, pane: str) -> bytes | None:
    text = "".join(server.run(("show-options", "-pqv", "-t", pane, REQUEST)))
    try:
        return zlib.decompress(base64.b64decode(text))
    except (ValueError, zlib.error):
        return None


def keep_request(server: Server, pane: str, data: bytes) -> None:
    text = base64.b64encode(zlib.compress(data)).decode()  # tmux does not give every text back as it was
    server.send([("set-option", "-p", "-t", pane, REQUEST, text)], privately=True)


def forget_request(server: Server, pane: str) -> None:
    if server.expand(f"#{{?{REQUEST},1,}}", pane):  # any change of an option repaints every client
        server.send([drop_request(pane)])


def drop_request(pane: str) -> Command:
    return ("set-option", "-pqu", "-t", pane, REQUEST)


def hand_over(server: Server, key: str, data: bytes) -> None:
    """Leave `data` for the command that opens it, whose shell may look for ccmux's files elsewhere."""
    text = base64.b64encode(data).decode()
    server.send([set_variable(_opening_variable(key), text)], privately=True)


def take_over(server: Server, key: str) -> bytes:
    name = _opening_variable(key)
    lines = server.run(("display-message", "-p", f"#{{{name}}}"), set_variable(name, None))
    return base64.b64decode("".join(lines))


def is_handed_over(server: Server, key: str) -> bool:
    """And not taken over yet."""
    return server.expand(f"#{{?{_opening_variable(key)},1,}}") == "1"


def note_held(pane: str, differences: Sequence[str]) -> Command:
    """Why the conversation in that pane waits for the user's consent. No differences clear the note."""
    text = base64.b64encode("\n".join(differences).encode()).decode()
    return set_variable(variable_of(HOLD_OF, pane), text or None)


def held(server: Server, pane: str) -> list[str]:
    return base64.b64decode(server.expand(f"#{{{variable_of(HOLD_OF, pane)}}}")).decode().splitlines()


def note_host_failures(causes: Mapping[str, str]) -> Command:
    return set_variable(HOST_FAILURES, json.dumps(dict(causes)).encode().hex() if causes else None)


def host_failures(server: Server) -> dict[str, str]:
    """The monitor's, by host. Its environment is not a command's, so it may fail where a command does not."""
    return dict(json.loads(bytes.fromhex(server.expand(f"#{{{HOST_FAILURES}}}")) or b"{}"))


def note_attached(key: str, pane: str, moment: float) -> Command:
    return set_variable(ATTACHED, f"{key.encode(errors='replace').hex()} {pane} {moment}")


def attached_since(server: Server, key: str, moment: float) -> str | None:
    """The pane in which a jump has attached to that session since then."""
    match server.expand(f"#{{{ATTACHED}}}").split():
        case [noted, pane, at] if noted == key.encode(errors="replace").hex() and float(at) >= moment:
            return pane
    return None


def _opening_variable(key: str) -> str:
    return OPENING_OF + key.encode(errors="replace").hex()
