"""The names of Codex's files. A thread begins in rollout-TIME-THREAD.jsonl, and goes on in
rollout-TIME-THREAD_ROLLOUT.jsonl after each rewind.
"""

import re
from posixpath import basename, dirname, join, normpath

ARCHIVE = "archived_sessions"
_ID = r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"
_NAME = re.compile(rf"(?:rollout-.*?)?(?P<thread>{_ID})(?:_(?P<rollout>{_ID}))?\.(?:jsonl|lock)")


def thread_id(path: str) -> str | None:
    """Of a rollout, or of a thread's lock."""
    found = _NAME.fullmatch(basename(path))
    return found["thread"] if found else None


def rollout_id(path: str) -> str:
    """The later of a thread's rollouts has the greater."""
    found = _NAME.fullmatch(basename(path))
    return found["rollout"] or found["thread"] if found else ""


def created(uuid: str) -> float:
    """A UUIDv7 begins with its time."""
    return int(uuid.replace("-", "")[:12], 16) / 1000


def home_of(rollout: str) -> str:
    is_archived = basename(dirname(rollout)) == ARCHIVE
    return normpath(join(rollout, "../.." if is_archived else "../../../../.."))
