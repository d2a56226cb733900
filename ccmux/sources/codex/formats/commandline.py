"""Recognising a Codex process, and what its arguments say."""

import re
from collections.abc import Sequence
from posixpath import basename
from typing import NamedTuple

from ccmux.sources.common.flags import Given

_UTILITIES = frozenset(
    {"app-server", "apply", "archive", "cloud", "completion", "debug", "delete", "doctor", "exec-server"}
    | {"features", "help", "login", "logout", "mcp", "mcp-server", "migrate-nfs-db", "migrate-rollouts"}
    | {"plugin", "queue", "remote-control", "sandbox", "unarchive", "update"}
)
_UTILITY_FLAGS = frozenset({"--help", "-h", "--version", "-V"})
_WITH_VALUE = frozenset(
    {"--sandbox", "-s", "--ask-for-approval", "-a", "--profile", "-p", "--enable", "--disable", "--add-dir"}
    | {"--config", "-c", "--model", "-m", "--cd", "-C", "--local-provider", "--env"}
    | {"--remote", "--remote-auth-token-env", "--image", "-i"}
)
_WITH_SEVERAL = ("--image", "-i")
_GLUED = re.compile(r"(-[a-zA-Z])=?(.+)", re.S)


class Invocation(NamedTuple):
    is_utility: bool = False  # the daemon, its updater, a sandbox and the like
    prints: bool = False
    has_prompt: bool = False
    resumes: str | None = None


def is_launcher(argv: Sequence[str]) -> bool:
    return (
        len(argv) > 1 and basename(argv[0]) in ("node", "bun") and basename(argv[1]) in ("codex", "codex.js")
    )


def read_arguments(argv: Sequence[str]) -> Invocation:
    given, positional = split_flags(argv[1:])
    command, target = [*positional, None, None][:2]
    is_sandbox = bool(argv) and basename(argv[0]).endswith("sandbox")
    return Invocation(
        is_utility=command in _UTILITIES or is_sandbox or any(flag in _UTILITY_FLAGS for flag, _ in given),
        prints=command in ("exec", "e", "review"),
        has_prompt=command not in (None, "resume", "fork", "agents"),
        resumes=target if command == "resume" else None,
    )


def split_flags(words: Sequence[str]) -> tuple[Given, list[str]]:
    """Each flag with its value, and the words that belong to none."""
    given: list[tuple[str, str | None]] = []
    positional: list[str] = []
    remaining, takes_more = iter(words), False
    for word in remaining:
        if word == "--":
            return given, [*positional, *remaining]
        if not word.startswith("-"):
            positional += [] if takes_more else [word]
            continue
        flag, equals, value = word.partition("=")
        if (glued := _GLUED.fullmatch(word)) and glued[1] in _WITH_VALUE:
            given.append((glued[1], glued[2]))
        elif equals:
            given.append((flag, value))
        else:
            given.append((flag, next(remaining, "") if flag in _WITH_VALUE else None))
        takes_more = word in _WITH_SEVERAL
    return given, positional
