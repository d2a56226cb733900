"""The parser of the command line, and its help."""

import os
import re
from argparse import ArgumentParser, RawDescriptionHelpFormatter
from collections.abc import Sequence
from functools import partial
from typing import Any, NoReturn

from ccmux import __version__
from ccmux.cli.commands import COMMANDS, GROUPS, Command

_USAGE = "ccmux [-S PATH | -L NAME] [COMMAND]"
_NAME_COLUMN = 14
# argparse tries each argument on a formatter, which would import shutil to find the terminal's width.
_WHILE_BUILDING = partial(RawDescriptionHelpFormatter, width=80)


class _CommandParser(ArgumentParser):
    def parse_known_args(self, *given: Any, **options: Any) -> tuple[Any, list[str]]:
        """Or the main parser would complain, and show its own usage."""
        arguments, extra = super().parse_known_args(*given, **options)
        if extra and "_ARGCOMPLETE" not in os.environ:
            is_text = any(vars(arguments).get(name) for name in ("text", "prompt"))
            hint = "; put a text of several words in quotes" if is_text and extra[0][:1] != "-" else ""
            self.error(f"unrecognized arguments: {' '.join(extra)}{hint}")
        return arguments, extra

    def error(self, message: str) -> NoReturn:
        super().error("\n".join(filter(None, (message, self.epilog, f"`{self.prog} --help` says more."))))


class _MainParser(ArgumentParser):
    def error(self, message: str) -> NoReturn:
        from difflib import get_close_matches

        if unknown := re.search(r"invalid choice: '?([^']*?)'?(?:, maybe.*)? \(choose", message):
            guesses = "".join(
                f"; did you mean {name}?" for name in get_close_matches(unknown[1], COMMANDS, 1)
            )
            message = f"there is no command {unknown[1]!r}{guesses}"
        super().error(f"{message}\n`ccmux --help` lists the commands.")

    def format_help(self, formatter: object = None) -> str:  # Python 3.15 passes one
        lines = [f"usage: {_USAGE}", "", "See what every coding agent in tmux is doing, and deal with it."]
        for heading, commands in GROUPS.items():
            lines += ["", f"{heading}:"]
            for command in commands:
                lines.append(f"  {command.name}".ljust(_NAME_COLUMN) + command.summary)
                lines += [" " * _NAME_COLUMN + f"$ {_example(command)}"] if command.example else []
        lines += ["", "-S and -L choose a tmux server, as for tmux. --version prints the version."]
        return "\n".join([*lines, "`ccmux COMMAND --help` explains one command.", ""])


def make_parser(words: Sequence[str] = ()) -> ArgumentParser:
    """If the words plainly name a command, it knows only that one: all would slow `status` by a twentieth."""
    parser = _MainParser(prog="ccmux", usage=_USAGE, formatter_class=_WHILE_BUILDING)
    parser.add_argument("--version", action="version", version=f"ccmux {__version__}")
    server = parser.add_mutually_exclusive_group()
    server.add_argument("-S", dest="socket_path", metavar="PATH", help="the tmux server's socket")
    server.add_argument("-L", dest="socket_name", metavar="NAME", help="the tmux server's name")
    parser.set_defaults(module="top")
    parsers = parser.add_subparsers(
        prog="ccmux", dest="command", metavar="COMMAND", parser_class=_CommandParser
    )
    named = words[2:3] if words[:1] in (["-S"], ["-L"]) else words[:1]
    for command in [COMMANDS[name] for name in named if name in COMMANDS] or COMMANDS.values():
        own = parsers.add_parser(
            command.name,
            help=command.summary,
            description=f"{command.summary[0].upper()}{command.summary[1:]}.",
            epilog=f"example: {_example(command)}" if command.example else None,
            formatter_class=_WHILE_BUILDING,
        )
        _add_arguments(own, command)
        own.formatter_class = RawDescriptionHelpFormatter
    return parser


def _add_arguments(parser: ArgumentParser, command: Command) -> None:
    parser.set_defaults(module=command.module or command.name)
    has_rivals = any(argument.exclusive for argument in command.arguments)
    rivals = parser.add_mutually_exclusive_group() if has_rivals else parser
    for argument in command.arguments:
        (rivals if argument.exclusive else parser).add_argument(argument.name, **argument.details)


def _example(command: Command) -> str:
    return f"ccmux {command.name} {command.example}"
