"""Acting on a host's session: through the ccmux there, and so through its guards."""

import os
import re
import select
import shlex
import tempfile
import time
from collections.abc import Callable, Sequence
from contextlib import suppress

from msgspec import DecodeError, Struct, json
from msgspec.structs import replace

from ccmux.errors import CcmuxError
from ccmux.model.answer import NO
from ccmux.model.screen import ESCAPE, Choice, Dialog, DialogKind, Request
from ccmux.model.session import Changes, Session
from ccmux.system import ssh

ATTACHING = "ccmux-attaches"  # a line, which shows that the start-up files have let the command run
_SAY_ATTACHING = 'echo ccmux-"attaches"'  # in quotes, since the command is on that screen too
_LONGEST_OUTPUT = 64 << 20  # framed, which makes it four times as long
_LAST_ERRORS = 1 << 14
_STATUS_SIZE = 32  # more than its line, which may come in two reads
_BAD_USAGE = 2
_BEFORE_ADVICE = re.compile(r"[;:] (?=(?:[\w ]+: )?(?:ccmux (?:jump|show) |ssh -t ))")
_CARRIED = {"send": "prompt", "answer": "answer"}  # by the commands that must not be repeated blindly


class _RemoteRequest(Struct):
    id: str
    kind: DialogKind
    text: str
    choices: tuple[Choice, ...]
    asker: str | None = None
    cut: bool = False
    no: str | None = None
    edit: bool = False
    yes: str | None = "1"  # a ccmux that does not say still knows what `yes` means there
    typed: str | None = None
    ticked: tuple[str, ...] | None = None
    takes_text: tuple[str, ...] = (NO,)  # one that does not say is too old, and will say that


class _Shown(Struct):
    prompt: str | None
    reply: str | None
    request: _RemoteRequest | None
    changes: Changes | None = None


def require_local(session: Session) -> None:
    """So that no path or pid of another machine is ever used on this one."""
    if session.host:
        raise CcmuxError(f"{session.shown_name} is on {session.host}", "run that command there")
    if not session.is_local:
        raise CcmuxError(f"{session.shown_name} is known only by its title; go to it in pane {session.pane}")


def show_there(session: Session) -> tuple[Session, Request | None]:
    try:
        shown = json.decode(run_there(session, "show", ["--json"]), type=_Shown)
    except (DecodeError, RecursionError):
        raise CcmuxError(
            f"the answer of {session.host} cannot be read", "upgrade ccmux on both ends"
        ) from None
    session, asked = (
        replace(session, prompt=shown.prompt, reply=shown.reply, changes=shown.changes),
        shown.request,
    )
    if asked is None:
        return session, None
    withheld = f"{session.host} has only part of it" if asked.cut else None
    dialog = Dialog(
        kind=asked.kind,
        text=asked.text,
        choices=asked.choices,
        asker=asked.asker,
        is_edit=asked.edit,
        yes=asked.yes,
        no=asked.no or ESCAPE,  # the host knows whether that refuses
        takes_prompt=NO in asked.takes_text,
        typed=asked.typed,
        ticked=asked.ticked,
        ways_in={key: "" for key in asked.takes_text if key != NO},
        withheld=withheld,
    )
    return session, Request(asked.id, dialog)


def run_there(
    session: Session,
    command: str,
    flags: Sequence[str] = (),
    operands: Sequence[str] = (),
    given: str = "",
    on_output: Callable[[str], object] = lambda _: None,
) -> str:
    """What the command prints. `on_output` gets that even if it then fails."""
    assert session.host
    name = session.id or session.remote_pane
    if name is None or "\0" in name:
        raise CcmuxError(f"{session.shown_name} has no id yet; it gets one with its first prompt")
    words, tmux = [command, *flags, "--", name, *operands], session.remote_tmux
    words = [os.path.dirname(tmux.program), "-S", tmux.socket, *words] if tmux else ["", *words]
    data = given.encode(errors="replace")
    with tempfile.TemporaryFile() as file:
        process = ssh.start(session.host, ssh.COMMAND, [str(len(data)), *words], file)
        try:
            status, output = _converse(process, data)
        finally:
            ssh.end(process)
        file.seek(max(file.seek(0, os.SEEK_END) - _LAST_ERRORS, 0))
        login_errors = file.read().decode(errors="replace")
    on_output(printed := ssh.unframed(output, "out"))
    if status == 0 and ssh.STATUS.search(output):
        return printed
    has_started = ssh.START.encode() in output
    errors = ssh.unframed(output, "err") if has_started else login_errors
    complaints = re.findall(r"(?m)^ccmux: (.*)", errors)
    if has_started and status == 1 and complaints:
        cause, *advice = _BEFORE_ADVICE.split(as_seen_from_here(complaints[-1], session), maxsplit=1)
        raise CcmuxError(f"on {session.host}: {cause}", *advice)
    if has_started and status == _BAD_USAGE:
        raise CcmuxError(f"the ccmux on {session.host} is too old for that", "upgrade it there")
    cause, remedy, _ = ssh.failure(
        session.host, status, errors, has_output=bool(output), has_started=has_started
    )
    if (carried := _CARRIED.get(command)) and has_started and status not in (127, ssh.NO_INPUT):
        look = f"ccmux show {shlex.quote(session.shown_name)}"
        cause, remedy = f"{cause}; the {carried} may have arrived", f"look before you repeat it: {look}"
    elif carried:
        cause = f"{cause}; the {carried} was not sent"
    raise CcmuxError(f"{session.host}: {cause}", remedy)


def _converse(process: ssh.Client, given: bytes) -> tuple[int | None, bytes]:
    """The status and the output. `given` is held back until the start-up files are over, as they may read."""
    assert process.stdin and process.stdout
    output, deadline = bytearray(), time.monotonic() + ssh.LONGEST_LOGIN
    while len(output) < _LONGEST_OUTPUT and (process.stdin.closed or time.monotonic() < deadline):
        patience = None if process.stdin.closed else ssh.LOGIN_PACE
        is_ready = select.select([process.stdout], [], [], patience)[0]
        if not output:
            process.proxies.tend()
        if not is_ready:
            continue
        if not (data := process.stdout.read(1 << 20)):
            process.stdin.close()
            return process.wait(), bytes(output)
        output += data
        # A job that the start-up files have left running may hold ssh open long after this.
        if finished := ssh.STATUS.search(output, max(len(output) - len(data) - _STATUS_SIZE, 0)):
            return int(finished[1]), bytes(output)
        if not process.stdin.closed and ssh.START.encode() in output:
            with (
                suppress(BrokenPipeError),
                process.stdin,
                open(process.stdin.fileno(), "wb", closefd=False) as pipe,
            ):
                pipe.write(given)
    return None, bytes(output)


def as_seen_from_here(complaint: str, session: Session) -> str:
    """Of the ccmux on its host. Here its pane ids would mean other panes, and its names other sessions."""

    def hint(match: re.Match[str]) -> str:
        if match["command"] and session.remote_pane and match["target"] == session.remote_pane:
            return f"{match['command']} {shlex.quote(session.shown_name)}"
        return f"ssh -t {session.host} {shlex.join(match[0].split(' '))}"

    complaint = re.sub(
        r"(?<=: )((?P<command>ccmux (jump|show)) (?P<target>.+)|tmux [^:]+ %\d+)$", hint, complaint
    )
    complaint = complaint.replace("this tmux server", "the tmux server that ccmux follows there")
    complaint = re.sub(r"\bpane %\d+", "its pane", complaint)
    return re.sub(r"(?<=\()%\d+ | \(%\d+\)", "", complaint)  # in a list of sessions


def attach_words(session: Session) -> list[str] | None:
    """The command that shows its pane in the host's tmux."""
    pane, tmux = session.remote_pane, session.remote_tmux
    if session.host is None or pane is None or not re.fullmatch(r"%\d+", pane):
        return None
    program = shlex.join([tmux.program, "-S", tmux.socket]) if tmux else "tmux"
    there = f'{program} -u select-window -t {pane} ";" select-pane -t {pane} ";" attach-session -t {pane}'
    # The user's first login may hold the forwarded ports.
    options = ("-oRemoteCommand=none", "-oClearAllForwardings=yes", "-oControlMaster=no")
    return ["ssh", "-t", *options, "--", session.host, f"{_SAY_ATTACHING}; {there}"]
