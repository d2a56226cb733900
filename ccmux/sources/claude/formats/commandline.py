"""Recognising a Claude Code process, and what its arguments say. Raw argv, with its secrets, ends here."""

import re
from collections.abc import Sequence
from posixpath import basename

from msgspec import Struct

from ccmux.sources.claude.formats.settings import SETTINGS_FILE, SettingsFile
from ccmux.sources.common.argv import ANY, NONE, ONE, OPTIONAL, Given, Syntax, is_script, split
from ccmux.sources.common.decoding import decode

_NAME = re.compile(r"claude(\.exe)?|\d+\.\d+\.\d+")  # the native installer names it after its version
_SCRIPT = re.compile(r"(^|/)claude$|/claude-code/cli[\w-]*\.[cm]?js$")
_RUNTIMES = frozenset({"node", "nodejs", "bun"})
_VIEWERS = frozenset({"attach", "agents"})
_UTILITIES = frozenset(
    {"auth", "bg-pty-host", "bg-spare", "config", "daemon", "doctor", "install", "kill", "logs", "mcp"}
    | {"plugin", "plugins", "respawn", "rm", "setup-token", "stop", "update", "upgrade"}
    | {"accept-program", "auto-mode", "gateway", "import", "purge", "ultrareview"}
)
_UTILITY_FLAGS = frozenset(
    {"--bg", "--background", "--bg-pty-host", "--bg-spare", "--help", "-h", "--version", "-v"}
)
# As `claude --help` lists them on 2.1.358. A flag that is not here may take any number of values.
_WITHOUT_VALUE = frozenset(
    {"--allow-dangerously-skip-permissions", "--bare", "--brief", "--chrome", "--continue", "-c", "--ide"}
    | {"--dangerously-skip-permissions", "--disable-slash-commands", "--fork-session", "--no-chrome"}
    | {"--no-session-persistence", "--print", "-p", "--restricted", "--safe-mode", "--strict-mcp-config"}
    | {"--verbose", "--ax-screen-reader", "--exclude-dynamic-system-prompt-sections", *_UTILITY_FLAGS}
)
_WITH_OPTIONAL_VALUE = (
    "--resume",
    "-r",
    "--worktree",
    "-w",
    "--remote-control",
    "--from-pr",
    "--debug",
    "-d",
)
_WITH_ONE_VALUE = frozenset(
    {"--agent", "--agent-name", "--agents", "--append-system-prompt", "--autocompact", "--cwd", "--effort"}
    | {"--fallback-model", "--model", "--name", "-n", "--output-format", "--permission-mode", "--plugin-dir"}
    | {"--session-id", "--setting-sources", "--settings", "--system-prompt", "--team-name"}
    | {"--system-prompt-file", "--append-system-prompt-file", "--system-prompt-snapshot", "--debug-file"}
    | {"--plugin-url", "--teammate-mode", "--remote-control-session-name-prefix"}
)
_COUNTS = {
    **dict.fromkeys(_WITHOUT_VALUE, NONE),
    **dict.fromkeys(_WITH_OPTIONAL_VALUE, OPTIONAL),
    **dict.fromkeys(_WITH_ONE_VALUE, ONE),
}
_SYNTAX = Syntax(_COUNTS, other_flags=ANY, skips_empty_words=True)


class Invocation(Struct, frozen=True):
    viewer: str | None = None  # "attach" or "agents": it shows a job that runs elsewhere
    target: str | None = None  # of `attach`: a job's id, or part of its name
    is_utility: bool = False  # such as `claude update`, which is no session
    prints: bool = False
    has_prompt: bool = False
    model: str | None = None
    autocompact: str | None = None
    settings: SettingsFile | str | None = None  # given inline, or the path of a file
    setting_sources: str | None = None
    session_id: str | None = None
    teammate: tuple[str, str] | None = None  # team and name


def is_claude(name: str, argv: Sequence[str]) -> bool:
    program = basename(argv[0]).partition(" ")[0] if argv else ""
    if _NAME.fullmatch(name) or _NAME.fullmatch(program):
        return True
    return program in _RUNTIMES and _script_index(argv) is not None


def _script_index(argv: Sequence[str]) -> int | None:
    index = next((index for index, word in enumerate(argv) if index and not word.startswith("-")), None)
    return index if index and _SCRIPT.search(argv[index]) else None


def _program_index(argv: Sequence[str]) -> int:
    has_interpreter = basename(argv[0]) in _RUNTIMES or is_script(argv)
    return (_script_index(argv) if has_interpreter else None) or 0


def program_word(argv: Sequence[str]) -> str:
    return argv[_program_index(argv)] if argv else ""


def own_words(argv: Sequence[str]) -> list[str]:
    """The arguments, less the interpreter and the program."""
    # A worker renames itself, so that argv[0] is "claude bg-spare".
    return [*basename(argv[0]).split()[1:], *argv[_program_index(argv) + 1 :]] if argv else []


def flag_values(words: Sequence[str]) -> Given:
    """Grouped by flag. One that has a value anywhere is not listed without."""
    values_of: dict[str, list[str | None]] = {}
    for flag, value in split(words, _SYNTAX)[0]:
        values_of.setdefault(flag, []).extend([] if value is None else [value])
    return [(flag, value) for flag, values in values_of.items() for value in values or [None]]


def read_arguments(argv: Sequence[str]) -> Invocation:
    words = own_words(argv)
    flags = {flag: value or "" for flag, value in flag_values(words)}
    _, positional = split(words, _SYNTAX)
    command, target = [*positional, None, None][:2]
    prints = "-p" in flags or "--print" in flags
    resumed = None if "--fork-session" in flags else flags.get("--resume") or flags.get("-r")
    team, member = flags.get("--team-name"), flags.get("--agent-name")
    return Invocation(
        viewer=command if command in _VIEWERS and not prints else None,
        target=target if command == "attach" else None,
        is_utility=(command in _UTILITIES and not prints) or not _UTILITY_FLAGS.isdisjoint(flags),
        prints=prints,
        has_prompt=command is not None and (prints or command not in _VIEWERS | _UTILITIES),
        model=flags.get("--model"),
        autocompact=flags.get("--autocompact"),
        settings=_settings(flags.get("--settings")),
        setting_sources=flags.get("--setting-sources"),
        session_id=flags.get("--session-id") or resumed or None,
        teammate=(team, member) if team and member else None,
    )


def _settings(given: str | None) -> SettingsFile | str | None:
    if given and given.lstrip().startswith("{"):
        return decode(SETTINGS_FILE, given.encode(errors="replace"))
    return given
