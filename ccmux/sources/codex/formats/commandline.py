"""Recognising a Codex process, and what its arguments say."""

import re
from collections.abc import Sequence
from posixpath import basename
from typing import NamedTuple

from ccmux.sources.common.argv import NONE, ONE, SEVERAL, Given, Syntax, split

# Nix wraps it, and a single-file release is named after its platform.
NAME_PATTERN = r"\.?codex(-wrapped|-raw|-(x86_64|aarch64)-.*)?"
_UTILITIES = frozenset(
    {"app-server", "apply", "archive", "cloud", "completion", "debug", "delete", "doctor", "exec-server"}
    | {"features", "help", "login", "logout", "mcp", "mcp-server", "migrate-nfs-db", "migrate-rollouts"}
    | {"plugin", "queue", "remote-control", "sandbox", "unarchive", "update"}
)
_UTILITY_FLAGS = frozenset({"--help", "-h", "--version", "-V"})
_WITH_VALUE = frozenset(
    {"--sandbox", "-s", "--ask-for-approval", "-a", "--profile", "-p", "--enable", "--disable", "--add-dir"}
    | {"--config", "-c", "--model", "-m", "--cd", "-C", "--local-provider", "--env"}
    | {"--remote", "--remote-auth-token-env"}
)
_COUNTS = {**dict.fromkeys(_WITH_VALUE, ONE), "--image": SEVERAL, "-i": SEVERAL}
_SYNTAX = Syntax(_COUNTS, other_flags=NONE, glues_values=True, missing_value="")


class Invocation(NamedTuple):
    is_utility: bool = False  # the daemon, its updater, a sandbox and the like
    prints: bool = False
    has_prompt: bool = False
    makes_a_thread: bool = True  # as it begins. After `resume` it may, but only if its picker is left
    resumes: str | None = None
    directory: str = ""  # from the one in which it was started


def is_codex_name(path: str) -> bool:
    return re.fullmatch(NAME_PATTERN, basename(path)) is not None


def is_launcher(argv: Sequence[str]) -> bool:
    names = [basename(word) for word in argv[:2]]
    return len(names) == 2 and names[0] in ("node", "bun") and names[1] in ("codex", "codex.js")


def read_arguments(argv: Sequence[str]) -> Invocation:
    given, positional = split_flags(argv[1:])
    command, target = [*positional, None, None][:2]
    is_sandbox = bool(argv) and basename(argv[0]).endswith("sandbox")
    return Invocation(
        is_utility=command in _UTILITIES or is_sandbox or any(flag in _UTILITY_FLAGS for flag, _ in given),
        prints=command in ("exec", "e", "review"),
        has_prompt=command not in (None, "resume", "fork", "agents") or len(positional) > 2,
        makes_a_thread=command != "resume",
        resumes=target if command == "resume" else None,
        directory=next((value for flag, value in given if flag in ("-C", "--cd") and value), ""),
    )


def split_flags(words: Sequence[str]) -> tuple[Given, list[str]]:
    return split(words, _SYNTAX)
