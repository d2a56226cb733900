"""Running ccmux on a host with the user's own ssh, whatever their config holds."""

import shlex
from collections.abc import Sequence

_OPTIONS = (
    *("BatchMode=yes", "StrictHostKeyChecking=yes", "UpdateHostKeys=no"),  # it asks and accepts nothing
    *("ControlMaster=no", "ControlPath=none"),  # or one of the two connections would hold up the other
    *("RemoteCommand=none", "SessionType=default", "ForkAfterAuthentication=no", "StdinNull=no"),
    *("ClearAllForwardings=yes", "PermitLocalCommand=no", "ForwardAgent=no", "ForwardX11=no"),
    *("ConnectTimeout=10", "ServerAliveInterval=5", "ServerAliveCountMax=3"),
)
_NEWER = "IgnoreUnknown=SessionType,ForkAfterAuthentication,StdinNull,UseKeychain"  # than OpenSSH 8.6
# A command gets no login shell, and so often lacks the place where pipx and TPM put ccmux.
_PLACES = "$HOME/.local/bin:$HOME/.tmux/plugins/ccmux/tmux:$HOME/.config/tmux/plugins/ccmux/tmux"
NEVER_ASK = {"SSH_ASKPASS_REQUIRE": "never"}  # in a window either
START = "ccmux-output-follows"  # start-up files may print before it


def ccmux_on(host: str, arguments: Sequence[str]) -> list[str]:
    """Run it with no controlling terminal, or a jump host could still prompt there."""
    script = f'PATH="$PATH:{_PLACES}:/opt/homebrew/bin"; echo; echo {START}; exec ccmux "$@"'
    options = [word for option in (_NEWER, *_OPTIONS) for word in ("-o", option)]
    return ["ssh", "-T", *options, "--", host, shlex.join(["sh", "-c", script, "sh", *arguments])]


def failure(status: int | None, errors: str) -> tuple[str, str]:
    """The cause, and the remedy."""
    if "Host key verification failed" in errors:
        return "its host key is unknown, or has changed", "connect once with ssh yourself, and check the key"
    if "Permission denied" in errors:
        remedy = "unlock yours with ssh-add, then run `ccmux stop; ccmux start`"
        return "it takes no key that is unlocked", remedy
    if status == 127:
        return "ccmux is missing there", "install it there, by path or git URL"
    return "it cannot be reached, or has fallen silent", "see what `ssh HOST true` says"
