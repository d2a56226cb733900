"""`ccmux close`"""

import os
import signal
import sys
from argparse import Namespace
from os.path import basename

from ccmux.actions.closing import Removal, close, left_behind, removal_for, work_of
from ccmux.actions.remote import run_there
from ccmux.actions.selecting import find_to_act_on, latest_ended, matching
from ccmux.cli.context import open_live
from ccmux.cli.output import complain
from ccmux.errors import CcmuxError
from ccmux.git.worktrees import worktree_paths
from ccmux.live import Live
from ccmux.model.session import Session
from ccmux.system.checkouts import checkout_at
from ccmux.text import clean, some_of


def run(arguments: Namespace) -> None:
    live = open_live(arguments)
    try:
        session = find_to_act_on(live, arguments.session)
    except CcmuxError:
        is_ambiguous = bool(matching(live.sessions, arguments.session))
        if is_ambiguous or not arguments.worktree:
            raise
        if (left := left_behind(live, arguments.session)) is None:
            if ended := latest_ended(live, arguments.session):
                raise _has_ended(ended) from None
            raise
        session = left
    if session.host:
        run_there(session, "close", ["--worktree"] * arguments.worktree + ["--force"] * arguments.force)
        return
    try:
        removal = removal_for(live, session) if arguments.worktree else None
        if removal:
            _require_no_namesake(live, removal, arguments.session, session)
        if removal and removal.losses.ignored and (arguments.force or not work_of(live, session)):
            _require_consent(removal)
    except CcmuxError as error:
        raise CcmuxError(f"{session.shown_name} was not closed: {error.cause}", error.advice) from None
    signal.signal(signal.SIGHUP, signal.SIG_IGN)  # this terminal may go with the session
    for remark in close(live, session, removal, force=arguments.force):
        complain(remark)
    if removal and sys.stderr.isatty():
        complain(f"removed the worktree {removal.git.directory}")
    if session.is_in_worktree and session.id and not removal and sys.stderr.isatty():
        complain(f"the worktree of {session.shown_name} stays; {_how_to_remove(session)}")


def _has_ended(session: Session) -> CcmuxError:
    checkout = checkout_at(os.path.realpath(session.cwd)) if session.cwd else None
    if checkout and checkout.is_linked:
        return CcmuxError(f"{session.shown_name} has ended", _how_to_remove(session))
    return CcmuxError(f"{session.shown_name} has ended, and has left no worktree where it last worked")


def _how_to_remove(session: Session) -> str:
    return f"to remove its worktree, run: ccmux close {session.short_id} --worktree"


def _require_no_namesake(live: Live, removal: Removal, name: str, session: Session) -> None:
    """A session that has moved keeps the name of the worktree that it has left."""
    directory, linked = removal.git.directory, worktree_paths(removal.git)[1:]
    began_in = None if session.is_past else live.sources[session.program].began_in(session)
    if began_in and (checkout := checkout_at(began_in)) and checkout.is_linked:
        linked.append(checkout.top)
    if name != (folder := basename(directory)) and name in map(basename, linked):
        raise CcmuxError(
            f"it now works in {directory}, and {name} is another worktree",
            f"to remove {folder}, run: ccmux close {session.pane or session.short_id} --worktree",
        )


def _require_consent(removal: Removal) -> None:
    if not (sys.stdin and sys.stdin.isatty() and sys.stderr.isatty()):
        raise CcmuxError(
            f"its worktree has ignored files that would be lost: {some_of(removal.losses.ignored)}",
            "delete them, or run this on a terminal to be asked",
        )
    print(
        "These ignored files exist only in the worktree:",
        *map(clean, removal.losses.ignored),
        sep="\n  ",
        file=sys.stderr,
    )
    print("Delete them with it? [y/N] ", end="", file=sys.stderr, flush=True)
    if sys.stdin.readline().strip().lower() not in ("y", "yes"):
        raise CcmuxError("you have not agreed")
