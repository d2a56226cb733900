"""Running tmux commands, many to a process."""

import errno
import os
import re
import subprocess
from collections.abc import Iterable, Sequence

from ccmux.errors import CcmuxError
from ccmux.system.files import on_path
from ccmux.tmux.commands import Command, needs_parsing, script

Answer = tuple[list[str], list[str], int]  # the lines printed, the errors, the exit status
OLDEST = (3, 2)
# One tmux process takes about 16,350 bytes, and 3.7c refuses 1,200 arguments.
_MOST_BYTES = 14_000
_MOST_ARGUMENTS = 800
_SEPARATOR = "ccmux-end-of-value"
_UNREACHABLE = (
    "no server running",
    "error connecting to",
    "server exited",
    "lost server",
    "access not allowed",
)
_OTHER_VERSION = ("server exited unexpectedly", "protocol version mismatch")  # from a server that lives on


class NoServer(CcmuxError):
    pass


class NoAnswer(NoServer):
    """The server is stopped, or stuck."""


def parse_version(text: str) -> tuple[int, int]:
    """A build from git that calls itself "master" counts as new."""
    match = re.search(r"(\d+)\.(\d+)", text)
    return (int(match[1]), int(match[2])) if match and "openbsd" not in text else (99, 0)


class Server:
    """With no `timeout`, a call to a stopped server waits until it resumes."""

    def __init__(
        self,
        socket_path: str | None = None,
        socket_name: str | None = None,
        timeout: float | None = None,
        program: str | None = None,
    ) -> None:
        self._timeout = timeout
        # A terminal may have started tmux by its full path, with none on the PATH that its commands get.
        self.program = program or on_path("tmux") or _program_of_own_server()
        if socket_path is None and socket_name is None:
            socket_path = os.environ.get("TMUX", "").rsplit(",", 2)[0] or None
        if socket_path is None:
            directory = os.path.realpath(os.environ.get("TMUX_TMPDIR") or "/tmp")
            socket_path = f"{directory}/tmux-{os.getuid()}/{socket_name or 'default'}"
        self.socket = os.path.abspath(socket_path)
        self._version: tuple[int, int] | None = None

    @property
    def version(self) -> tuple[int, int]:
        if self._version is None:
            self._version = parse_version(self.expand("#{version}"))
        return self._version

    def identity(self) -> str:
        """Differs between two servers that have had the same socket."""
        return self.expand("#{pid}-#{start_time}")

    def check(self) -> None:
        """Raise unless there is a server that ccmux can work with."""
        try:
            version = self.version
        except NoServer:
            raise
        except CcmuxError:  # too old to answer; its program may still say how old
            self.check_program()
            raise
        _refuse_if_old(version)

    def check_program(self) -> None:
        _refuse_if_old(parse_version(" ".join(self._call(["-V"])[0])))

    def argv(self, *commands: Command) -> list[str]:
        """The command line of a tmux process that runs them."""
        if self.program is None:
            raise NoServer(
                "tmux is not installed", "install it with `apt install tmux` or `brew install tmux`"
            )
        # Without -u, a client in the C locale prints "_" for every tab and glyph.
        return [self.program, "-S", self.socket, "-u", *_joined(commands)]

    def run(self, *commands: Command, check: bool = True) -> list[str]:
        """The lines that the commands print. With `check` false, only a lost server raises."""
        if not commands:
            return []
        answer = self._call(_joined(commands)) if _fit_command_line(commands) else self._source(commands)
        return self._checked(answer, commands, check)

    def send(self, commands: Sequence[Command], *, privately: bool = False, once: bool = False) -> None:
        """Run commands that may fail and may be repeated, in one process: tmux redraws after each.

        `privately` keeps them off the command line, where other users could read them. With `once`,
        none is repeated.
        """
        if commands and not (privately or once) and _fit_command_line(commands):
            _, _, status = self._call(_joined(commands))
            if status == 0:  # on a command line, a failure cancels the commands after it
                return
        self._checked(self._source(commands), commands, check=False)

    def defaults(self, names: Sequence[str]) -> dict[str, str]:
        """The values that this tmux gives these options, asked of a server that lives for a moment."""
        import tempfile  # only `start` pays for it

        with tempfile.TemporaryDirectory(prefix="ccmux-", dir="/tmp") as directory:
            scratch = Server(f"{directory}/socket", timeout=self._timeout)
            return scratch.options(names, first=("-f", os.devnull, "start-server"))

    def expand(self, template: str, target: str | None = None) -> str:
        assert "%" not in template, "strftime would change it at each level, and pad the pane id %4"
        return "\n".join(self.run(("display-message", "-p", *(("-t", target) if target else ()), template)))

    def list_panes(self, templates: Iterable[str]) -> list[list[str]]:
        """What they give for each pane. One that is in several tmux sessions is listed for each."""
        fence = os.urandom(8).hex()  # a name or a path may hold any separator that is known beforehand
        row = "".join(f"{template}<{fence}>" for template in templates) + f"[{fence}]"
        *rows, _ = ("\n".join(self.run(("list-panes", "-a", "-F", row))) + "\n").split(f"[{fence}]\n")
        return [row.split(f"<{fence}>")[:-1] for row in rows]

    def load_buffer(self, name: str, text: str) -> None:
        command = ("load-buffer", "-b", name, "-")
        self._checked(self._call(list(command), text), [command], check=True)

    def options(self, names: Iterable[str], first: Command | None = None) -> dict[str, str]:
        """The exact values of global options; empty for those that are not set."""
        names = list(names)
        end = ("display-message", "-p", _SEPARATOR + " #{version}")
        shown = (part for name in names for part in (("show-options", "-gqv", name), end))
        text = "\n".join(self.run(*([first] if first else []), *shown))
        *pieces, _ = re.split(rf"\n?{_SEPARATOR} (.*)\n?", text)
        values = pieces[::2]
        if pieces and parse_version(pieces[1]) == (3, 4):  # it alone prints $NAME as \$NAME
            values = [re.sub(r"\\(?=\$[A-Za-z_{])", "", value) for value in values]
        return dict(zip(names, values, strict=True))

    def _source(self, commands: Sequence[Command]) -> Answer:
        """A file can hold braces, has no limit on its length, and a line that fails spares the rest."""
        return self._call(["source-file", "-"], "".join(script(command) + "\n" for command in commands))

    def _checked(self, answer: Answer, commands: Sequence[Command], check: bool) -> list[str]:
        output, errors, status = answer
        if status and any(sign in line for line in errors for sign in _UNREACHABLE):
            if "ermission denied" in errors[0] or "not allowed" in errors[0]:
                raise NoServer(
                    f"the tmux server at {self.socket} belongs to another user", "run ccmux as that user"
                )
            self.check_program()
            raise NoServer(f"no tmux server is running at {self.socket}", "start tmux first")
        if status and check:
            raise CcmuxError(f"tmux {commands[0][0]} failed: {errors[0] if errors else f'status {status}'}")
        return output

    def _call(self, arguments: list[str], given: str | None = None) -> Answer:
        """A login shell's PATH may lead to another tmux than the server's, which that will not talk to."""
        _, errors, _ = answer = self._call_program(arguments, given)
        is_refused = any(line.startswith(_OTHER_VERSION) for line in errors)
        if is_refused and (own := _program_of_own_server()) and own != os.path.realpath(self.program or ""):
            self.program = own
            return self._call_program(arguments, given)
        return answer

    def _call_program(self, arguments: list[str], given: str | None) -> Answer:
        program, *arguments = [*self.argv(), *arguments]
        try:
            if self._timeout is None and given is None:
                return _through_libtmux(program, arguments)
            return _directly(program, arguments, self._timeout, given)
        except subprocess.TimeoutExpired:
            raise NoAnswer(
                f"the tmux server at {self.socket} does not answer", "check whether it is suspended"
            ) from None
        except OSError as error:
            raise CcmuxError(f"cannot run {program}: {error.strerror}") from error


def _program_of_own_server() -> str | None:
    """Of the one in which this process runs. Its pid may have gone to another program since."""
    from ccmux.system.processes import program_of  # or it would hold up the head start of `diff`

    server_pid = os.environ.get("TMUX", "").rpartition(",")[0].rpartition(",")[2]
    program = program_of(int(server_pid)) if server_pid.isdecimal() and int(server_pid) > 0 else None
    return program if program and "tmux" in os.path.basename(program) else None


def _through_libtmux(program: str, arguments: list[str]) -> Answer:
    from libtmux.common import tmux_cmd  # a tenth of a second, which commands that only read never pay
    from libtmux.exc import TmuxCommandNotFound

    try:
        result = tmux_cmd(*arguments, tmux_bin=program)
    except TmuxCommandNotFound:
        raise FileNotFoundError(errno.ENOENT, "it has gone") from None
    return result.stdout, result.stderr, result.returncode


def _directly(program: str, arguments: list[str], timeout: float | None, given: str | None) -> Answer:
    """libtmux has no timeout, and no standard input."""
    text = (given or "").encode(errors="replace")
    result = subprocess.run([program, *arguments], input=text, capture_output=True, timeout=timeout)
    output = result.stdout.decode(errors="backslashreplace").rstrip("\n")
    errors = result.stderr.decode(errors="backslashreplace")
    return output.split("\n") if output else [], errors.splitlines(), result.returncode


def _refuse_if_old(version: tuple[int, int]) -> None:
    if version < OLDEST:
        raise NoServer(f"tmux {version[0]}.{version[1]} is too old; ccmux needs 3.2a or later")


def _joined(commands: Iterable[Command]) -> list[str]:
    words: list[str] = []
    for command in commands:
        # On tmux's command line, a ";" at the end of any word ends the command.
        words += [*(word[:-1] + "\\;" if word.endswith(";") else word for word in map(str, command)), ";"]
    return words[:-1]


def _fit_command_line(commands: Sequence[Command]) -> bool:
    if needs_parsing(commands):
        return False
    words = _joined(commands)
    return len(words) <= _MOST_ARGUMENTS and len(" ".join(words).encode(errors="replace")) <= _MOST_BYTES
