"""The versions of Claude Code at which its behaviour was seen to change."""

from functools import lru_cache

Version = tuple[int, ...]  # empty where it is not known

OWN_FOLDER_SINCE = (2, 1, 100)  # earlier versions may have no `subagents/`
TITLE_SPINS_SINCE = (2, 1, 100)
SESSION_FILE_SINCE = (2, 1, 100)
STATUS_SINCE = (2, 1, 150)  # in the session file
LOCAL_SETTINGS_AT_ROOT_SINCE = (2, 1, 211)  # before, only those of the starting directory counted
EXIT_RECORDED_SINCE = (2, 1, 250)
GATEWAYS_UNCAPPED_SINCE = (2, 1, 300)  # before, Sonnet behind a base URL had the standard context window
UNKNOWN_MODEL_IS_EXTENDED_SINCE = (2, 1, 328)  # the earliest that was tried
COUNTS_TO_COMPACTION_SINCE = (2, 1, 336)  # before, the percentage was of the full context window
NEWEST_KNOWN = (2, 1, 358)


@lru_cache(maxsize=64)
def release(version: str | None) -> Version:
    parts = (version or "").partition("-")[0].split(".")
    return tuple(int(part) for part in parts if part.isdecimal() and len(part) < 9)
