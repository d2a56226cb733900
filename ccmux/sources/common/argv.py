"""Reading an agent's arguments as its own parser does, by a table of its flags."""

import re
from collections import deque
from collections.abc import Mapping, Sequence
from math import inf
from posixpath import basename
from typing import NamedTuple

Given = Sequence[tuple[str, str | None]]  # each flag with one of its values, in order
# The least and the most values of a flag. Only one that it needs may begin with "-", as a prompt can.
Count = tuple[int, float]
NONE, OPTIONAL, ONE, SEVERAL, ANY = (0, 0), (0, 1), (1, 1), (1, inf), (0, inf)
_INTERPRETER = re.compile(r"(ba|da|z|k|fi)?sh|env|perl|[Pp]ython[\d.]*")
_GLUED = re.compile(r"(-[a-zA-Z])=?(.+)", re.S)


class Syntax(NamedTuple):
    counts: Mapping[str, Count]
    other_flags: Count
    glues_values: bool = False  # to a short flag, as in -mVALUE
    skips_empty_words: bool = False
    missing_value: str | None = None  # of a flag that needs one, but is the last word


def split(words: Sequence[str], syntax: Syntax) -> tuple[Given, list[str]]:
    """The flags, and the words that belong to none."""
    given: list[tuple[str, str | None]] = []
    positional: list[str] = []
    left = deque(words)
    while left and (word := left.popleft()) != "--":
        flag, equals, value = word.partition("=")
        if not word.startswith("-"):
            if word or not syntax.skips_empty_words:
                positional.append(word)
        elif syntax.glues_values and (glued := _GLUED.fullmatch(word)) and glued[1] in syntax.counts:
            given.append((glued[1], glued[2]))
        elif equals:
            given.append((flag, value))
        else:
            least, most = syntax.counts.get(flag, syntax.other_flags)
            values: list[str | None] = []
            while left and len(values) < most and (len(values) < least or not left[0].startswith("-")):
                values.append(left.popleft())
            given += [(flag, value) for value in values or [syntax.missing_value if least else None]]
    return given, [*positional, *left]


def is_script(argv: Sequence[str]) -> bool:
    """A wrapper script that has the agent's name runs under its interpreter's argv[0]."""
    return bool(argv and _INTERPRETER.fullmatch(basename(argv[0])))
