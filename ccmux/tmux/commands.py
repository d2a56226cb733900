"""tmux commands as values, and as the text that tmux parses.

tmux leaks about 0.5 KB each time that it parses a nested command, such as a branch of `if-shell`. It parses
a quoted branch at every run, and one in braces once. So hooks and keys nest with Blocks, and whatever is
sent at each change of a title nests nothing: it decides with formats, or with `if_as_read`.
"""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from ccmux.text import clean, inert
from ccmux.tmux.names import MESSAGE

_DIRECTIVES = ("%if", "%else", "%endif")
_PLAIN = re.compile(r"[A-Za-z0-9_@-]+")


class Block(NamedTuple):
    commands: "Sequence[Command]"


Command = Sequence[str | Block]


def needs_parsing(commands: Iterable[Command]) -> bool:
    """Braces and %if exist only in parsed text, never on tmux's own command line."""
    return any(command[0] in _DIRECTIVES or Block in map(type, command) for command in commands)


def script(*commands: Command) -> str:
    """Commands as one line of text, such as the body of a hook."""
    return " ; ".join(" ".join(_words(command)) for command in commands)


def _words(command: Command) -> list[str]:
    name = command[0]
    return [str(name) if name in _DIRECTIVES else _quote(name), *map(_quote, command[1:])]


def _quote(word: str | Block) -> str:
    if isinstance(word, Block):
        return f"{{ {script(*word.commands)} }}"
    if _PLAIN.fullmatch(word):
        return word
    return "'" + word.replace("'", "'\\''").replace("\n", "'\"\\n\"'") + "'"


def when(
    condition: str, *commands: Command, otherwise: Sequence[Command] = (), target: str | None = None
) -> Command:
    """Run `commands` if a format is true. Their failure, on a vanished pane say, spares what follows."""
    branches = (Block(commands), Block(otherwise)) if otherwise else (Block(commands),)
    return ("if-shell", "-F", *(("-t", target) if target else ()), condition, *branches)


def if_as_read(condition: str, then: Command, otherwise: Command | None = None) -> list[Command]:
    """Decided as tmux reads the batch, before any of it runs. It leaks nothing, but has no target."""
    return [("%if", condition), then, *([("%else",), otherwise] if otherwise else []), ("%endif",)]


def in_pane(pane: str, condition: str) -> str:
    """A format that is true where `condition` is true of that pane, whatever the target."""
    return f"#{{S:#{{W:#{{P:#{{?#{{&&:#{{==:#{{pane_id}},{pane}}},{condition}}},1,}}}}}}}}"


def set_variable(name: str, value: str | None) -> Command:
    """Hidden variables reach no new pane, and unlike options they repaint no client."""
    return ("set-environment", "-ghu", name) if value is None else ("set-environment", "-gh", name, value)


def set_variable_to_format(name: str, template: str, session: str | None = None) -> Command:
    return ("set-environment", "-ghF", *(("-t", session) if session else ()), name, template)


def message(text: str, clients: Sequence[str], version: tuple[int, int], seconds: int = 4) -> list[Command]:
    """A variable carries the text, since `display-message` would expand it."""
    options = ("-d", str(seconds * 1000), *(("-C",) if version >= (3, 6) else ()))
    # 3.2a's -c takes no client, so there the message goes to the one last used.
    targets = [("-c", name) for name in clients] if version >= (3, 3) else [()] * bool(clients)
    shown = [("display-message", *options, *target, f"#{{{MESSAGE}}}") for target in targets]
    return [set_variable(MESSAGE, inert(clean(text))), *shown, set_variable(MESSAGE, None)] if shown else []
