"""`ccmux wait`"""

import time
from argparse import Namespace
from collections.abc import Sequence

from ccmux.actions.selecting import open_live, select
from ccmux.errors import CcmuxError
from ccmux.live import Live
from ccmux.model.session import Session, State
from ccmux.sources.base import FinishedJobs
from ccmux.text import clean, inert


def run(arguments: Namespace) -> None:
    deadline = None if arguments.timeout is None else time.monotonic() + arguments.timeout
    names = tuple(filter(None, arguments.sessions))
    live = open_live(arguments, follow=True, jobs=FinishedJobs(id_starts=names, from_now_on=True))
    live.look()
    # By the label that each had at first: with no monitor, labels move up when a session ends.
    pending = {one.label: one for one in (_select(live, name) for name in arguments.sessions)}
    wanted, goal = arguments.until, " or ".join(arguments.until)
    while True:
        reached = [label for label, session in pending.items() if _has_reached(session, wanted)]
        if arguments.any and reached:
            print(clean(reached[0]))
            return
        pending = {label: session for label, session in pending.items() if label not in reached}
        if not pending:
            return
        ended = [label for label, session in pending.items() if _is_over(session)]
        if ended and (not arguments.any or len(ended) == len(pending)):
            raise CcmuxError(
                f"{' and '.join(ended)} ended before {'it was' if len(ended) == 1 else 'they were'} {goal}"
            )
        remaining = None if deadline is None else deadline - time.monotonic()
        if remaining is not None and remaining <= 0:
            states = ", and ".join(f"{label} is still {session.state}" for label, session in pending.items())
            raise CcmuxError(f"{states}, not {goal}, after {arguments.timeout:g} s")
        live.wait(remaining)
        pending = {label: live.successor(session) for label, session in pending.items()}


def _select(live: Live, name: str) -> Session:
    """By its label, a job that finished long ago would pass for the session that is meant."""
    finished = live.report.finished_jobs
    return select(
        [one for one in live.sessions if one.key not in finished or inert(one.label) != inert(name)], name
    )


def _has_reached(session: Session, wanted: Sequence[str]) -> bool:
    # A job that has done its work may lose its process in the same moment.
    is_done = session.job is not None and session.job.state == "done" and session.state is State.ENDED
    return session.state in wanted or (is_done and State.IDLE in wanted)


def _is_over(session: Session) -> bool:
    is_lost_job = session.state is State.FAILED and session.job is not None and session.pid is None
    return session.state is State.ENDED or is_lost_job
