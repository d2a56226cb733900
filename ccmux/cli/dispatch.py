"""Each subcommand is a module with a `run`, imported only when it is used."""

import gc
import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from types import ModuleType

from ccmux.cli.arguments import make_parser
from ccmux.cli.output import complain
from ccmux.errors import CcmuxError


def dispatch(argv: Sequence[str]) -> int:
    if sys.stdout is None:  # closed, as by `>&-`
        sys.stdout = io.TextIOWrapper(io.FileIO(os.devnull, "w"))
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    parser = make_parser()
    if "_ARGCOMPLETE" in os.environ:  # set by the completion script
        _load("completion").answer_tab(parser)
    arguments = parser.parse_args(argv)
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
    return status or 0


def _load(name: str) -> ModuleType:
    """Imports make no garbage, and looking for it takes a tenth of their time."""
    gc.disable()
    module = import_module(f"ccmux.cli.{name}")
    gc.freeze()
    gc.enable()
    return module
