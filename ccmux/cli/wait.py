"""`ccmux wait`"""

import time
from argparse import Namespace
from collections.abc import Mapping

from ccmux.cli.selection import open_feed, select
from ccmux.errors import CcmuxError
from ccmux.model import Kind, Session, State
from ccmux.render.text import inert


def run(arguments: Namespace) -> None:
    deadline = None if arguments.timeout is None else time.monotonic() + arguments.timeout
    feed = open_feed(arguments, follow=True, with_finished_jobs=True)
    # By its label, a job that finished long ago would pass for the session that is meant.
    sessions = [
        one
        for one in feed.look()
        if one.key not in feed.report.finished_jobs or inert(one.label) != inert(arguments.session)
    ]
    session = select(sessions, arguments.session)
    wanted, label = arguments.until, session.label
    goal = " or ".join(wanted)
    while not _has_reached(session, wanted):
        is_lost_job = session.state is State.FAILED and session.job and not session.pid
        if session.state is State.ENDED or is_lost_job:
            raise CcmuxError(f"{label} ended before it was {goal}")
        remaining = None if deadline is None else deadline - time.monotonic()
        if remaining is not None and remaining <= 0:
            raise CcmuxError(f"{label} is still {session.state}, not {goal}, after {arguments.timeout:g} s")
        sessions = feed.wait(remaining)
        session = _successor(session, sessions, feed.report.successors) or Session(state=State.ENDED)


def _has_reached(session: Session, wanted: tuple[str, ...]) -> bool:
    # A job that has done its work may lose its process in the same moment.
    is_done = session.job is not None and session.job.state == "done" and session.state is State.ENDED
    return session.state in wanted or (is_done and State.IDLE in wanted)


def _successor(session: Session, sessions: list[Session], successors: Mapping[str, str]) -> Session | None:
    """The same process or job, whatever its id has become, or the job that has taken over."""
    if same := next((other for other in sessions if other.key == session.key), None):
        return same
    if session.kind is Kind.RECENT:  # a process may have claimed it
        return next((other for other in sessions if other.id == session.id), None)
    return next((other for other in sessions if other.key == successors.get(session.key)), None)
