"""Recognising an OpenCode process, and what its arguments and its title say."""

import re
from collections.abc import Sequence
from posixpath import basename
from typing import NamedTuple

from ccmux.sources.common.argv import NONE, ONE, Given, Syntax, split
from ccmux.sources.common.flags import FlagRules, word

AUTO = "--auto"
_NAME = re.compile(r"\.?opencode(\.exe|-wrapped)?")
_UTILITIES = frozenset(
    {
        "acp",
        "agent",
        "auth",
        "completion",
        "db",
        "debug",
        "export",
        "github",
        "import",
        "mcp",
        "models",
        "plug",
    }
    | {"plugin", "pr", "providers", "serve", "session", "stats", "uninstall", "upgrade", "web"}
)
_WORDS = ("--agent", "--log-level", "--replay-limit")
_UNNEEDED = (
    "--session",
    "-s",
    "--model",
    "-m",
    "--prompt",
    "--port",
    "--hostname",
    "--mdns-domain",
    "--cors",
)
_SYNTAX = Syntax(dict.fromkeys((*_WORDS, *_UNNEEDED, "--dir", "--title", "--format"), ONE), other_flags=NONE)
FLAGS = FlagRules(
    switches=frozenset({AUTO, "--pure", "--mini", "--no-replay"}),
    values=dict.fromkeys(_WORDS, word),
    paths=frozenset(),
    unneeded=frozenset({*_UNNEEDED, "--continue", "-c", "--fork", "--mdns", "--print-logs"}),
)
BLANK_TITLE = "OpenCode"
_NAMED = "OC | "
_LONGEST_NAME, _CUT_AT = 40, 37


class Invocation(NamedTuple):
    flags: Given
    is_utility: bool
    prints: bool
    attaches: bool  # another process runs its turns
    session: str | None  # that it was told to open
    continues: bool
    has_prompt: bool
    approves_all: bool


def is_opencode_name(path: str) -> bool:
    return _NAME.fullmatch(basename(path)) is not None


def read_arguments(argv: Sequence[str]) -> Invocation:
    given, positional = split(argv[1:], _SYNTAX)
    flags, command = dict(given), next(iter(positional), None)
    session, continues = flags.get("--session") or flags.get("-s"), not {"--continue", "-c"}.isdisjoint(flags)
    return Invocation(
        flags=given,
        is_utility=command in _UTILITIES or not {"--help", "-h", "--version", "-v"}.isdisjoint(flags),
        prints=command == "run",
        attaches=command == "attach" or "--attach" in flags,
        session=None if "--fork" in flags else session,
        continues=continues,
        has_prompt=command == "run" or bool(flags.get("--prompt") and not (session or continues)),
        approves_all=AUTO in flags,
    )


def name_in(title: str) -> str | None:
    """Of the conversation in view. A long one has lost its end."""
    return title.removeprefix(_NAMED) if title.startswith(_NAMED) else None


def start_of(shown: str) -> str:
    return re.sub(r"(…|\.\.\.)$", "", shown)


def is_shown_as(name: str, shown: str) -> bool:
    """OpenCode counts an emoji as two characters."""
    is_cut = len(name.encode("utf-16-le", "replace")) // 2 > _LONGEST_NAME and start_of(shown) != shown
    return name.strip() == shown.strip() or (
        is_cut and name.startswith(start_of(shown)[: _CUT_AT - 1].rstrip("\ufffd"))
    )
