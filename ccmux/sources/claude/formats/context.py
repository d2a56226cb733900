"""The window that Claude Code counts a context against. It comes from the setup, or is a guess."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from ccmux.config import token_count
from ccmux.model.session import Context
from ccmux.sources.claude.formats import versions
from ccmux.sources.claude.formats.settings import CLOUDS, Setup
from ccmux.sources.claude.formats.versions import Version

STANDARD = 200_000
EXTENDED = 1_000_000
_USUAL_COMPACTION = 400_000  # for the models that have the extended window by default
_LEAST_COMPACTION = 100_000
_OVERSHOOT = 1.1  # one response can take the context past the point of compaction
_MODEL = re.compile(r"claude-(?P<family>[a-z]+)(?:-(?P<major>\d{1,2})(?:-(?P<minor>\d{1,2}))?(?!\d))?")
_EXTENDED_SINCE = {"opus": (4, 7), "sonnet": (5, 0), "haiku": (5, 5), "fable": (0, 0), "mythos": (0, 0)}
_EXTENDABLE_SINCE = {"opus": (4, 6), "sonnet": (4, 0)}  # with `[1m]`, which may leave no trace
_NEVER = (100, 0)


class _Window(NamedTuple):
    size: int
    is_guess: bool = False


def measure(
    tokens: int,
    model: str | None,
    requested: str | None,
    version: Version,
    setup: Setup,
    overrides: Mapping[str, int],
    told: int | None = None,
) -> Context:
    """`told` is the model's full window, if Claude Code has said it."""
    model = model or ""
    if model in overrides:
        window = _Window(overrides[model])
    else:
        window = (
            _Window(told)
            if told
            else _from_setup(model, requested or "", setup) or _from_table(model, version, setup)
        )
        if version >= versions.COUNTS_TO_COMPACTION_SINCE:
            window = _up_to_compaction(window, tokens, model, setup)
    if tokens > window.size:
        window = _Window(-(-tokens // EXTENDED) * EXTENDED, is_guess=True)
    return Context(tokens, window.size, round(100 * tokens / window.size), window.is_guess)


def _from_setup(model: str, requested: str, setup: Setup) -> _Window | None:
    limit = token_count(setup.variables.get("CLAUDE_CODE_MAX_CONTEXT_TOKENS"))
    if limit and setup.is_set("DISABLE_COMPACT"):
        return _Window(limit)
    is_capped = setup.is_set("CLAUDE_CODE_DISABLE_1M_CONTEXT")
    if not is_capped and (requested.lower().endswith("[1m]") or _chose_extended(model, setup)):
        return _Window(EXTENDED)
    if limit and "claude" not in model:
        return _Window(limit)
    return _Window(STANDARD) if is_capped else None


def _chose_extended(model: str, setup: Setup) -> bool:
    """A choice counts only while it names the model in use: `/model` may have changed it since."""
    aliases = (setup.variables.get(f"ANTHROPIC_DEFAULT_{family}_MODEL") for family in ("OPUS", "SONNET"))
    for choice in filter(None, (setup.model, *aliases)):
        chosen, suffix, _ = choice.lower().partition("[1m]")
        if suffix and chosen and model and (chosen in model.lower() or model.lower() in chosen):
            return True
    return False


def _family_and_number(model: str) -> tuple[str, tuple[int, int]] | None:
    if (parts := _MODEL.search(model)) is None or parts["family"] not in _EXTENDED_SINCE:
        return None
    return parts["family"], (int(parts["major"] or 0), int(parts["minor"] or 0))


def _is_extended_by_default(model: str) -> bool:
    known = _family_and_number(model)
    return known is not None and known[1] >= _EXTENDED_SINCE[known[0]]


def _from_table(model: str, version: Version, setup: Setup) -> _Window:
    if "claude-3" in model:
        return _Window(STANDARD)
    if (known := _family_and_number(model)) is None:
        is_extended = version >= versions.UNKNOWN_MODEL_IS_EXTENDED_SINCE
        return _Window(EXTENDED if is_extended else STANDARD, is_guess=True)
    family, number = known
    if not _is_extended_by_default(model):
        return _Window(STANDARD, is_guess=number >= _EXTENDABLE_SINCE.get(family, _NEVER))
    if family == "sonnet":
        is_capped = "ANTHROPIC_BASE_URL" in setup.variables and version < versions.GATEWAYS_UNCAPPED_SINCE
    else:
        is_capped = "anthropic." in model or any(map(setup.is_set, CLOUDS))
    return _Window(STANDARD if is_capped else EXTENDED, is_guess=True)


def _up_to_compaction(full: _Window, tokens: int, model: str, setup: Setup) -> _Window:
    choices = (file.auto_compact_enabled for file in setup.files)
    enabled = next((choice for choice in choices if choice is not None), True)
    if not enabled or setup.is_set("DISABLE_COMPACT") or setup.is_set("DISABLE_AUTO_COMPACT"):
        return full
    if (chosen := _chosen_compaction(model, setup)) is not None:
        return _Window(max(chosen, tokens), setup.is_edited) if chosen < full.size else full
    has_usual = _is_extended_by_default(model) and "CLAUDE_AUTOCOMPACT_PCT_OVERRIDE" not in setup.variables
    if has_usual and full.size > _USUAL_COMPACTION and tokens < _OVERSHOOT * _USUAL_COMPACTION:
        return _Window(max(_USUAL_COMPACTION, tokens), full.is_guess)
    return full


def _chosen_compaction(model: str, setup: Setup) -> int | None:
    """The variable, then the argument, then each file: first its setting for the model, then its own."""
    if size := token_count(setup.variables.get("CLAUDE_CODE_AUTO_COMPACT_WINDOW")):
        return max(size, _LEAST_COMPACTION)
    if setup.autocompact:
        return token_count(setup.autocompact)  # "auto" is none
    for file in setup.window_files:
        for settings in (file.model_settings.get(model), file):
            size = settings.auto_compact_window if settings else None
            if size and _LEAST_COMPACTION <= size <= EXTENDED:
                return size
    return None
