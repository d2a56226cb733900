"""`ccmux statusline`. It imports only what Python has loaded anyway, or what is written in C."""

import os
import sys
from _signal import SIG_DFL, SIGPIPE, SIGXFSZ, signal  # type: ignore[import-not-found]

_MOST_READ = 1 << 20


def run(arguments: object) -> int:
    return note_and_pass_on(vars(arguments)["words"])


def note_and_pass_on(command: list[str]) -> int:
    """It notes first: Claude Code ends a run when the next one begins."""
    data = sys.stdin.buffer.read(_MOST_READ) if sys.stdin and not sys.stdin.isatty() else b""
    try:
        from ccmux.sources.claude.usage_notes import note

        note(data)
    except Exception as error:  # the user's own line must show all the same
        print(f"ccmux: the usage figures were not noted: {type(error).__name__}", file=sys.stderr)
    if not command:
        os._exit(0)  # an orderly end takes as long as all its work
    for number in (SIGPIPE, SIGXFSZ):  # Python ignores them, and the command would inherit that
        signal(number, SIG_DFL)
    _put_back(data)
    try:
        os.execvp(command[0], command)
    except OSError as error:
        print(f"ccmux: cannot run {command[0]!r}: {error.strerror}", file=sys.stderr)
    return 127


def _put_back(data: bytes) -> None:
    """As standard input. A pipe holds the usual amount; more takes a process that feeds it."""
    output, entrance = os.pipe()
    os.set_blocking(entrance, False)
    rest = data[os.write(entrance, data) :]
    if rest and os.fork() == 0:
        try:
            os.closerange(1, 3)
            os.close(output)
            os.set_blocking(entrance, True)
            with open(entrance, "wb") as pipe:
                pipe.write(rest)
                while len(data) == _MOST_READ and (more := sys.stdin.buffer.read(_MOST_READ)):
                    pipe.write(more)
        finally:
            os._exit(0)
    os.dup2(output, 0)
