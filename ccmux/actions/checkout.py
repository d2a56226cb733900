"""The checkout in which a session works, and what has changed there."""

import os
from collections.abc import Iterable
from contextlib import suppress

from ccmux.errors import CcmuxError
from ccmux.git.changes import count_changes, patch
from ccmux.git.command import Git, git_at_top, is_bare
from ccmux.git.search import Search
from ccmux.model.session import Changes, Session, State
from ccmux.sources.registry import PROGRAMS
from ccmux.system.checkouts import checkout_at
from ccmux.system.processes import ProcessTable


def directory_of(session: Session) -> str:
    """Raises rather than guess."""
    if not session.is_local:
        raise CcmuxError(
            f"{session.shown_name} is on {session.host or 'another machine'}", "run that command there"
        )
    if session.cwd is None:
        raise CcmuxError(f"the directory of {session.shown_name} is not known")
    if session.is_cwd_a_guess:
        raise CcmuxError(
            f"the pane of {session.shown_name} does not show in which directory it works",
            how_to_place(session),
        )
    return ProcessTable().outer_path(session.pid, session.cwd)


def how_to_place(session: Session) -> str | None:
    """What the user can do about a directory that is a guess."""
    if session.state is State.SUSPENDED:
        return "resume it with fg, or close it"
    return PROGRAMS[session.program].cwd_advice


def git_of(session: Session) -> Git:
    if session.is_past and not os.path.isdir(directory := directory_of(session)):
        raise CcmuxError(f"{directory} has gone", "if `close` has removed it, `resume` makes it again")
    return _beside([session], git_at_top(directory_of(session)))


def git_among(directory: str, sessions: Iterable[Session]) -> Git:
    """For a checkout or a bare repository, in which some of them may work."""
    if is_bare(directory):  # its worktrees name no repository
        return _beside((one for one in sessions if one.is_in_worktree and not one.repository), Git(directory))
    git, checkout = git_at_top(directory), checkout_at(directory)
    return _beside((one for one in sessions if checkout and one.repository == checkout.main), git)


def _beside(sessions: Iterable[Session], git: Git) -> Git:
    """If one of them works there from a container, it must not get to run commands outside."""
    pids = (one.pid for one in sessions if one.is_local and one.pid)
    return git.confined() if any(map(ProcessTable().is_contained, pids)) else git


def patch_of(session: Session, *, with_binaries: bool = False, begun: Search | None = None) -> bytes:
    if session.host:
        from ccmux.actions.remote import run_there  # only a host's session pays for ssh

        return run_there(session, "diff").encode()
    return patch(git_of(session), with_binaries=with_binaries, begun=begun)


def changes_of(session: Session) -> Changes | None:
    """None unless it is in a checkout on this machine."""
    with suppress(CcmuxError):
        return count_changes(git_of(session))
    return None
