"""How to open a Claude Code session again as it was."""

import os
from collections.abc import Mapping

from ccmux.model import Kind, Session
from ccmux.reopening import Reopening
from ccmux.sources.claude.formats import paths
from ccmux.sources.claude.formats.commandline import own_words, split_flags
from ccmux.sources.claude.formats.kept_flags import kept_flags
from ccmux.sources.claude.processes import ClaudeProcess


def reopening(
    session: Session, claude: ClaudeProcess | None, variables: Mapping[str, str]
) -> Reopening | None:
    directory = session.cwd
    is_users_own = session.kind in (Kind.INTERACTIVE, Kind.RECENT) and not (
        claude and claude.invocation.teammate
    )
    if not (
        is_users_own and session.id and paths.is_safe_id(session.id) and directory and session.transcript
    ):
        return None
    given, _ = split_flags(own_words(claude.process.argv) if claude else [])
    kept = kept_flags(given, lambda path: os.path.exists(os.path.join(directory, path)))
    return Reopening(
        program=session.program,
        id=session.id,
        directory=directory,
        transcript=session.transcript,
        variables=dict(variables),
        flags=kept.words,
        dropped=kept.dropped,
        skips_permissions=kept.skips_permissions,
        sandboxed=claude is not None and claude.inner_pid != claude.process.pid,
    )
