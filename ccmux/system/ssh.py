"""Running ccmux on a host with the user's own ssh, whatever their config and its start-up files hold."""

import os
import re
import shlex
import subprocess
from collections.abc import Sequence
from functools import cached_property
from typing import IO, NamedTuple

from ccmux.system.ssh_proxies import Proxies
from ccmux.system.ssh_runner import MASTER_IS_OPEN, through_runner

# A command gets no login shell, and so often lacks the place where pipx, TPM and Homebrew put programs.
_PLACES = (
    "$HOME/.local/bin:$HOME/.tmux/plugins/ccmux/tmux:$HOME/.config/tmux/plugins/ccmux/tmux"
    ":$HOME/bin:/usr/local/bin:/opt/homebrew/bin"
)
START = "ccmux-output-follows"  # start-up files may print before it, and their jobs at any time
NO_INPUT = 66  # a script's status if its input did not arrive whole, so that it has not run ccmux
LONGEST_LOGIN = 20.0
LOGIN_PACE = 0.05  # between two calls of `Proxies.tend`
# No script has a newline, a backslash or a `!`, which fish or csh as the login shell would misread.
_BEGIN = f'PATH="$PATH:{_PLACES}"; echo; echo {START}'
LINK = (
    f"{_BEGIN}; echo {START} >&2; "
    f"if [ /dev/fd/0 -ef /dev/null ]; then exit {NO_INPUT}; fi; true 3<&0 || exit {NO_INPUT}; "
    "exec ccmux watch --link"
)
# It takes the size of its input, the directory of tmux, which may be empty, and then ccmux's arguments.
# The size keeps a part of a prompt from being passed on, if the link drops or another reader has the rest.
# All that it says goes out in short marked lines, each in one write, which no other writer can get into.
COMMAND = (
    f"{_BEGIN}; exec 3>&1; "
    'finish() { echo "ccmux-status:$1."; exit $1; }; '
    'frame() { od -An -v -tx1 | while read -r bytes; do echo "ccmux-$1:$bytes." >&3; done; }; '
    "ccmux=$(command -v ccmux) || finish 127; size=$1; PATH=${2:+$2:}$PATH; shift 2; "
    'text=$(cat; echo .); text=${text%.}; [ $(printf %s "$text" | wc -c) -eq $size ] || '
    f"finish {NO_INPUT}; "
    'run() { printf %s "$text" | "$ccmux" "$@"; echo $? >&4; }; '
    'finish $({ { run "$@" 2>&1 >&5 | frame err; } 5>&1 | frame out; } 4>&1)'
)
STATUS = re.compile(rb"ccmux-status:(\d+)\.")  # the last that COMMAND says
_REFUSAL = re.compile(r"(?m)^(\S+: )?Permission denied( \(.*|,.*|\s*$)|Too many authentication failures")
_NAMED = re.compile(r"(?:known for|key for|connect to host|resolve hostname) ([^\s:]+)|@(\S+): Permission")
_UNREACHABLE = re.compile(r"connect to host|resolve hostname|Connection (closed|reset|timed out)")
_LOST_PROXY = re.compile(r"_exchange_identification: Connection closed|closed by UNKNOWN port")
_LONGEST_QUOTE = 200


class Failure(NamedTuple):
    cause: str
    remedy: str
    is_refusal: bool = False


class Client(subprocess.Popen[bytes]):
    @cached_property
    def proxies(self) -> Proxies:
        return Proxies(self.pid)


def start(host: str, script: str, words: Sequence[str], errors: int | IO[bytes]) -> Client:
    """With no controlling terminal and no askpass, so that nothing on the way can ask a question."""
    return Client(
        [*through_runner(shlex.join(["sh", "-c", script, "sh", *words])), "ssh", "-T", "--", host],
        bufsize=0,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=errors,
        env=os.environ | {"SSH_ASKPASS_REQUIRE": "never"},
        start_new_session=True,
    )


def end(process: Client) -> None:
    with process:
        process.kill()
        process.proxies.end()


def unframed(output: bytes, stream: str) -> str:
    """What ccmux has printed under COMMAND, to "out" or to "err"."""
    frames = re.findall(rb"ccmux-%b:((?:[0-9a-f]{2}\s*)+)\." % stream.encode(), output)
    return bytes.fromhex(b"".join(frames).decode()).decode(errors="replace")


def failure(host: str, status: int | None, errors: str, *, has_output: bool, has_started: bool) -> Failure:
    """`status` is None while ssh runs. After the login, the far shell's errors are mixed with ssh's."""
    if status == 127:
        remedy = "install it there, by path or git URL, or link it into ~/.local/bin"
        return Failure("ccmux is missing there, or is on the PATH of interactive shells only", remedy)
    if not has_output and status is None:
        return Failure("it has not answered yet", _see(host))
    if not has_output:
        return _login_failure(host, errors)
    if status == 255 or (status is None and has_started):
        return Failure("the link has dropped, or fallen silent", _see(host))
    if has_started and status == NO_INPUT:
        cause = "a start-up file there, or a job that it starts, takes ccmux's input away"
        return Failure(cause, "have them leave standard input alone, unless they are interactive")
    if has_started:
        said = _quote(errors.rpartition(START)[2].strip().rpartition("\n")[2])
        return Failure(f"ccmux there has ended with status {status}{said}", "run `ccmux doctor` there")
    remedy = "have its start-up files ask nothing, and start no other shell, unless they are interactive"
    if status is None:
        return Failure(
            "ssh logs in, but its start-up files have not finished, and may wait for input", remedy
        )
    return Failure("ssh logs in, but a start-up file or a forced command keeps ccmux from running", remedy)


def _login_failure(host: str, errors: str) -> Failure:
    lines = [line for line in errors.splitlines() if line.strip() and line != MASTER_IS_OPEN]
    jump_host = _failed_jump_host(errors)
    it, its_key = (jump_host, f"the host key of {jump_host}") if jump_host else ("it", "its host key")
    if changed := re.search(r"Host key for .* has changed", errors):
        remedy = "check the new key, remove the old one with `ssh-keygen -R`, and log in yourself"
        return Failure(f"{its_key} has changed{_quote(changed[0])}", remedy)
    if "Host key verification failed" in errors:
        unknown = re.search(r"No \S+ host key is known for \S+", errors)
        remedy = "connect once with ssh yourself, check the key, and see that ssh can store it"
        return Failure(f"{its_key} is unknown{_quote(unknown[0] if unknown else '')}", remedy)
    refusal = _REFUSAL.search(errors)
    said = _quote(refusal[0] if refusal else " ".join(lines))
    if MASTER_IS_OPEN in errors:
        cause = f"ccmux does not share your open ControlMaster, and a new login fails{said}"
        return Failure(cause, f"make `ssh -S none {host} true` work without a question", bool(refusal))
    if refusal:
        remedy = "unlock yours with ssh-add, then run `ccmux stop; ccmux start`"
        return Failure(f"{it} takes no key that is unlocked{said}", remedy, is_refusal=True)
    is_unreachable = not lines or _UNREACHABLE.search(errors)
    return Failure((f"{it} cannot be reached" if is_unreachable else "ssh gives up") + said, _see(host))


def _failed_jump_host(errors: str) -> str | None:
    """The host's ssh has lost its proxy before a greeting, so what came before that was another ssh's."""
    lost = _LOST_PROXY.search(errors)
    named = _NAMED.search(errors, 0, lost.start()) if lost else None
    return f"its jump host {named[1] or named[2]}" if named else None


def _see(host: str) -> str:
    return f"see what `ssh {host} true` says"


def _quote(words: str) -> str:
    """Without the user's name, since people pass on what `doctor` prints."""
    words = re.sub(r"\S+@", "", words.strip()[:_LONGEST_QUOTE])
    return f" ({words})" if words else ""
