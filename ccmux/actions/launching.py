"""Starting a conversation's agent in this terminal, in place of ccmux.

This runs at the user's shell, since only there can it see the variables that the agent would get. It starts
the program with its exact arguments, so no alias and no quoting comes between.
"""

import os
import re
import shutil
import signal
import sys
import termios
import time
from collections.abc import Iterator, Mapping
from contextlib import suppress

from ccmux.actions.shell import command_text
from ccmux.actions.wrappers import added_by_script
from ccmux.errors import CcmuxError
from ccmux.live import Live, open_by_id
from ccmux.model.program import Program
from ccmux.model.restore import Launch, Reopening, digest
from ccmux.sources.registry import PROGRAMS
from ccmux.system.files import read_small
from ccmux.text import clean, clean_lines
from ccmux.tmux import notes
from ccmux.tmux.commands import Command
from ccmux.tmux.names import CUT_OFF
from ccmux.tmux.server import Server

_LONGEST_SCRIPT = 64 << 10


def program_of(conversation: Reopening) -> Program:
    program = PROGRAMS.get(conversation.program)
    if program is None or program.resume is None:
        raise CcmuxError(f"this ccmux cannot resume a session of {conversation.program}", "upgrade ccmux")
    return program


def _resume_words(conversation: Reopening) -> list[str]:
    return [*(program_of(conversation).resume or ()), conversation.id, *conversation.flags]


def resume_command(conversation: Reopening) -> str:
    """As a user would type it. The variables that are set alike here are left out."""
    own = program_of(conversation).config_variable
    variables = {
        name: value
        for name, value in conversation.variables.items()
        if name == own or os.environ.get(name) != value
    }
    return command_text(_resume_words(conversation), variables)


def lost_limits(conversation: Reopening) -> Iterator[str]:
    """What may have restricted it, and cannot be given back in any shell."""
    for flag in conversation.dropped:
        if flag not in program_of(conversation).widening_flags:
            yield f"it was started with {flag}, which ccmux cannot give back"
    if conversation.wrapper or conversation.sandboxed:
        yield f"it ran under {conversation.wrapper or 'a sandbox'}, which ccmux cannot set up"


def _changed_variables(conversation: Reopening, environment: Mapping[str, str]) -> Iterator[str]:
    if conversation.digests is None:
        return
    program = program_of(conversation)
    of_account = (name for name in environment if re.fullmatch(program.account_variables, name))
    for name in sorted({*conversation.digests, *of_account} - conversation.variables.keys()):
        before, now = conversation.digests.get(name, ""), digest(conversation.id, environment.get(name, ""))
        if before and not now:
            yield f"{name} was set, and is not here"
        elif now and not before:
            yield f"{name} was not set, and is here"
        elif before != now:
            yield f"{name} had another value"


def launch(server: Server, what: Launch) -> None:
    """Returns only if it had to ask, and got no yes."""
    conversation = what.conversation
    program, words = program_of(conversation), list(what.words or _resume_words(conversation))
    environment = dict(os.environ) | {"PWD": conversation.directory}
    if conversation.was_seen:
        environment.pop(program.config_variable or "", None)
    environment |= conversation.variables
    executable = _executable(conversation, words[0])
    additions = _added_by_script(conversation, executable)
    differences = [*lost_limits(conversation), *_changed_variables(conversation, environment), *additions]
    pane = os.environ.get("TMUX_PANE")
    if differences and not _is_confirmed(server, pane, what, list(map(clean, differences))):
        if what.has_prompt:
            print(f"Its prompt was:\n{clean_lines(words[-1])}")
        return
    if differences and not what.words and conversation.id in open_by_id(Live(server).look()):
        raise CcmuxError("it has been opened elsewhere meanwhile")
    if conversation.was_cut_off:
        print("This conversation was cut off in the middle of a turn.", flush=True)
    if conversation.was_cut_off and pane:
        _tell(server, ("set-option", "-p", "-t", pane, CUT_OFF, f"{conversation.id} {int(time.time())}"))
    for number in (signal.SIGPIPE, signal.SIGXFSZ):  # Python ignores them, and the agent would inherit that
        signal.signal(number, signal.SIG_DFL)
    try:
        os.chdir(conversation.directory)
        os.execve(executable, words, environment)
    except OSError as error:
        raise CcmuxError(f"cannot start {executable} in {conversation.directory}: {error.strerror}") from None


def _executable(conversation: Reopening, name: str) -> str:
    """The one on the PATH, since that is kept up to date, and may be a script that confines it."""
    found = shutil.which(name) or (conversation.executable and shutil.which(conversation.executable))
    if not found:
        raise CcmuxError(f"{name} is not on this shell's PATH", "install it, or add its folder to PATH")
    return os.path.abspath(found)


def _added_by_script(conversation: Reopening, executable: str) -> Iterator[str]:
    """What a wrapper would add that the conversation did not have, having been started past it."""
    start = read_small(executable, _LONGEST_SCRIPT)
    if not (conversation.was_seen and start.startswith(b"#!") and b"node" not in start.partition(b"\n")[0]):
        return
    for addition in added_by_script(start.decode(errors="replace"), conversation, program_of(conversation)):
        yield f"{executable} is a script that {addition}"


def _is_confirmed(server: Server, pane: str | None, what: Launch, differences: list[str]) -> bool:
    if what.words:
        print("This fork would not be as its parent is:", *differences, sep="\n  - ")
    else:
        print("This conversation would not come back as it was:", *differences, sep="\n  - ")
        print(f"It would open as: {clean(resume_command(what.conversation))}")
        later = f"ccmux resume --here {what.conversation.id}"
        print(f"If you say no, you can open it later from a shell with: {later}")
    if not sys.stdin.isatty():
        return False
    termios.tcflush(sys.stdin, termios.TCIFLUSH)  # keys that came earlier are no answer
    print("Open it all the same? [y/N] ", end="", flush=True)
    if pane:
        _tell(server, notes.note_held(pane, differences))
    try:
        return sys.stdin.readline().strip().lower() in ("y", "yes")
    finally:
        if pane:
            _tell(server, notes.note_held(pane, ()))


def _tell(server: Server, command: Command) -> None:
    with suppress(CcmuxError):  # it opens all the same
        server.run(command)
