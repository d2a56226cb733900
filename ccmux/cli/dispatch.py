"""Each subcommand is a module with a `run`, imported only when it is used."""

import gc
import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from types import ModuleType

from ccmux.cli import import_msgspec
from ccmux.cli.arguments import make_parser
from ccmux.cli.output import complain
from ccmux.errors import CcmuxError

_GARBAGE = 10_000  # the usual 700 makes for many fruitless searches
_BRIEF = ("status", "diff")  # most of their time goes on imports, which make no garbage


def dispatch(argv: Sequence[str]) -> int:
    if sys.stdout is None:  # closed, as by `>&-`
        sys.stdout = io.TextIOWrapper(io.FileIO(os.devnull, "w"))
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    argv = [*argv[1:2], "--help"] if argv and argv[0] == "help" else argv
    parser = make_parser(argv)
    if "_ARGCOMPLETE" in os.environ:  # set by the completion script
        _load("completion").answer_tab(parser)
    arguments = parser.parse_args(argv)
    if arguments.command is None and not (os.isatty(0) and sys.stdout.isatty()):
        parser.print_help(sys.stderr)
        return 2
    try:
        status: int | None = _load(arguments.module).run(arguments)
        sys.stdout.flush()
    except CcmuxError as error:
        complain(str(error))
        return 1
    except OSError as error:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or the flush at exit would complain
        if isinstance(error, BrokenPipeError):
            return 0
        complain(str(error))
        return 1
    except KeyboardInterrupt:
        return 130
    finally:
        gc.freeze()  # or Python would search all objects for garbage as it exits
    return status or 0


def _load(name: str) -> ModuleType:
    if name != "diff":  # that sets git to work first
        import_msgspec()
    module = import_module(f"ccmux.cli.{name}")
    gc.freeze()
    gc.set_threshold(_GARBAGE)
    if name not in _BRIEF:
        gc.enable()
    return module
