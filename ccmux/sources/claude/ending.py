"""Ending a Claude Code session, or a background job."""

import shutil
from collections.abc import Callable
from functools import partial

from ccmux.errors import CcmuxError
from ccmux.model.session import Session
from ccmux.sources.claude.program import CLAUDE
from ccmux.sources.common.config_dirs import variables_for
from ccmux.system.ending import end_process, run_utility
from ccmux.system.process_readers.base import Process


def ending(session: Session) -> Callable[[], None]:
    if session.job is None:
        assert session.pid
        return partial(end_process, session.pid, _serves_jobs)
    if (claude := shutil.which(CLAUDE.name)) is None:  # after a signal, its supervisor would start it again
        raise CcmuxError(
            "only `claude stop` ends a job, and claude is not on the PATH", "add it, and try again"
        )
    return partial(run_utility, [claude, "stop", session.job.id], variables_for(CLAUDE, session.config_dir))


def _serves_jobs(process: Process) -> bool:
    words = " ".join(process.argv).split()[:3]  # it may have given itself a title
    return not {"daemon", "bg-pty-host", "--bg-pty-host", "bg-spare", "--bg-spare"}.isdisjoint(words)
