"""Where Claude Code keeps things below its config directory."""

import re
from collections.abc import Iterable, Mapping
from functools import lru_cache
from posixpath import basename, dirname, join, normpath

CONFIG_VARIABLES = ("CLAUDE_CONFIG_DIR", "HOME", "CLAUDE_CODE_PROJECT_DIR_NAME")
_LONGEST_FOLDER = 200
_DRIVE = re.compile(r"^[A-Za-z]--")
_AGENT_FILE = re.compile(r"agent-(?P<id>[^.]+)\.(?:jsonl|meta\.json)")


def config_dir(variables: Mapping[str, str], cwd: str) -> str | None:
    """The config directory of a process with these variables."""
    if chosen := variables.get("CLAUDE_CONFIG_DIR"):
        return normpath(join(cwd, chosen))
    return join(home, ".claude") if (home := variables.get("HOME")) else None


@lru_cache(maxsize=1024)
def folder_of(cwd: str) -> str:
    """The folder under `projects/` for a directory. The name is lossy, so never decode it."""
    units = memoryview(cwd.encode("utf-16-le", "replace")).cast("H")
    name = re.sub(r"[^A-Za-z0-9]", "-", "".join(map(chr, units)))
    return name if len(name) <= _LONGEST_FOLDER else f"{name[:_LONGEST_FOLDER]}-{_hash(units)}"


def name_from_folder(folder: str) -> str | None:
    """What to call a project whose directory is not on record."""
    words = [word for word in _DRIVE.sub("", folder).split("-") if word]
    return "-".join(words[-3:]) or None


def _hash(units: Iterable[int]) -> str:
    """The magnitude of a signed 32-bit polynomial hash, in base 36."""
    number = 0
    for unit in units:
        number = (number * 31 + unit) % 2**32
    number, digits = min(number, 2**32 - number), ""
    while number:
        number, digit = divmod(number, 36)
        digits = "0123456789abcdefghijklmnopqrstuvwxyz"[digit] + digits
    return digits


def is_safe_id(text: str) -> bool:
    """Whether an id from a file or an argument can be part of a path."""
    return re.fullmatch(r"[\w-]{1,200}", text) is not None


def is_transcript(name: str) -> bool:
    """An agent's file carries its parent's session id, but is no session."""
    return name.endswith(".jsonl") and not name.startswith("agent-")


def is_subagent_file(path: str) -> bool:
    return agent_id(basename(path)) is not None


def session_id(transcript: str) -> str:
    return basename(transcript).removesuffix(".jsonl")


def project_folder(transcript: str) -> str:
    return basename(dirname(transcript))


def project_directory(transcript: str, first: str | None, last: str | None) -> str | None:
    """Chosen from the directories of its first and last records, which differ after a `cd` in Bash."""
    matching = (cwd for cwd in (first, last) if cwd and folder_of(cwd) == project_folder(transcript))
    return next(matching, first or last)


def config_dir_of(transcript: str) -> str:
    return dirname(dirname(dirname(transcript)))


def subagents_dir(transcript: str) -> str:
    return join(dirname(transcript), session_id(transcript), "subagents")


def agent_id(name: str) -> str | None:
    """The agent that a file of this name belongs to. Compaction writes such files too."""
    match = _AGENT_FILE.fullmatch(name)
    return match["id"] if match and not match["id"].startswith("acompact-") else None
