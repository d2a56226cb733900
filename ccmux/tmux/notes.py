"""What one command leaves in tmux for the next, about a pane."""

import base64
import zlib
from collections.abc import Sequence

from ccmux.tmux.commands import Command, set_variable
from ccmux.tmux.names import REQUEST
from ccmux.tmux.server import Server


def last_answer(server: Server, pane: str) -> float | None:
    """When ccmux last answered there."""
    moment = server.expand(f"#{{{_answer_variable(pane)}}}")
    return float(moment) if moment else None


def note_answer(pane: str, moment: float) -> Command:
    return set_variable(_answer_variable(pane), str(moment))


def kept_request(server: Server, pane: str) -> bytes | None:
    try:
        return zlib.decompress(
            base64.b64decode("".join(server.run(("show-options", "-pqv", "-t", pane, REQUEST))))
        )
    except (ValueError, zlib.error):
        return None


def keep_request(server: Server, pane: str, data: bytes) -> None:
    """In plain letters, since tmux does not give every text back as it was."""
    server.run_privately(
        ("set-option", "-p", "-t", pane, REQUEST, base64.b64encode(zlib.compress(data)).decode())
    )


def forget_request(server: Server, pane: str) -> None:
    if server.expand(f"#{{?{REQUEST},1,}}", pane):  # any change of an option repaints every client
        server.send([drop_request(pane)])


def drop_request(pane: str) -> Command:
    return ("set-option", "-pqu", "-t", pane, REQUEST)


def hand_over(server: Server, conversation_id: str, data: bytes) -> None:
    """To the command that opens it, whose shell may look for ccmux's files elsewhere."""
    server.run_privately(set_variable(_opening_variable(conversation_id), base64.b64encode(data).decode()))


def take_over(server: Server, conversation_id: str) -> bytes:
    name = _opening_variable(conversation_id)
    return base64.b64decode(
        "".join(server.run(("display-message", "-p", f"#{{{name}}}"), set_variable(name, None)))
    )


def note_held(pane: str, differences: Sequence[str]) -> Command:
    """Why the conversation in that pane waits for the user's word. With none, it waits no more."""
    return set_variable(
        f"CCMUX_H{pane[1:]}", base64.b64encode("\n".join(differences).encode()).decode() or None
    )


def held(server: Server, pane: str) -> list[str]:
    return base64.b64decode(server.expand(f"#{{CCMUX_H{pane[1:]}}}")).decode().splitlines()


def _opening_variable(conversation_id: str) -> str:
    return f"CCMUX_O{conversation_id.encode(errors='replace').hex()}"


def _answer_variable(pane: str) -> str:
    return f"CCMUX_A{pane[1:]}"
