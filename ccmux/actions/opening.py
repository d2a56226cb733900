"""Starting an agent in a pane. The command is typed at the user's shell, to which they return afterwards."""

import os
import shlex
import time
from collections.abc import Collection, Mapping, Sequence
from contextlib import AbstractContextManager

from ccmux.actions.far import attach_words
from ccmux.errors import CcmuxError
from ccmux.model import BUSY, Session, State
from ccmux.monitor.feed import Feed
from ccmux.reopening import Reopening
from ccmux.sources.registry import PROGRAMS
from ccmux.system.loop import wait_until
from ccmux.system.processes import ProcessTable, is_computing
from ccmux.system.stored import locked
from ccmux.tmux.keyboard import Keyboard
from ccmux.tmux.lock import lock_window
from ccmux.tmux.places import new_window
from ccmux.tmux.server import Server

_CLEAR_LINE = "\x05\x15"  # C-e C-u, or something half typed would become part of the command
_SECOND_LOOK = 0.05
_LONGEST_SHELL_START = 10.0
_LONGEST_AGENT_START = 20.0
_STEADY = 3.0  # a process that has not said what it does is given this long to change its id


def one_at_a_time(server: Server) -> AbstractContextManager[None]:
    """Held from the look at what is open until what was started can be seen, so nothing opens twice."""
    return locked(os.path.dirname(server.socket))


def command_text(words: Sequence[str], variables: Mapping[str, str]) -> str:
    return " ".join(
        [*(f"{name}={shlex.quote(value)}" for name, value in variables.items()), shlex.join(words)]
    )


def attach_command(session: Session) -> Sequence[str] | None:
    """What shows a session that has no pane here: a job, or one in a host's tmux."""
    return attach_words(session) if session.host else PROGRAMS[session.program].attach_command(session)


def resume_command(conversation: Reopening) -> str:
    program = PROGRAMS.get(conversation.program)
    if program is None or program.resume is None:
        raise CcmuxError(f"this ccmux cannot resume a session of {conversation.program}")
    return command_text([*program.resume, conversation.id, *conversation.flags], conversation.variables)


def require_reopenable(conversation: Reopening) -> None:
    if conversation.sandboxed:
        raise CcmuxError("it ran in a sandbox, which ccmux cannot set up")
    if not os.path.isdir(conversation.directory):
        raise CcmuxError(f"its directory is missing: {conversation.directory}")
    if not os.path.exists(conversation.transcript):
        raise CcmuxError(f"its transcript is missing: {conversation.transcript}")


def run_at_prompt(server: Server, pane: str, command: str, directory: str | None) -> None:
    pid = server.expand("#{pane_pid}", pane)

    def is_at_prompt() -> bool:
        is_idle = pid.isdecimal() and not is_computing(int(pid))
        return is_idle and ProcessTable().is_at_prompt(int(pid), keyboard.aim())

    def stays_at_prompt() -> bool:
        """Between two commands of its start-up files, a shell seems to be there too."""
        was_there = is_at_prompt()
        time.sleep(_SECOND_LOOK)
        return was_there and is_at_prompt()

    with lock_window(server, pane) as lock:
        keyboard = Keyboard(lock)
        if not wait_until(stays_at_prompt, _LONGEST_SHELL_START):
            raise CcmuxError(f"pane {pane} is not at a shell's prompt")
        if directory and server.expand("#{pane_current_path}", pane) != os.path.realpath(directory):
            command = f"cd {shlex.quote(directory)} && {command}"
        if any(character < " " or character == "\x7f" for character in command):
            raise CcmuxError("its command has a control character, which a shell would take for a key")
        if not keyboard.press(f"{_CLEAR_LINE}{command}\r"):
            raise CcmuxError(f"pane {pane} is no longer at a shell's prompt")


def run_in_new_window(server: Server, session_id: str, command: str, directory: str | None) -> str:
    directory = directory if directory and os.path.isdir(directory) else None
    pane = new_window(server, session_id, directory)
    run_at_prompt(server, pane, command, directory)
    return pane


def live(sessions: Sequence[Session]) -> dict[str | None, Session]:
    """By id."""
    return {one.id: one for one in sessions if one.pid or one.job or one.state in BUSY}


def wait_until_open(feed: Feed, ids: Collection[str]) -> set[str]:
    """Returns those that were seen."""
    first_seen: dict[str, float] = {}

    def all_are_settled() -> bool:
        now, sessions = time.monotonic(), live(feed.look_again())
        first_seen.update({key: now for key in ids if key in sessions and key not in first_seen})
        sure = {key for key, one in sessions.items() if one.state is not State.UNKNOWN}
        return all(key in sure or now > first_seen.get(key, now) + _STEADY for key in ids)

    wait_until(all_are_settled, _LONGEST_AGENT_START)
    return set(first_seen)
