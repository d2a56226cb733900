"""What `ccmux doctor` reports. A finding holds no prompt, name, argument or project path."""

from enum import StrEnum
from typing import NamedTuple


class Level(StrEnum):
    OK = "ok"
    NOTE = "note"
    PROBLEM = "problem"


class Finding(NamedTuple):
    level: Level
    text: str
    remedy: str | None = None
    to_paste: str | None = None  # in ASCII, and printed as it is


def ok(text: str) -> Finding:
    return Finding(Level.OK, text)


def note(text: str, remedy: str) -> Finding:
    return Finding(Level.NOTE, text, remedy)


def problem(text: str, remedy: str) -> Finding:
    return Finding(Level.PROBLEM, text, remedy)
