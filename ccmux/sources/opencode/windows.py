"""Each model's context window, from the catalogue that OpenCode has downloaded."""

import os
from collections.abc import Mapping
from functools import lru_cache

from msgspec import Struct
from msgspec.json import Decoder

from ccmux.sources.common.decoding import decode
from ccmux.sources.opencode.formats.state import Windows
from ccmux.system.files import read_small, revision


class _Limit(Struct):
    context: int = 0


class _Model(Struct):
    limit: _Limit | None = None


class _Provider(Struct):
    models: dict[str, _Model] = {}


class _Config(Struct):
    provider: dict[str, _Provider] = {}


def windows_for(variables: Mapping[str, str], overrides: Mapping[str, int]) -> Windows:
    """`variables` are those of its process."""
    home = variables.get("HOME") or os.path.expanduser("~")
    paths = (
        os.path.join(variables.get("XDG_CONFIG_HOME") or f"{home}/.config", "opencode/opencode.json"),
        os.path.join(variables.get("XDG_CACHE_HOME") or f"{home}/.cache", "opencode/models.json"),
    )

    def window(provider: str | None, model: str | None) -> int | None:
        sizes = (_size(path, revision(path), provider or "", model or "") for path in paths)
        return overrides.get(model or "") or next(filter(None, sizes), None)

    return window


@lru_cache(maxsize=64)
def _size(path: str, _revision: object, provider: str, model: str) -> int | None:
    """The catalogue has megabytes, so only the answer is kept."""
    if path.endswith("opencode.json"):
        providers = config.provider if (config := decode(Decoder(_Config), read_small(path))) else {}
    else:
        providers = decode(Decoder(dict[str, _Provider]), read_small(path)) or {}
    limit = providers.get(provider, _Provider()).models.get(model, _Model()).limit
    return limit.context if limit and limit.context > 0 else None
