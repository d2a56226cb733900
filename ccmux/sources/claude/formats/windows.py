"""The size of a model's context window. It is not on disk, so it is told, inferred or guessed."""

import re
from collections.abc import Mapping

from ccmux.model import Context

STANDARD = 200_000
EXTENDED = 1_000_000
VARIABLES = (
    "ANTHROPIC_BASE_URL",
    "ANTHROPIC_DEFAULT_OPUS_MODEL",
    "ANTHROPIC_DEFAULT_SONNET_MODEL",
    "ANTHROPIC_MODEL",
    "CLAUDE_CODE_DISABLE_1M_CONTEXT",
    "CLAUDE_CODE_MAX_CONTEXT_TOKENS",
    "CLAUDE_CODE_USE_BEDROCK",
    "CLAUDE_CODE_USE_FOUNDRY",
    "CLAUDE_CODE_USE_VERTEX",
    "DISABLE_COMPACT",
)
_MODEL = re.compile(r"claude-(?P<family>[a-z]+)(?:-(?P<major>\d{1,2})(?:-(?P<minor>\d{1,2}))?(?!\d))?")
_EXTENDED_SINCE = {"opus": (4, 7), "sonnet": (5, 0), "haiku": (5, 5), "fable": (0, 0), "mythos": (0, 0)}
_EXTENDABLE_SINCE = {"opus": (4, 6), "sonnet": (4, 0)}  # with `[1m]`, which may leave no trace
_NEVER = (100, 0)


def measure(
    tokens: int,
    model: str | None,
    requested: str | None,
    variables: Mapping[str, str],
    overrides: Mapping[str, int],
) -> Context:
    """`variables` are the process's own, with its `--model` argument as ANTHROPIC_MODEL."""
    model = model or ""
    told = overrides.get(model) or _told(model, requested or "", variables)
    window, estimated = (told, False) if told else _from_table(model, variables)
    if tokens > window:
        window, estimated = -(-tokens // EXTENDED) * EXTENDED, True
    return Context(tokens, window, round(100 * tokens / window), estimated)


def _is_set(variables: Mapping[str, str], name: str) -> bool:
    return variables.get(name, "").lower() in ("1", "true", "yes", "on")


def _told(model: str, requested: str, variables: Mapping[str, str]) -> int | None:
    is_claude = "claude" in model
    limit = variables.get("CLAUDE_CODE_MAX_CONTEXT_TOKENS", "")
    size = int(limit) if limit.isdecimal() and len(limit) < 12 else None
    if size and _is_set(variables, "DISABLE_COMPACT"):
        return size
    capped = _is_set(variables, "CLAUDE_CODE_DISABLE_1M_CONTEXT")
    if not capped and (requested.lower().endswith("[1m]") or _chose_extended(model, variables)):
        return EXTENDED
    if not is_claude:
        return size
    return STANDARD if capped else None


def _chose_extended(model: str, variables: Mapping[str, str]) -> bool:
    """A choice counts only while it names the model in use: `/model` may have changed it since."""
    for name in ("ANTHROPIC_MODEL", "ANTHROPIC_DEFAULT_OPUS_MODEL", "ANTHROPIC_DEFAULT_SONNET_MODEL"):
        chosen, suffix, _ = variables.get(name, "").lower().partition("[1m]")
        if suffix and chosen and model and (chosen in model.lower() or model.lower() in chosen):
            return True
    return False


def _from_table(model: str, variables: Mapping[str, str]) -> tuple[int, bool]:
    if (parts := _MODEL.search(model)) is None or parts["family"] not in _EXTENDED_SINCE:
        return STANDARD, "claude-3" not in model
    family, version = parts["family"], (int(parts["major"] or 0), int(parts["minor"] or 0))
    if version < _EXTENDED_SINCE[family]:
        return STANDARD, version >= _EXTENDABLE_SINCE.get(family, _NEVER)
    if family == "sonnet":
        capped = "ANTHROPIC_BASE_URL" in variables
    else:
        clouds = ("CLAUDE_CODE_USE_BEDROCK", "CLAUDE_CODE_USE_VERTEX", "CLAUDE_CODE_USE_FOUNDRY")
        capped = "anthropic." in model or any(_is_set(variables, name) for name in clouds)
    return (STANDARD if capped else EXTENDED), True
