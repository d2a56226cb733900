"""`ccmux completion`, and the answer to a Tab: the script that it prints runs ccmux for each."""

import os
from argparse import Action, ArgumentParser, Namespace

from argcomplete.completers import FilesCompleter
from argcomplete.finders import CompletionFinder
from argcomplete.shell_integration import shellcode

from ccmux.model.session import State
from ccmux.text import clean


def run(arguments: Namespace) -> None:
    print(shellcode(["ccmux"], use_defaults=False, shell=arguments.shell))


def answer_tab(parser: ArgumentParser) -> None:
    """It ends the process."""
    CompletionFinder()(parser, always_complete_options=False, default_completer=_candidates)  # type: ignore[arg-type]


def _candidates(prefix: str, action: Action, parsed_args: Namespace, **_: object) -> list[str]:
    """An argument's metavar says what it takes."""
    takes = str(action.metavar).split("|")
    words: list[str] = list(State) if "STATE" in takes else []
    if "SESSION" in takes:
        # The shell has expanded nothing yet.
        path = parsed_args.socket_path and os.path.expanduser(os.path.expandvars(parsed_args.socket_path))
        words += _session_names(Namespace(socket_path=path, socket_name=parsed_args.socket_name))
    if "FILE" in takes or "PATH" in takes:
        words += FilesCompleter()(prefix)
    return words


def _session_names(arguments: Namespace) -> list[str]:
    """Those of this machine, and the monitor's labels, which cover the hosts with no need for ssh."""
    from ccmux.cli.context import open_live  # slow, and every new shell imports this module

    live = open_live(arguments, quiet=True)
    names = [name for session in live.look(quick=True) for name in (session.label, session.given_name)]
    names += live.snapshot.labels.values() if live.snapshot else ()
    return [clean(name) for name in names if name]
