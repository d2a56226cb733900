"""Waiting until sessions reach a state."""

import time
from collections.abc import Sequence

from ccmux.actions.selecting import look_for, select
from ccmux.errors import CcmuxError
from ccmux.live import Live
from ccmux.model.session import Session, State
from ccmux.text import inert


def wait_for(
    live: Live, names: Sequence[str], wanted: Sequence[str], timeout: float | None, *, for_any: bool
) -> str | None:
    """With `for_any`, the label of the first that is in such a state. `live` must follow changes."""
    deadline, goal = None if timeout is None else time.monotonic() + timeout, " or ".join(wanted)
    look_for(live, *names, timeout=timeout)
    # By the label that each had at first: with no monitor, labels move up when a session ends.
    pending = {session.label: session for session in (_select(live, name) for name in names)}
    while True:
        reached = [label for label, session in pending.items() if _has_reached(session, wanted)]
        if for_any and reached:
            return reached[0]
        pending = {label: session for label, session in pending.items() if label not in reached}
        if not pending:
            return None
        ended = [label for label, session in pending.items() if _is_over(session)]
        if ended and (not for_any or len(ended) == len(pending)):
            they_were = "it was" if len(ended) == 1 else "they were"
            raise CcmuxError(f"{' and '.join(ended)} ended before {they_were} {goal}")
        remaining = None if deadline is None else deadline - time.monotonic()
        if remaining is not None and remaining <= 0:
            states = ", and ".join(f"{label} is still {session.state}" for label, session in pending.items())
            raise CcmuxError(f"{states}, not {goal}, after {timeout:g} s")
        live.wait(remaining)
        pending = {label: live.successor(session) for label, session in pending.items()}


def _select(live: Live, name: str) -> Session:
    """By its label, a job that finished long ago would pass for the session that is meant."""
    namesakes = {session.key for session in live.sessions if inert(session.label) == inert(name)}
    stale = namesakes & live.report.finished_jobs.keys()
    return select([session for session in live.sessions if session.key not in stale], name)


def _has_reached(session: Session, wanted: Sequence[str]) -> bool:
    # A job that has done its work may lose its process in the same moment.
    is_done = session.job is not None and session.job.state == "done" and session.state is State.ENDED
    return session.state in wanted or (is_done and State.IDLE in wanted)


def _is_over(session: Session) -> bool:
    is_lost_job = session.state is State.FAILED and session.job is not None and session.pid is None
    return session.state is State.ENDED or is_lost_job
