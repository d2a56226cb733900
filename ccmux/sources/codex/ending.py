"""Ending a Codex session. Its turn, commands and subagents would go on in the daemon."""

from collections.abc import Callable, Iterable

from ccmux.errors import CcmuxError
from ccmux.model.session import AT_REST, Session
from ccmux.model.times import is_since
from ccmux.sources.codex.formats.thread import Thread
from ccmux.sources.codex.processes import Viewer, Worker
from ccmux.sources.codex.program import CODEX
from ccmux.system.ending import end_process, run_utility
from ccmux.system.processes import ProcessTable, program_of


def ending(
    session: Session, viewer: Viewer | None, daemon: Worker | None, pool: Iterable[Thread]
) -> Callable[[], None]:
    """`pool` has the threads that its pane may be showing."""
    is_in_daemon = daemon is not None and not (viewer and viewer.worker.threads)
    is_contained = daemon is not None and ProcessTable().is_contained(daemon.process.pid)
    codex = program_of(daemon.process.pid) if daemon and is_in_daemon and not is_contained else None
    starts = (command.tool.started for thread in pool for command in thread.commands.values())
    may_have_commands = not session.id and any(is_since(at, daemon and daemon.started) for at in starts)
    has_work = session.state not in AT_REST or bool(session.background) or may_have_commands
    has_threads = daemon is not None and any(daemon.threads.values())
    is_starting = session.id is None and not session.is_unrecorded
    if is_in_daemon and has_work and has_threads and not is_starting and not (codex and session.id):
        why = "its daemon is out of reach" if session.id else "ccmux cannot tell which thread is its own"
        raise CcmuxError(
            f"its work would go on in Codex's daemon, since {why}; stop that work in Codex first"
        )

    def end() -> None:
        if codex and daemon and session.id and daemon.threads.get(session.id):
            _unload(codex, session.id, session.config_dir or "")
        if viewer:
            end_process(viewer.worker.process.pid, is_shared=lambda process: "app-server" in process.argv)

    return end


def _unload(codex: str, thread_id: str, home: str) -> None:
    """Only archiving ends all of a thread (0.177.3). It also hides the thread, so it is undone at once."""
    variables = {CODEX.config_variable or "": home}
    try:
        run_utility([codex, "archive", thread_id], variables)
    finally:
        try:
            run_utility([codex, "unarchive", thread_id], variables)
        except CcmuxError as error:
            raise CcmuxError(
                error.cause, f"if it is missing from history, run: codex unarchive {thread_id}"
            ) from None
