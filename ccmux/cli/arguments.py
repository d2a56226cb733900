"""The parser of the command line, and its help."""

from argparse import ArgumentParser, RawDescriptionHelpFormatter
from collections.abc import Sequence

from ccmux import __version__
from ccmux.cli.commands import COMMANDS, GROUPS, Command

_USAGE = "ccmux [-S PATH | -L NAME] [COMMAND]"
_NAME_COLUMN = 14


class _MainParser(ArgumentParser):
    def format_help(self) -> str:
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
    parser = _MainParser(prog="ccmux", usage=_USAGE)
    parser.add_argument("--version", action="version", version=f"ccmux {__version__}")
    server = parser.add_mutually_exclusive_group()
    server.add_argument("-S", dest="socket_path", metavar="PATH", help="the tmux server's socket")
    server.add_argument("-L", dest="socket_name", metavar="NAME", help="the tmux server's name")
    parser.set_defaults(module="top")
    parsers = parser.add_subparsers(
        prog="ccmux", dest="command", metavar="COMMAND", parser_class=ArgumentParser
    )
    named = words[2:3] if words[:1] in (["-S"], ["-L"]) else words[:1]
    for command in [COMMANDS[name] for name in named if name in COMMANDS] or COMMANDS.values():
        own = parsers.add_parser(
            command.name,
            help=command.summary,
            description=f"{command.summary[0].upper()}{command.summary[1:]}.",
            epilog=f"example: {_example(command)}" if command.example else None,
            formatter_class=RawDescriptionHelpFormatter,
        )
        _add_arguments(own, command)
    return parser


def _add_arguments(parser: ArgumentParser, command: Command) -> None:
    parser.set_defaults(module=command.module or command.name)
    has_rivals = any(argument.exclusive for argument in command.arguments)
    rivals = parser.add_mutually_exclusive_group() if has_rivals else parser
    for argument in command.arguments:
        (rivals if argument.exclusive else parser).add_argument(argument.name, **argument.details)


def _example(command: Command) -> str:
    return f"ccmux {command.name} {command.example}"
