"""The few of Claude Code's settings that ccmux needs. The files hold secrets, hence this allowlist."""

from collections.abc import Mapping, Sequence
from functools import reduce
from typing import Any

from msgspec import Struct, convert, defstruct, to_builtins
from msgspec.json import Decoder
from msgspec.structs import asdict

VARIABLES = (
    "ANTHROPIC_BASE_URL",
    "ANTHROPIC_DEFAULT_OPUS_MODEL",
    "ANTHROPIC_DEFAULT_SONNET_MODEL",
    "ANTHROPIC_MODEL",
    "CLAUDE_AUTOCOMPACT_PCT_OVERRIDE",
    "CLAUDE_CODE_AUTO_COMPACT_WINDOW",
    "CLAUDE_CODE_DISABLE_1M_CONTEXT",
    "CLAUDE_CODE_DISABLE_TERMINAL_TITLE",
    "CLAUDE_CODE_MAX_CONTEXT_TOKENS",
    "CLAUDE_CODE_SKIP_PROMPT_HISTORY",
    "CLAUDE_CODE_TASK_LIST_ID",
    "CLAUDE_CODE_USE_BEDROCK",
    "CLAUDE_CODE_USE_FOUNDRY",
    "CLAUDE_CODE_USE_VERTEX",
    "DISABLE_AUTO_COMPACT",
    "DISABLE_COMPACT",
)
CLOUDS = ("CLAUDE_CODE_USE_BEDROCK", "CLAUDE_CODE_USE_VERTEX", "CLAUDE_CODE_USE_FOUNDRY")
_Value = str | int | bool | None
_Variables = defstruct("_Variables", [(name, _Value, None) for name in VARIABLES], frozen=True)


class ModelSettings(Struct, frozen=True, rename="camel"):
    auto_compact_window: int | None = None


class SettingsFile(Struct, frozen=True, rename="camel"):
    model: str | None = None
    auto_compact_enabled: bool | None = None
    auto_compact_window: int | None = None
    model_settings: dict[str, ModelSettings] = {}
    env: _Variables | None = None  # type: ignore[valid-type]

    @property
    def names_a_window(self) -> bool:
        for_models = (one.auto_compact_window for one in self.model_settings.values())
        return any((self.auto_compact_window, *for_models))


SETTINGS_FILE = Decoder(SettingsFile)


class Setup(Struct, frozen=True, kw_only=True):
    """One process's settings: from its environment, its files and its arguments."""

    variables: Mapping[str, str] = {}
    files: Sequence[SettingsFile] = ()  # the one that counts most comes first
    model: str | None = None
    autocompact: str | None = None  # the argument
    # The same files, as they were when the process took its auto-compact window from them.
    window_files: Sequence[SettingsFile] = ()
    is_edited: bool = False  # a file that names a window has changed since the process read it

    def is_set(self, name: str) -> bool:
        return self.variables.get(name, "").lower() in ("1", "true", "yes", "on")

    @property
    def has_other_provider(self) -> bool:
        return "ANTHROPIC_BASE_URL" in self.variables or any(map(self.is_set, CLOUDS))


def merge(files: Sequence[SettingsFile]) -> SettingsFile | None:
    """Several files of one level count as one, key by key. The first has the last word."""
    if len(files) < 2:
        return next(iter(files), None)
    return convert(reduce(_filled_in, map(to_builtins, files)), SettingsFile)


def _filled_in(value: Any, other: Any) -> Any:
    if isinstance(value, dict) and isinstance(other, dict):
        return {key: _filled_in(value.get(key), other.get(key)) for key in value | other}
    return other if value is None else value


def combine(
    environment: Mapping[str, str], files: Sequence[SettingsFile], model: str | None, autocompact: str | None
) -> Setup:
    """Claude Code copies each file's `env` over its own environment, so there the files win."""
    variables = dict(environment)
    for file in reversed(files):
        if file.env is not None:
            variables |= {name: str(value) for name, value in asdict(file.env).items() if value is not None}
    models = (model, variables.get("ANTHROPIC_MODEL"), *(file.model for file in files))
    chosen = next(filter(None, models), None)
    return Setup(variables=variables, files=files, window_files=files, model=chosen, autocompact=autocompact)
