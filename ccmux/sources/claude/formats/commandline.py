"""Recognising a Claude Code process, and what its arguments say. Raw argv, with its secrets, ends here."""

import re
from collections.abc import Sequence
from posixpath import basename

from msgspec import Struct

_NAME = re.compile(r"claude(\.exe)?")
_VERSION = re.compile(r"\d+\.\d+\.\d+")  # the native installer names the program after its version
_SCRIPT = re.compile(r"(^|/)claude$|/claude-code/cli[\w-]*\.[cm]?js$")
_RUNTIMES = frozenset({"node", "nodejs", "bun"})
_INTERPRETER = re.compile(r"(ba|da|z|k|fi)?sh|env|perl|[Pp]ython[\d.]*")
_VIEWERS = frozenset({"attach", "agents"})
_CHORES = frozenset(
    {"auth", "bg-pty-host", "bg-spare", "config", "daemon", "doctor", "install", "kill", "logs", "mcp"}
    | {"plugin", "plugins", "respawn", "rm", "setup-token", "stop", "update", "upgrade"}
)
_CHORE_FLAGS = frozenset(
    {"--bg", "--background", "--bg-pty-host", "--bg-spare", "--help", "-h", "--version", "-v"}
)
_FLAGS_WITH_VALUE = frozenset(
    {"--add-dir", "--agent", "--agent-name", "--cwd", "--effort", "--mcp-config", "--model", "--name", "-n"}
    | {"--permission-mode", "--resume", "-r", "--session-id", "--settings", "--team-name", "--worktree", "-w"}
)


class Invocation(Struct, frozen=True):
    viewer: str | None = None  # "attach" or "agents": it shows a job that runs elsewhere
    target: str | None = None  # of `attach`: a job's id, or part of its name
    chore: bool = False  # such as `claude update`, which is no session
    prints: bool = False
    model: str | None = None
    session_id: str | None = None
    teammate: tuple[str, str] | None = None  # team and name


def is_claude(name: str, argv: Sequence[str]) -> bool:
    program = basename(argv[0]).partition(" ")[0] if argv else ""
    if _NAME.fullmatch(name) or _NAME.fullmatch(program):
        return True
    if _VERSION.fullmatch(name) or _VERSION.fullmatch(program):
        return True
    return program in _RUNTIMES and _script_index(argv) is not None


def is_script(argv: Sequence[str]) -> bool:
    """A wrapper script that is itself called `claude` runs under its interpreter's argv[0]."""
    return bool(argv and _INTERPRETER.fullmatch(basename(argv[0])))


def _script_index(argv: Sequence[str]) -> int | None:
    index = next((index for index, word in enumerate(argv) if index and not word.startswith("-")), None)
    return index if index and _SCRIPT.search(argv[index]) else None


def read_arguments(argv: Sequence[str]) -> Invocation:
    if not argv:
        return Invocation()
    has_interpreter = basename(argv[0]) in _RUNTIMES or is_script(argv)
    program_index = (_script_index(argv) if has_interpreter else None) or 0
    # A worker renames itself, so that argv[0] is "claude bg-spare".
    words = [*basename(argv[0]).split()[1:], *argv[program_index + 1 :]]
    flags: dict[str, str] = {}
    positional: list[str] = []
    awaited = None
    for word in filter(None, words):
        if word.startswith("-"):
            flag, equals, value = word.partition("=")
            flags[flag] = value
            awaited = flag if flag in _FLAGS_WITH_VALUE and not equals else None
        elif awaited:
            flags[awaited], awaited = word, None
        else:
            positional.append(word)
    command, target = [*positional, None, None][:2]
    prints = "-p" in flags or "--print" in flags
    resumed = None if "--fork-session" in flags else flags.get("--resume") or flags.get("-r")
    team, member = flags.get("--team-name"), flags.get("--agent-name")
    return Invocation(
        viewer=command if command in _VIEWERS and not prints else None,
        target=target if command == "attach" else None,
        chore=(command in _CHORES and not prints) or not _CHORE_FLAGS.isdisjoint(flags),
        prints=prints,
        model=flags.get("--model"),
        session_id=flags.get("--session-id") or resumed or None,
        teammate=(team, member) if team and member else None,
    )
