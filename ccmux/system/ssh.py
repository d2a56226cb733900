"""Running ccmux on a host with the user's own ssh, whatever their config and its start-up files hold."""

import os
import re
import shlex
import signal
import subprocess
from collections.abc import Sequence
from contextlib import suppress
from typing import IO, NamedTuple

from ccmux.system.ssh_runner import MASTER_IS_OPEN, through_runner

# A command gets no login shell, and so often lacks the place where pipx, TPM and Homebrew put programs.
_PLACES = (
    "$HOME/.local/bin:$HOME/.tmux/plugins/ccmux/tmux:$HOME/.config/tmux/plugins/ccmux/tmux"
    ":$HOME/bin:/usr/local/bin:/opt/homebrew/bin"
)
START, END = "ccmux-output-follows", "ccmux-output-ends"  # start-up files may print before and after
LONGEST_LOGIN = 20.0
# No script has a newline, a backslash or a `!`, which fish or csh as the login shell would misread.
_BEGIN = f'PATH="$PATH:{_PLACES}"; echo; echo {START}; echo {START} >&2'
LINK = f"{_BEGIN}; exec ccmux watch --link"
# It takes the directory of tmux, which may be empty, and then ccmux's arguments.
# Its input ends with END, so that a link that drops halfway cannot pass on half a prompt.
COMMAND = (
    f"{_BEGIN}; ccmux=$(command -v ccmux) || exit 127; PATH=${{1:+$1:}}$PATH; shift; "
    f"text=$(cat); case $text in *{END}) ;; *) exit 255;; esac; "
    f'printf %s "${{text%{END}}}" | "$ccmux" "$@"; status=$?; echo {END}; echo {END} >&2; exit $status'
)
_REFUSAL = re.compile(r"(?m)^(\S+: )?Permission denied( \(.*|,.*|\s*$)|Too many authentication failures")
_UNREACHABLE = re.compile(r"connect to host|resolve hostname|Connection (closed|reset|timed out)")
_SEE = "see what `ssh HOST true` says"
_LONGEST_QUOTE = 200


class Failure(NamedTuple):
    cause: str
    remedy: str
    is_refusal: bool = False


def start(host: str, script: str, words: Sequence[str], errors: int | IO[bytes]) -> subprocess.Popen[bytes]:
    """With no controlling terminal and no askpass, so that nothing on the way can ask a question."""
    return subprocess.Popen(
        [*through_runner(shlex.join(["sh", "-c", script, "sh", *words])), "ssh", "-T", "--", host],
        bufsize=0,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=errors,
        env=os.environ | {"SSH_ASKPASS_REQUIRE": "never"},
        start_new_session=True,
    )


def end(process: subprocess.Popen[bytes]) -> None:
    with process, suppress(ProcessLookupError, PermissionError):
        os.killpg(process.pid, signal.SIGKILL)  # with its jump hosts' ssh, none of which is a master


def own_part(text: str) -> str:
    """Of either stream, what ccmux there has printed."""
    after_start = text.partition(f"{START}\n")[2]
    return after_start.rpartition(f"{END}\n")[0] if END in after_start else after_start


def failure(status: int | None, errors: str, *, has_output: bool, has_started: bool) -> Failure:
    """`status` is None while ssh runs. After the login, the far shell's errors are mixed with ssh's."""
    if status == 127:
        remedy = "install it there, by path or git URL, or link it into ~/.local/bin"
        return Failure("ccmux is missing there, or is on the PATH of interactive shells only", remedy)
    if not has_output:
        return Failure("it has not answered yet", _SEE) if status is None else _login_failure(errors)
    if status == 255 or (status is None and has_started):
        return Failure("the link has dropped, or fallen silent", _SEE)
    if has_started:
        said = _quote(own_part(errors).strip().rpartition("\n")[2])
        return Failure(f"ccmux there has ended with status {status}{said}", "run `ccmux doctor` there")
    remedy = "have its start-up files ask nothing, and start no other shell, unless they are interactive"
    if status is None:
        return Failure(
            "ssh logs in, but its start-up files have not finished, and may wait for input", remedy
        )
    return Failure("ssh logs in, but a start-up file or a forced command keeps ccmux from running", remedy)


def _login_failure(errors: str) -> Failure:
    lines = [line for line in errors.splitlines() if line.strip() and line != MASTER_IS_OPEN]
    if changed := re.search(r"Host key for .* has changed", errors):
        remedy = "check the new key, remove the old one with `ssh-keygen -R`, and log in yourself"
        return Failure(f"its host key has changed{_quote(changed[0])}", remedy)
    if "Host key verification failed" in errors:
        unknown = re.search(r"No \S+ host key is known for \S+", errors)
        remedy = "connect once with ssh yourself, check the key, and see that ssh can store it"
        return Failure(f"its host key is unknown{_quote(unknown[0] if unknown else '')}", remedy)
    refusal = _REFUSAL.search(errors)
    said = _quote(refusal[0] if refusal else " ".join(lines))
    if MASTER_IS_OPEN in errors:
        cause = f"ccmux does not share your open ControlMaster, and a new login fails{said}"
        return Failure(cause, "make `ssh -S none HOST true` work without a question", bool(refusal))
    if refusal:
        remedy = "unlock yours with ssh-add, then run `ccmux stop; ccmux start`"
        return Failure(f"it takes no key that is unlocked{said}", remedy, is_refusal=True)
    is_unreachable = not lines or _UNREACHABLE.search(errors)
    return Failure(("it cannot be reached" if is_unreachable else "ssh gives up") + said, _SEE)


def _quote(words: str) -> str:
    """Without the user's name, since people pass on what `doctor` prints."""
    words = re.sub(r"\S+@", "", words.strip()[:_LONGEST_QUOTE])
    return f" ({words})" if words else ""
