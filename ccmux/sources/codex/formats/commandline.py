"""Recognising a Codex process, and what its arguments say."""

import re
from collections.abc import Sequence
from posixpath import basename
from typing import NamedTuple

_CHORES = frozenset(
    {
        "app-server",
        "apply",
        "cloud",
        "completion",
        "debug",
        "doctor",
        "exec-server",
        "features",
        "help",
        "login",
    }
    | {"logout", "mcp", "mcp-server", "plugin", "sandbox", "update", "--help", "-h", "--version", "-V"}
)
_KEPT_WITH_VALUE = ("--sandbox", "-s", "--ask-for-approval", "-a", "--profile", "-p", "--enable", "--disable")
_WITH_VALUE = (
    *_KEPT_WITH_VALUE,
    "--add-dir",
    "--config",
    "-c",
    "--model",
    "-m",
    "--cd",
    "-C",
    "--image",
    "-i",
)
_SKIPPING = ("--yolo", "--dangerously-bypass-approvals-and-sandbox", "danger-full-access", "never")
_KEPT_SWITCHES = ("--no-daemon", "--search", "--oss", "--no-alt-screen", "--full-auto", *_SKIPPING[:2])


class Invocation(NamedTuple):
    is_chore: bool = False  # the daemon, its updater, a sandbox and the like
    prints: bool = False
    has_prompt: bool = False
    resumes: str | None = None
    kept: tuple[str, ...] = ()  # the flags that a resume would lose, and that are safe to store
    dropped: tuple[str, ...] = ()

    @property
    def skips_permissions(self) -> bool:
        return any(word in _SKIPPING for word in self.kept)


def is_launcher(argv: Sequence[str]) -> bool:
    return (
        len(argv) > 1 and basename(argv[0]) in ("node", "bun") and basename(argv[1]) in ("codex", "codex.js")
    )


def read_arguments(argv: Sequence[str]) -> Invocation:
    positional: list[str] = []
    kept: list[str] = []
    dropped: list[str] = []
    words = iter(argv[1:])
    for word in words:
        flag, equals, value = word.partition("=")
        if flag in _WITH_VALUE:
            value = value if equals else next(words, "")
            if flag == "--add-dir" or (flag in _KEPT_WITH_VALUE and re.fullmatch(r"[\w.-]+", value)):
                kept += [flag, value]
            elif flag in ("--config", "-c"):
                dropped = [flag]
        elif word in _KEPT_SWITCHES:
            kept.append(word)
        elif word in _CHORES or not word.startswith("-"):
            positional.append(word)
    command, target = [*positional, None, None][:2]
    return Invocation(
        is_chore=command in _CHORES or (bool(argv) and basename(argv[0]).endswith("sandbox")),
        prints=command in ("exec", "e", "review"),
        has_prompt=command not in (None, "resume", "fork", "agents"),
        resumes=target if command == "resume" else None,
        kept=tuple(kept),
        dropped=tuple(dropped),
    )
