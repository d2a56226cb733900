"""Ending a session, closing its pane and removing its worktree. All is looked at before anything is done."""

import os
import re
from typing import NamedTuple

from ccmux.actions.checkout import git_of, how_to_place
from ccmux.actions.keyboard import shown_box
from ccmux.actions.leftovers import close_pane, commands_inside, end_detached, sessions_below
from ccmux.actions.remote import require_local
from ccmux.errors import CcmuxError
from ccmux.git.command import Git, current_branch
from ccmux.git.losses import Losses, is_linked, losses_in
from ccmux.git.worktrees import remove_worktree
from ccmux.live import Live
from ccmux.model.session import AT_REST, BUSY, Session, State
from ccmux.sources.registry import PROGRAMS
from ccmux.system.checkouts import checkout_at
from ccmux.system.processes import ProcessTable, is_shell
from ccmux.text import some_of
from ccmux.tmux.places import pane_places


class Removal(NamedTuple):
    """Of a worktree."""

    git: Git
    branch: str | None
    losses: Losses  # its ignored files go, so the user must have agreed


def work_of(live: Live, session: Session) -> str | None:
    """What closing would cut short or drop, as the end of a sentence about the session."""
    if session.is_past or session.state is State.ENDED:
        return None
    if session.state in BUSY:
        return "is at work" if session.state is State.WORKING else "waits for an answer"
    if session.state not in AT_REST:
        return "may be at work"
    if session.background:
        commands = [command.summary or command.name for command in session.background]
        return f"has commands in the background: {some_of(commands)}"
    if below := sessions_below(live, session):
        return f"has other sessions running under it: {some_of(below)}"
    box = shown_box(live, session)
    return "has a draft in its input box" if box and (box.has_stash or not box.is_empty) else None


def removal_for(live: Live, session: Session) -> Removal:
    """Raises if its worktree must stay."""
    git = git_of(session)
    if not is_linked(git):
        raise CcmuxError(
            f"{git.directory} is no linked worktree, and ccmux removes no other checkout",
            "leave out --worktree",
        )
    return _checked(live, session, git)


def left_behind(live: Live, name: str) -> Session | None:
    """A worktree whose agent has gone, by the pane that rests in it, or by its folder or branch."""
    for pane in pane_places(live.server) if live.snapshot else ():
        checkout = checkout_at(pane.directory)
        is_free = is_shell(pane.command) and not any(pane.id in other.panes for other in live.sessions)
        if is_free and checkout and checkout.is_linked:
            folder = os.path.basename(checkout.top)
            if name in (pane.id, folder, checkout.branch):
                panes = (pane.id,) if name == pane.id else ()  # otherwise it may be any shell of the user's
                return Session(label=folder, cwd=checkout.top, panes=panes)
    return None


def close(live: Live, session: Session, removal: Removal | None, *, force: bool) -> list[str]:
    """Returns what stays against the user's expectation. `live` must be this thread's own."""
    require_local(session)
    name, is_open = session.shown_name, not session.is_past
    if not (is_open or removal):
        raise CcmuxError(f"{name} has ended already")
    live.look_again()  # the user may have been thinking for a while
    if is_open and (session := live.successor(session)).state is State.ENDED:
        raise CcmuxError(f"{name} has ended meanwhile")
    if not force and (work := work_of(live, session)):
        raise CcmuxError(f"{name} {work}", "--force closes it all the same")
    if session.job is None and any(
        process.pid == session.pid for process in ProcessTable().ancestors(os.getpid())
    ):
        raise CcmuxError(f"{name} cannot be closed by a command of its own", "run that in another pane")
    try:
        if removal:
            if git_of(session).directory != removal.git.directory:
                raise CcmuxError("it has left that worktree meanwhile")
            _require_no_new_loss(live, session, removal)
        if is_open:
            directory = session.cwd and ProcessTable().outer_path(session.pid, session.cwd)
            live.sources[session.program].ending(session)()
            end_detached(session, directory)
    except CcmuxError as error:
        raise CcmuxError(f"{name} was not closed: {error.cause}", error.advice) from None
    try:
        if removal:
            _require_no_new_loss(live, session, removal)  # it may have written as it ended
            remove_worktree(removal.git, removal.losses.lock)
    except CcmuxError as error:
        raise CcmuxError(f"{name} has ended, but its worktree could not be removed: {error.cause}") from None
    # Last, since this command may run there, and the server ends with its last pane.
    return list(filter(None, (close_pane(live, session, pane) for pane in session.panes)))


def _checked(live: Live, session: Session, git: Git) -> Removal:
    losses = losses_in(git)
    obstacles = list(losses.obstacles)
    others = [other for other in live.sessions if _outlasts(other, session)]
    if inside := [other.shown_name for other in others if _is_inside(other, git.directory)]:
        obstacles.append(f"has another session in it: {some_of(inside)}")
    if running := commands_inside(live, session, git.directory):
        obstacles.append(f"has a command running in another pane: {some_of(running)}")
    is_agents_lock = any(re.fullmatch(one.worktree_lock, losses.lock or "") for one in PROGRAMS.values())
    if losses.lock is not None and not is_agents_lock:
        obstacles.append(f"is locked{f': {losses.lock}' if losses.lock else ''}")
    if obstacles:
        raise CcmuxError(f"its worktree {'; it '.join(obstacles)}", "deal with that, or leave out --worktree")
    if moved := next((other for other in others if _may_have_moved(live, other, git.directory)), None):
        raise CcmuxError(
            f"{moved.shown_name} may be in its worktree, and does not show where it is", how_to_place(moved)
        )
    return Removal(git, current_branch(git), losses)


def _require_no_new_loss(live: Live, session: Session, agreed: Removal) -> None:
    if more := sorted(_checked(live, session, agreed.git).losses.ignored_files - agreed.losses.ignored_files):
        raise CcmuxError(f"its worktree has new ignored files: {some_of(more)}")


def _outlasts(other: Session, session: Session) -> bool:
    """Whether it goes on, on this machine, once that session has ended."""
    is_same = other.key == session.key or (session.id is not None and other.id == session.id and other.job)
    return not is_same and other.is_local and not other.is_past and other.state is not State.ENDED


def _is_inside(session: Session, top: str) -> bool:
    directory = session.cwd and ProcessTable().outer_path(session.pid, session.cwd)
    return bool(directory and f"{os.path.realpath(directory)}/".startswith(f"{top}/"))


def _may_have_moved(live: Live, session: Session, top: str) -> bool:
    return session.is_cwd_a_guess and live.sources[session.program].may_have_moved_to(session, top)
