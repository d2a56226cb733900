"""The flags that a resume would lose. They are stored, so only values of a harmless form are kept."""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

_SWITCHES = frozenset(
    {"--dangerously-skip-permissions", "--allow-dangerously-skip-permissions", "--bare", "--brief", "--ide"}
    | {"--chrome", "--no-chrome", "--disable-slash-commands", "--restricted", "--safe-mode", "--verbose"}
    | {"--strict-mcp-config", "--ax-screen-reader"}
)
_WORD = re.compile(r"[\w.,:/\[\]-]{0,100}")
_TOOLS = re.compile(r"(([A-Z]|mcp__)[\w*-]*(\([\w ./:*~@-]*\))?([ ,]+|$))*|default")
_FORMS = {
    **dict.fromkeys(("--agent", "--autocompact", "--effort", "--fallback-model", "--permission-mode"), _WORD),
    "--setting-sources": _WORD,
    **dict.fromkeys(("--allowedTools", "--allowed-tools", "--disallowedTools", "--disallowed-tools"), _TOOLS),
    "--tools": _TOOLS,
}
_PATHS = frozenset(
    {"--add-dir", "--agents", "--mcp-config", "--plugin-dir", "--settings"}
    | {"--system-prompt-file", "--append-system-prompt-file"}
)
_NEVER_KEPT = frozenset({"--system-prompt", "--append-system-prompt", "--plugin-url"})
_MODES_THAT_SURVIVE = ("acceptEdits", "plan", "default", "manual")  # and may have been left since


class KeptFlags(NamedTuple):
    words: tuple[str, ...] = ()
    dropped: tuple[str, ...] = ()

    @property
    def skips_permissions(self) -> bool:
        return any("skip-permissions" in word or word == "bypassPermissions" for word in self.words)


def kept_flags(given: Mapping[str, Sequence[str]], exists: Callable[[str], bool]) -> KeptFlags:
    """A path counts only if it exists: what stands in its place may be inline settings, or a prompt."""
    words, dropped = [], []
    for flag, values in given.items():
        if flag in _SWITCHES:
            words.append(flag)
        elif flag in _NEVER_KEPT:
            dropped.append(flag)
        elif flag in _PATHS or flag in _FORMS:
            is_safe = exists if flag in _PATHS else _FORMS[flag].fullmatch
            safe = list(filter(is_safe, values))
            dropped += [flag] if len(safe) < len(values) else []
            lost = (one for one in safe if flag != "--permission-mode" or one not in _MODES_THAT_SURVIVE)
            words += [word for value in lost for word in (flag, value)]
    return KeptFlags(tuple(words), tuple(dropped))
