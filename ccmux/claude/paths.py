"""Where Claude Code keeps things below its config directory."""

import re
from collections.abc import Mapping
from os.path import basename, dirname, join, normpath

HOME_VARIABLES = ("CLAUDE_CONFIG_DIR", "HOME", "CLAUDE_CODE_PROJECT_DIR_NAME")
_LONGEST_FOLDER = 200
_AGENT_FILE = re.compile(r"agent-(?P<id>[^.]+)\.(?:jsonl|meta\.json)")


def config_dir(variables: Mapping[str, str], cwd: str) -> str | None:
    """The config directory of a process with these variables."""
    if chosen := variables.get("CLAUDE_CONFIG_DIR"):
        return normpath(join(cwd, chosen))
    return join(home, ".claude") if (home := variables.get("HOME")) else None


def is_folder_of(folder: str, cwd: str) -> bool:
    """Whether a folder under `projects/` can be that of `cwd`. The name is lossy: never decode it."""
    # Claude Code replaces UTF-16 units, so an emoji gives two dashes.
    name = re.sub(r"[^A-Za-z0-9]", lambda match: "--" if match[0] > "\uffff" else "-", cwd)
    if len(name) > _LONGEST_FOLDER:
        return folder.startswith(name[:_LONGEST_FOLDER] + "-")  # a hash follows
    return folder == name


def is_transcript(name: str) -> bool:
    """An agent's file carries its parent's session id, but is no session."""
    return name.endswith(".jsonl") and not name.startswith("agent-")


def session_id(transcript: str) -> str:
    return basename(transcript).removesuffix(".jsonl")


def project_folder(transcript: str) -> str:
    return basename(dirname(transcript))


def subagents_dir(transcript: str) -> str:
    return join(dirname(transcript), session_id(transcript), "subagents")


def agent_id(name: str) -> str | None:
    """The agent that a file of this name belongs to. Compaction writes such files too."""
    match = _AGENT_FILE.fullmatch(name)
    return match["id"] if match and not match["id"].startswith("acompact-") else None
