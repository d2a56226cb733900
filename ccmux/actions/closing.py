"""Ending a session, closing its pane and removing its worktree. All is looked at before anything is done."""

import os
import re
from contextlib import suppress
from typing import NamedTuple

from ccmux.actions.checkout import directory_of, git_of
from ccmux.actions.remote import require_local
from ccmux.errors import CcmuxError
from ccmux.git.command import Git, current_branch
from ccmux.git.losses import Losses, is_linked, losses_in
from ccmux.git.worktrees import remove_worktree
from ccmux.live import Live
from ccmux.model.session import AT_REST, BUSY, Session, State
from ccmux.model.times import is_since
from ccmux.sources.registry import PROGRAMS
from ccmux.system.loop import wait_until
from ccmux.system.processes import Process, ProcessTable, is_shell, terminal_of
from ccmux.text import some_of
from ccmux.tmux.capture import capture
from ccmux.tmux.places import pane_places

_LONGEST_RETURN = 3.0  # to the shell, through an agent's launcher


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
    if below := _sessions_below(live, session):
        return f"has other sessions running under it: {some_of(below)}"
    read_box = PROGRAMS[session.program].read_box if session.is_local else None
    screen = capture(live.server, session.pane) if session.pane and read_box else None
    box = read_box(screen, session) if read_box and screen else None
    return "has a draft in its input box" if box and (box.has_stash or not box.is_empty) else None


def removal_for(live: Live, session: Session) -> Removal:
    """Raises if its worktree must stay."""
    git = git_of(session)
    if not is_linked(git):
        raise CcmuxError(f"{git.directory} is no linked worktree, and ccmux removes no other checkout")
    return _checked(live, session, git)


def close(live: Live, session: Session, removal: Removal | None, *, force: bool) -> list[str]:
    """Returns what stays against the user's expectation. `live` must be this thread's own."""
    require_local(session)
    name, is_open = session.shown_name, not session.is_past
    if not (is_open or removal):
        raise CcmuxError(f"{name} has ended already")
    if is_open:  # the user may have been thinking for a while
        live.look_again()
        if (session := live.successor(session)).state is State.ENDED:
            raise CcmuxError(f"{name} has ended meanwhile")
    if not force and (work := work_of(live, session)):
        raise CcmuxError(f"{name} {work}", "--force closes it all the same")
    if session.job is None and any(
        process.pid == session.pid for process in ProcessTable().ancestors(os.getpid())
    ):
        raise CcmuxError(f"{name} cannot be closed by a command of its own")
    if removal:
        _require_no_new_loss(live, session, removal)
    if is_open:
        try:
            live.sources[session.program].ending(session)()
        except CcmuxError as error:
            raise CcmuxError(f"{name} was not closed: {error.cause}", error.advice) from None
    detached = (
        _detached(session, directory_of(session)) if is_open and session.cwd and session.started else []
    )
    names = some_of([f"{process.name} ({process.pid})" for process in detached])
    remarks = [f"these run on in its directory, with no terminal: {names}"] if detached else []
    try:
        if removal:
            _require_no_new_loss(live, session, removal)  # it may have written as it ended
            remove_worktree(removal.git, removal.losses.lock)
    except CcmuxError as error:
        raise CcmuxError(f"{name} has ended, but its worktree could not be removed: {error.cause}") from None
    # Last, since this command may run there, and the server ends with its last pane.
    return [*remarks, *filter(None, (_close_pane(live, session, pane) for pane in session.panes))]


def _checked(live: Live, session: Session, git: Git) -> Removal:
    losses, program = losses_in(git), PROGRAMS[session.program]
    obstacles = list(losses.obstacles)
    if inside := [
        other.shown_name for other in live.sessions if _is_other_inside(other, session, git.directory)
    ]:
        obstacles.append(f"has another session in it: {some_of(inside)}")
    if running := _commands_inside(live, session, git.directory):
        obstacles.append(f"has a command running in another pane: {some_of(running)}")
    if losses.lock is not None and not re.fullmatch(program.worktree_lock, losses.lock):
        obstacles.append(f"is locked{f': {losses.lock}' if losses.lock else ''}")
    if obstacles:
        raise CcmuxError(f"its worktree {'; it '.join(obstacles)}")
    return Removal(git, current_branch(git), losses)


def _require_no_new_loss(live: Live, session: Session, agreed: Removal) -> None:
    if more := sorted(_checked(live, session, agreed.git).losses.ignored_files - agreed.losses.ignored_files):
        raise CcmuxError(f"its worktree has new ignored files: {some_of(more)}")


def _sessions_below(live: Live, session: Session) -> list[str]:
    has_process = session.is_local and session.job is None and session.pid
    below = (
        {process.pid for process in ProcessTable().descendants(session.pid or 0)} if has_process else set()
    )
    others = (other for other in live.sessions if other.is_local and other.job is None)
    return [other.shown_name for other in others if other.pid != session.pid and other.pid in below]


def _commands_inside(live: Live, session: Session, top: str) -> list[str]:
    """A shell that only rests there loses nothing."""
    with_agents = {pane for other in live.sessions for pane in other.panes} | {*session.panes}
    own = {process.pid for process in ProcessTable().ancestors(os.getpid())} | {os.getpid()}
    panes = pane_places(live.server) if live.snapshot else []
    inside = (pane for pane in panes if f"{pane.directory}/".startswith(f"{top}/") and pane.pid not in own)
    return [pane.command for pane in inside if pane.id not in with_agents and not is_shell(pane.command)]


def _detached(session: Session, directory: str) -> list[Process]:
    """What it may have started with `nohup`. Nothing proves whose such a process is, so none is ended."""
    table, names = ProcessTable(), ("tmux", *PROGRAMS)
    later = (
        one for one in table.everyone() if is_since(one.started, session.started) and one.pid != os.getpid()
    )
    inside = (one for one in later if f"{table.cwd(one.pid)}/".startswith(f"{directory}/"))
    alone = (
        one
        for one in inside
        if not any(other.name.startswith(names) for other in (one, *table.ancestors(one.pid)))
    )
    return [one for one in alone if not is_shell(one.name) and terminal_of(one) is None]


def _is_other_inside(other: Session, session: Session, top: str) -> bool:
    is_same = other.key == session.key or (session.id is not None and other.id == session.id and other.job)
    if is_same or not other.is_local or not other.cwd or other.is_past or other.state is State.ENDED:
        return False
    return f"{os.path.realpath(directory_of(other))}/".startswith(f"{top}/")


def _is_users(process: Process, session: Session) -> bool:
    is_viewer = session.job is not None and re.match(PROGRAMS[session.program].command_pattern, process.name)
    is_for_the_prompt = is_shell(process.name) or process.name.startswith("gitstatusd")
    return process.pid != os.getpid() and (process.stopped or not (is_viewer or is_for_the_prompt))


def _close_pane(live: Live, session: Session, pane: str) -> str | None:
    """Unless something else of the user's runs there, such as an editor in whose terminal the agent was."""
    other: str | None = None

    def is_free() -> bool:
        nonlocal other
        facts = live.server.expand("#{pane_id} #{pane_dead} #{pane_pid}", pane)
        found, table = re.fullmatch(rf"{pane} 0 (\d+)", facts), ProcessTable()
        if found is None:
            other = None
        else:
            other = next(
                (one.name for one in table.descendants(int(found[1])) if _is_users(one, session)), None
            )
        return other is None

    with suppress(CcmuxError):  # the pane has gone with its agent, and the server with it
        if not wait_until(is_free, _LONGEST_RETURN):
            return f"pane {pane} stays, since {other} runs there"
        live.server.run(("kill-pane", "-t", pane), check=False)
    return None
