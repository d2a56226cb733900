"""Claude Code's flags, as `claude --help` lists them on 2.1.358, by what a resume needs of each."""

import re
from collections.abc import Sequence
from typing import Any

from msgspec.json import Decoder

from ccmux.sources.decoding import decode_exactly
from ccmux.sources.flags import FlagRules, without, word

_SKIP, _MAY_SKIP = "--dangerously-skip-permissions", "--allow-dangerously-skip-permissions"
_MODE, _BYPASS = "--permission-mode", "bypassPermissions"
# A rule may hold anything in its brackets. Before them are only tools' names, or it may be a prompt.
_RULES = re.compile(r"[\s,]*+(?:(?:[A-Z*]|mcp__|default\b)[\w.:*-]*+[\s,]*+)*+(?:\(.*)?", re.S)
_HARMLESS_SETTINGS = frozenset({"$schema", "model", "outputStyle", "effortLevel", "permissions", "sandbox"})
_OBJECT = Decoder(dict[str, Any])


def _rules(value: str) -> str | None:
    return value if _RULES.fullmatch(value) else None


def _inline_settings(value: str) -> str | None:
    """Others, such as `env`, hooks and helpers, can hold secrets."""
    settings = decode_exactly(_OBJECT, value.encode(errors="replace"))
    if settings is None:
        return None
    return (
        value
        if all(key in _HARMLESS_SETTINGS or isinstance(one, int) for key, one in settings.items())
        else None
    )


FLAGS = FlagRules(
    switches=frozenset(
        {
            _SKIP,
            _MAY_SKIP,
            "--bare",
            "--brief",
            "--ide",
            "--chrome",
            "--no-chrome",
            "--disable-slash-commands",
        }
        | {"--restricted", "--safe-mode", "--verbose", "--strict-mcp-config", "--ax-screen-reader"}
        | {"--exclude-dynamic-system-prompt-sections", "--remote-control"}
    ),
    values={
        **dict.fromkeys(("--agent", "--autocompact", "--effort", "--fallback-model", "--betas", _MODE), word),
        **dict.fromkeys(("--setting-sources", "--system-prompt-snapshot", "--teammate-mode"), word),
        **dict.fromkeys(("--remote-control", "--remote-control-session-name-prefix"), word),
        **dict.fromkeys(("--allowedTools", "--allowed-tools", "--tools"), _rules),
        **dict.fromkeys(("--disallowedTools", "--disallowed-tools"), _rules),
        "--settings": _inline_settings,
    },
    paths=frozenset(
        {"--add-dir", "--agents", "--mcp-config", "--plugin-dir", "--settings"}
        | {"--system-prompt-file", "--append-system-prompt-file"}
    ),
    unneeded=frozenset(
        {"--resume", "-r", "--continue", "-c", "--fork-session", "--session-id", "--from-pr", "--teleport"}
        | {"--model", "--name", "-n", "--worktree", "-w", "--tmux", "--file", "--prompt-suggestions"}
        | {"--debug", "-d", "--debug-file"}
    ),
)


def skips_permissions(words: Sequence[str]) -> bool:
    return not {_SKIP, _MAY_SKIP, _BYPASS}.isdisjoint(words)


def in_mode(words: Sequence[str], mode: str, *, is_newer: bool) -> tuple[str, ...]:
    """The flags for the mode that it was last in. `is_newer` says that it was so since they were given."""
    has_own_mode = _SKIP in words or _MODE in words
    if mode == _BYPASS or (has_own_mode and not is_newer):  # that mode is given back only by its own flags
        return tuple(words)
    may_skip = [_MAY_SKIP] if skips_permissions(words) else []
    return (*without(words, (_SKIP, _MAY_SKIP), (_MODE,)), *may_skip, _MODE, mode)
