"""A program that becomes the user's ssh, with options that suit their config.

    ssh_runner.py COMMAND|- SSH ARGUMENT...

It asks `ssh -G` first, which can run the config's own commands, and so is not for the monitor to wait on.
ssh passes no option on to a jump host's ssh, so that one is run through here too, with - for COMMAND.
It starts with each login, and imports nothing but the standard library.
"""

import os
import re
import shlex
import subprocess
import sys

MASTER_IS_OPEN = "ccmux-master-is-open"  # a line among the errors
_NO_COMMAND = "-"
_EVERY_HOP = (
    *("BatchMode=yes", "UpdateHostKeys=no", "ConnectTimeout=10"),
    *("ClearAllForwardings=yes", "ForwardAgent=no", "ForwardX11=no"),
    "ControlMaster=no",  # a master would end with the link, and so would each login that shares it
    "LogLevel=ERROR",  # the cause of a failure, and no banner
)
_JUMP_HOST = ("PermitLocalCommand=no",)  # it may use a master of the user's, as for a second factor
_HOST = (
    "ControlPath=none",  # or one of the two connections would hold up the other
    *("ServerAliveInterval=5", "ServerAliveCountMax=3"),
    *("PermitLocalCommand=yes", "LocalCommand=echo"),  # so any output at all proves the login
)
# An older ssh refuses these. IgnoreUnknown is no way out, since ours would void the user's.
_IF_KNOWN = ("RemoteCommand=none", "SessionType=default", "ForkAfterAuthentication=no", "StdinNull=no")
_SETTING = re.compile(r"([a-z]\w*) (.*)\n")
_JUMP = re.compile(r"(?:(?P<before>.*),)?(?:(?P<user>.*)@)?(?P<host>\[.*\]|[^:]*)(?::(?P<port>\d+))?")
_BEGINS_WITH_SSH = re.compile(r"([^\s=]*/)?ssh\s")
_SSH_WORD = re.compile(r"""(?<![^\s"'])(?:[^\s"'=]*/)?ssh(?=["']?\s)""")
_PROXY_PATH = os.path.join(os.path.dirname(__file__), "proxy_path")
_LONGEST_SETTING = 1 << 16


def through_runner(command: str) -> list[str]:
    """What goes before ssh's command line."""
    return [sys.executable, "-I", "-S", __file__, command]


def _settings(ssh: str, arguments: list[str]) -> dict[str, str]:
    settings = {}
    ask = [ssh, "-G", "-N", *arguments]  # with no command and no -N, ForkAfterAuthentication is an error
    with subprocess.Popen(ask, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE) as asked:
        assert asked.stdout
        while line := asked.stdout.readline(_LONGEST_SETTING):
            if setting := _SETTING.fullmatch(os.fsdecode(line)):
                settings[setting[1]] = setting[2]
            elif not settings:  # a wrapper that knows no -G
                asked.kill()
                break
    if asked.returncode == 255:  # it has said what is wrong with the config
        sys.exit(255)
    return settings


def _options(settings: dict[str, str], *, is_jump_host: bool) -> list[str]:
    known = [option for option in _IF_KNOWN if option.partition("=")[0].lower() in settings]
    options = [*_EVERY_HOP, *(_JUMP_HOST if is_jump_host else (*_HOST, *known))]
    # Where the user keeps no keys, ssh can store none, and their own rule on checking holds.
    key_file = settings.get("userknownhostsfile", "").partition(" ")[0]
    if key_file != "none" and os.path.realpath(key_file) != os.devnull:
        options.append("StrictHostKeyChecking=yes")
    return options


def _route(settings: dict[str, str], same_ssh: list[str]) -> list[str]:
    """The options that put ccmux between this ssh and a jump host's."""
    runner = shlex.join(through_runner(_NO_COMMAND)).replace("%", "%%")
    if "proxyjump" in settings and (jump := _JUMP.fullmatch(settings["proxyjump"])):
        flags = {"before": "-oProxyJump=", "user": "-l", "port": "-p"}
        given = [flag + jump[name] for name, flag in flags.items() if jump[name]]
        words = [*same_ssh, *given, "-W", "[%h]:%p", "--", jump["host"].strip("[]")]
        return [f"ProxyCommand={runner} {shlex.join(words)}", "ProxyUseFdpass=no"]
    own = settings.get("proxycommand", "")
    if _BEGINS_WITH_SSH.match(own):
        return [f"ProxyCommand={runner} {own}"]
    if not own:
        return []
    ssh, own = _with_ssh_from_path(own)
    path = os.environ.get("PATH", os.defpath)  # any other program may run ssh in its turn
    variables = (
        f"PYTHON_OF_CCMUX={sys.executable}",
        f"SSH_OF_CCMUX={ssh}",
        f"PATH_BEFORE_CCMUX={path}",
        f"PATH={_PROXY_PATH}:{path}",
    )
    return [f"ProxyCommand=env {shlex.join(variables).replace('%', '%%')} {own}"]


def _with_ssh_from_path(command: str) -> tuple[str, str]:
    """The ssh that it names first, and the command with a bare `ssh` in that place."""
    if word := _SSH_WORD.search(command):
        program = os.path.expanduser(os.path.expandvars(word[0]))
        if os.path.isabs(program) and os.path.isfile(program):
            return program, _SSH_WORD.sub("ssh", command, count=1)
    return "ssh", command


def _without_jump_flag(given: tuple[str, ...]) -> list[str]:
    """ssh refuses -J beside a ProxyCommand, but not the option that it stands for."""
    return re.sub(r"\0-J\0?", "\0-oProxyJump=", "\0".join(("", *given))).split("\0")[1:]


def _become_ssh(command: str, ssh: str, *given: str) -> None:
    is_jump_host = command == _NO_COMMAND
    arguments = _without_jump_flag(given)
    settings = _settings(ssh, arguments)
    if not is_jump_host and os.path.exists(settings.get("controlpath", "")):
        print(MASTER_IS_OPEN, file=sys.stderr, flush=True)
    config = arguments[arguments.index("-F") :][:2] if "-F" in arguments else []
    options = [*_options(settings, is_jump_host=is_jump_host), *_route(settings, [ssh, *config])]
    os.execvp(
        ssh, [ssh, *(f"-o{option}" for option in options), *arguments, *([] if is_jump_host else [command])]
    )


if __name__ == "__main__":
    try:
        _become_ssh(*sys.argv[1:])
    except OSError as error:
        print(f"ssh cannot be run: {error.strerror}", file=sys.stderr)
        sys.exit(255)
