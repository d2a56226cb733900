"""What it takes to open a session again: its id and directory, and what its process was started with."""

import os
import re
import shutil
from collections.abc import Collection
from functools import partial

from msgspec.structs import replace

from ccmux.model.program import Program
from ccmux.model.restore import Reopening, digest
from ccmux.model.session import Kind, Session
from ccmux.sources.common.argv import Given
from ccmux.sources.common.config_dirs import variables_for
from ccmux.sources.common.flags import FlagRules, kept_flags, plain_url
from ccmux.system.confinement import confinement
from ccmux.system.process_readers.base import Process
from ccmux.system.processes import ProcessTable

_ID = re.compile(r"\w[\w-]{0,199}")  # it becomes an argument, and must not pass for a flag
_SECRET_NAME = re.compile(r"KEY|TOKEN\b|TOKEN_|SECRET|PASS|HEADERS|PROXY", re.I)
_CHOICE_NAME = re.compile(r"_(MODEL|REGION|PROFILE|PROJECT_ID)\b")
_CHOICE = re.compile(r"[\w.:/\[\]@-]{1,200}")
_SWITCH = re.compile(r"\d{1,7}|true|false|yes|no|on|off", re.I)
_PASSING = ("/dev/", "/proc/")  # such as the pipe of `<(…)`


def plain_reopening(session: Session, program: Program) -> Reopening | None:
    """As the agent's own resume would open it. None if it is not one that a user would resume."""
    # An inner tmux has a record of its own.
    is_users_own = session.kind in (Kind.INTERACTIVE, Kind.RECENT) and not session.is_nested
    if not (is_users_own and session.id and _ID.fullmatch(session.id) and session.cwd and session.transcript):
        return None
    return Reopening(
        program=program.name,
        id=session.id,
        directory=session.cwd,
        transcript=session.transcript,
        variables=variables_for(program, session.config_dir),
    )


def with_launch(
    session: Session,
    program: Program,
    process: Process,
    executable: str,
    given: Given,
    rules: FlagRules,
    more_variables: Collection[str] = (),
    worker: Process | None = None,
) -> Reopening | None:
    """None also if the process has just ended, and can tell no more.

    A `worker` is another process that talks to the provider for it, and so has the variables that count.
    """
    if (conversation := plain_reopening(session, program)) is None:
        return None
    table = ProcessTable()
    names = "|".join([program.account_variables, program.limit_variables, *map(re.escape, more_variables)])
    environment = table.variables((worker or process).pid, names)
    environment |= table.variables(process.pid, f"PWD|PATH|{program.config_variable}")
    cwd, is_contained = table.cwd(process.pid), table.is_contained(process.pid)
    wrapper = confinement(process.pid, program.name)
    if not all(table.read(pid) for pid in {process.pid, (worker or process).pid}):
        return None
    # With a worktree of its own, it has left the directory from which its paths were meant.
    start, path = environment.pop("PWD", None), environment.pop("PATH", None)
    kept = kept_flags(given, rules, partial(_existing, directories=list(filter(None, (start, cwd)))))
    # As it was given, even if it is the usual one: Claude Code then keeps its account in another place.
    config = environment.pop(config_variable := program.config_variable or "", "")
    given_config = {config_variable: config} if os.path.isabs(config) else {}
    is_hidden = len(process.argv) > 1 and not any(process.argv[1:])  # by a title that it gave itself
    unknown = ["flags that it hid"] if is_hidden or not process.argv else []
    unknown += ["variables that it hid"] if path is None else []
    storable = {name: value for name, value in environment.items() if _is_harmless(name, value)}
    secrets = dict.fromkeys(more_variables, "") | environment
    return replace(
        conversation,
        variables=storable | conversation.variables | given_config,
        digests={
            name: digest(conversation.id, value) for name, value in secrets.items() if name not in storable
        },
        flags=kept.words,
        dropped=(*kept.dropped, *unknown),
        executable=_found(executable, path or "", start or cwd or "/"),
        wrapper=wrapper,
        sandboxed=is_contained,
        started=process.started,
    )


def _is_harmless(name: str, value: str) -> bool:
    if _SECRET_NAME.search(name):
        return False
    is_choice = _CHOICE_NAME.search(name) and _CHOICE.fullmatch(value)
    return bool(is_choice or _SWITCH.fullmatch(value) or plain_url(value))


def _existing(path: str, directories: Collection[str]) -> str | None:
    candidates = (os.path.join(directory, os.path.expanduser(path)) for directory in directories)
    found = next(filter(os.path.exists, candidates), None)
    if found is None or os.path.normpath(found).startswith(_PASSING):
        return None
    return os.path.realpath(found) if ".." in found else os.path.normpath(found)


def _found(executable: str, path: str, directory: str) -> str | None:
    return _existing(executable, [directory]) if "/" in executable else shutil.which(executable, path=path)
