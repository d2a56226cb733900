"""Which transcripts that no live process claims still count as sessions."""

from collections.abc import Iterable

from ccmux.sources.claude.formats.opening import Opening
from ccmux.times import is_before

_HELPER_FOLDERS = ("claude-plugins", "claude-mem")  # plugins run sessions of their own there
_PARTING_WRITE = 2.0  # /clear may add a last record to the old file just after it begins the new one


def is_helper_folder(folder: str) -> bool:
    return any(name in folder for name in _HELPER_FOLDERS)


def is_superseded(modified: float, others: Iterable[Opening]) -> bool:
    """Whether another session of the project began after this one's last update."""
    return any(
        is_before(modified - _PARTING_WRITE if other.after_clear else modified, other.created)
        for other in others
    )
