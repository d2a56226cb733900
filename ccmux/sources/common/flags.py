"""Which of an agent's flags a resume needs. They are stored, so only values of a harmless form are kept."""

import re
from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple

from ccmux.sources.common.argv import Given

Keep = Callable[[str], str | None]  # a value as it can be stored, or None

_FLAG_NAME = re.compile(r"--[a-zA-Z][a-zA-Z0-9-]{0,60}|-[a-zA-Z]")
_WORD = re.compile(r"[\w.,:/\[\]-]{0,100}")
# With no user, query or made-up path, each of which can be a secret.
_PLAIN_URL = re.compile(
    r"(https?|wss?)://[\w.-]{1,100}(:\d+)?(/(v\d|api|anthropic|openai|bedrock|vertex))*/?"
)


class FlagRules(NamedTuple):
    switches: frozenset[str]
    values: Mapping[str, Keep]
    paths: frozenset[str]
    unneeded: frozenset[str]  # for one start only, or the agent's own resume gives them back


class KeptFlags(NamedTuple):
    words: tuple[str, ...] = ()
    dropped: tuple[str, ...] = ()  # the names of the others, and of those that are unknown


def kept_flags(given: Given, rules: FlagRules, find: Keep) -> KeptFlags:
    """`find` makes a path absolute. It refuses one that does not exist, which may be a prompt or JSON."""
    words: list[str] = []
    dropped: list[str] = []
    for flag, value in given:
        if flag in rules.unneeded:
            continue
        kept = rules.values[flag](value) if value is not None and flag in rules.values else None
        if kept is None and value and flag in rules.paths:
            kept = find(value)
        if value is None and flag in rules.switches:
            words.append(flag)
        elif kept is not None:
            words += [flag, kept]
        else:
            name = _FLAG_NAME.match(flag)
            dropped.append(name[0] if name else "an argument")
    return KeptFlags(tuple(words), tuple(dict.fromkeys(dropped)))


def word(value: str) -> str | None:
    return value if _WORD.fullmatch(value) else None


def plain_url(value: str) -> str | None:
    return value if _PLAIN_URL.fullmatch(value) else None


def without(words: Iterable[str], switches: Iterable[str], valued: Iterable[str]) -> list[str]:
    """Kept words, less those switches, and those flags with their values."""
    switches, valued, left = set(switches), set(valued), []
    remaining = iter(words)
    for argument in remaining:
        if argument in valued:
            next(remaining, None)
        elif argument not in switches:
            left.append(argument)
    return left
