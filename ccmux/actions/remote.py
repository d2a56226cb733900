"""Acting on a host's session: through the ccmux there, and so through its guards."""

import os
import re
import subprocess
import tempfile
from collections.abc import Sequence

from msgspec import DecodeError, Struct, json
from msgspec.structs import replace

from ccmux.errors import CcmuxError
from ccmux.model.screen import Choice, Dialog, DialogKind, Request
from ccmux.model.session import Session
from ccmux.system import ssh

_LONGEST_OUTPUT = 16 << 20


class _RemoteRequest(Struct):
    id: str
    kind: DialogKind
    text: str
    choices: tuple[Choice, ...]
    asker: str | None = None
    cut: bool = False
    no: str | None = None


class _Shown(Struct):
    prompt: str | None
    reply: str | None
    request: _RemoteRequest | None


def require_local(session: Session) -> None:
    """So that no path or pid of another machine is ever used on this one."""
    if session.host:
        raise CcmuxError(f"{session.shown_name} is on {session.host}; run that command there")
    if not session.is_local:
        raise CcmuxError(f"{session.shown_name} is known only by its title; go to it in pane {session.pane}")


def show_there(session: Session) -> tuple[Session, Request | None]:
    try:
        shown = json.decode(run_there(session, "show", ["--json"]), type=_Shown)
    except (DecodeError, RecursionError):
        raise CcmuxError(f"the answer of {session.host} cannot be read; upgrade ccmux on both ends") from None
    session, asked = replace(session, prompt=shown.prompt, reply=shown.reply), shown.request
    if asked is None:
        return session, None
    withheld = f"{session.host} has only part of it" if asked.cut else None
    dialog = Dialog(
        kind=asked.kind,
        text=asked.text,
        choices=asked.choices,
        asker=asked.asker,
        no=asked.no,
        withheld=withheld,
    )
    return session, Request(asked.id, dialog)


def run_there(
    session: Session, command: str, flags: Sequence[str] = (), operands: Sequence[str] = (), given: str = ""
) -> str:
    """What the command prints."""
    assert session.host
    name = session.id or session.remote_pane
    if name is None or "\0" in name:
        raise CcmuxError(f"{session.shown_name} has no id yet; it gets one with its first prompt")
    argv, pipe = ssh.ccmux_on(session.host, [command, *flags, "--", name, *operands]), subprocess.PIPE
    with tempfile.TemporaryFile() as text, tempfile.TemporaryFile() as errors:
        text.write(given.encode(errors="replace"))
        text.seek(0)
        environment = os.environ | ssh.NEVER_ASK
        with subprocess.Popen(
            argv, stdin=text, stdout=pipe, stderr=errors, env=environment, start_new_session=True
        ) as process:
            assert process.stdout
            try:
                output = process.stdout.read(_LONGEST_OUTPUT)
                status = process.wait() if len(output) < _LONGEST_OUTPUT else None
            finally:
                process.kill()
        errors.seek(0)
        complaint = errors.read(4096).decode(errors="replace")
    if status == 1 and "ccmux: " in complaint:
        raise CcmuxError(f"on {session.host}: {complaint.rpartition('ccmux: ')[2]}")
    if status != 0:
        raise CcmuxError(f"{session.host}: " + "; ".join(ssh.failure(status, complaint)))
    return output.decode(errors="replace").partition(ssh.START + "\n")[2]


def attach_words(session: Session) -> list[str] | None:
    """The command that shows its pane in the host's tmux."""
    pane = session.remote_pane
    if session.host is None or not re.fullmatch(r"%\d+", pane or ""):
        return None
    there = f"tmux select-window -t {pane} ';' select-pane -t {pane} ';' attach-session -t {pane}"
    return ["ssh", "-t", "-o", "RemoteCommand=none", "--", session.host, there]
