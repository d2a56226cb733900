"""The checkout in which a session works, and what has changed there."""

from contextlib import suppress

from ccmux.actions.remote import require_local, run_there
from ccmux.errors import CcmuxError
from ccmux.git.changes import count_changes, patch
from ccmux.git.command import Git, git_at_top
from ccmux.model.session import Changes, Session
from ccmux.system.processes import ProcessTable


def directory_of(session: Session) -> str:
    """As this process reaches it, which differs for a session in a container."""
    require_local(session)
    if session.cwd is None:
        raise CcmuxError(f"the directory of {session.shown_name} is not known")
    return ProcessTable().outer_path(session.pid, session.cwd) if session.pid else session.cwd


def git_of(session: Session) -> Git:
    git = git_at_top(directory_of(session))
    is_contained = session.pid is not None and ProcessTable().is_contained(session.pid)
    return git.without_filters() if is_contained else git  # or it could run commands outside


def patch_of(session: Session) -> bytes:
    return run_there(session, "diff").encode() if session.host else patch(git_of(session))


def changes_of(session: Session) -> Changes | None:
    """None unless it is in a checkout on this machine."""
    with suppress(CcmuxError):
        return count_changes(git_of(session))
    return None
