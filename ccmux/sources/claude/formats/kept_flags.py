"""Claude Code's flags, as `claude --help` lists them on 2.1.358, by what a resume needs of each."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

from msgspec.json import Decoder

from ccmux.sources.common.decoding import decode_exactly
from ccmux.sources.common.flags import FlagRules, without, word

_SKIP, _MAY_SKIP = "--dangerously-skip-permissions", "--allow-dangerously-skip-permissions"
_MODE, BYPASS = "--permission-mode", "bypassPermissions"
_MODES = ("plan", "dontAsk", "manual", "default", "acceptEdits", "auto", BYPASS)  # the strictest first
# A rule may hold anything in its brackets. Before them are only tools' names, or it may be a prompt.
_RULES = re.compile(r"[\s,]*+(?:(?:[A-Z*]|mcp__|default\b)[\w.:*-]*+[\s,]*+)*+(?:(?<=[\w*])\(.*)?", re.S)
_HARMLESS_SETTINGS = frozenset({"$schema", "model", "outputStyle", "effortLevel", "permissions", "sandbox"})
_CREDENTIAL = re.compile(
    r"""(bearer|authorization|token|key|secret|passw(or)?d)\\?["']?[=: ]+\\?["']?[\w.+/~-]"""
    r"""|://[^/\s]+@| (-u|--user)[ =]?\S+:[^*)]| -p\\?["']?\w{4}""",
    re.I,
)
_OBJECT = Decoder(dict[str, Any])


def _rules(value: str) -> str | None:
    return value if _RULES.fullmatch(value) else None


def _allowing_rules(value: str) -> str | None:
    """A rule may spell out a command with its password. Dropping it is safe: the session only asks more."""
    return None if _CREDENTIAL.search(value) else _rules(value)


def _inline_settings(value: str) -> str | None:
    """Only harmless keys, numbers and switches are kept: `env`, hooks and helpers can hold secrets."""
    settings = decode_exactly(_OBJECT, value.encode(errors="replace"))
    if settings is None or _CREDENTIAL.search(value):
        return None
    is_harmless = all(key in _HARMLESS_SETTINGS or isinstance(settings[key], int) for key in settings)
    return value if is_harmless else None


FLAGS = FlagRules(
    switches=frozenset(
        {_SKIP, _MAY_SKIP, "--bare", "--brief", "--ide", "--chrome", "--no-chrome"}
        | {"--restricted", "--safe-mode", "--verbose", "--strict-mcp-config", "--ax-screen-reader"}
        | {"--exclude-dynamic-system-prompt-sections", "--remote-control", "--disable-slash-commands"}
    ),
    values={
        **dict.fromkeys(("--agent", "--autocompact", "--effort", "--fallback-model", "--betas", _MODE), word),
        **dict.fromkeys(("--setting-sources", "--system-prompt-snapshot", "--teammate-mode"), word),
        **dict.fromkeys(("--remote-control", "--remote-control-session-name-prefix"), word),
        **dict.fromkeys(("--allowedTools", "--allowed-tools"), _allowing_rules),
        **dict.fromkeys(("--disallowedTools", "--disallowed-tools", "--tools"), _rules),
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
    return any(argument in (_SKIP, _MAY_SKIP) or BYPASS in argument for argument in words)


def stricter(mode: str | None, other: str | None) -> str | None:
    """A mode that is not known to ccmux gives way to one that is."""
    return next((known for known in _MODES if known in (mode, other)), mode or other)


def in_mode(words: Sequence[str], mode: str, *, is_newer: bool) -> tuple[str, ...]:
    """The flags that resume in `mode`. Unless it `is_newer` than the flags, the stricter mode wins."""
    given = BYPASS if _SKIP in words else dict(pairwise(words)).get(_MODE, "acceptEdits")
    is_stricter = mode in _MODES and given in _MODES and _MODES.index(mode) < _MODES.index(given)
    if mode == BYPASS or not (is_newer or is_stricter):  # that mode is given back only by its own flags
        return tuple(words)
    may_skip = [_MAY_SKIP] if not {_SKIP, _MAY_SKIP, BYPASS}.isdisjoint(words) else []
    return (*without(words, (_SKIP, _MAY_SKIP), (_MODE,)), *may_skip, _MODE, mode)
