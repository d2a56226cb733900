"""Spans as a terminal takes them, with no library: Rich is too heavy for the monitor, and slow to import."""

import re
from collections.abc import Iterable
from functools import lru_cache

from ccmux.text import Span

_NAMES = ("black", "red", "green", "yellow", "blue", "magenta", "cyan", "white")


def escaped(spans: Iterable[Span]) -> str:
    """Their text must be clean."""
    return "".join(f"\x1b[{_code(colour)}m{text}\x1b[m" if colour else text for text, colour in spans if text)


@lru_cache(maxsize=32)
def _code(colour: str) -> str:
    if (name := colour.removeprefix("bright")) in _NAMES:
        return str((30 if name == colour else 90) + _NAMES.index(name))
    if number := re.fullmatch(r"colou?r(\d+)", colour):
        return f"38;5;{number[1]}"
    if colour.startswith("#"):
        return ";".join(map(str, (38, 2, *bytes.fromhex(colour[1:]))))
    return "1" if colour == "bold" else "39"
