"""Running a command at the user's shell, to which they return afterwards. Only an empty line gets one."""

import re
import shlex
import time
from collections.abc import Mapping, Sequence

from ccmux.errors import CcmuxError
from ccmux.model.screen import Screen
from ccmux.system.loop import wait_until
from ccmux.system.processes import ProcessTable, is_computing, is_shell
from ccmux.tmux.capture import capture
from ccmux.tmux.keyboard import Keyboard
from ccmux.tmux.lock import WindowLock, lock_window
from ccmux.tmux.places import PanePlace, new_window
from ccmux.tmux.server import Server
from ccmux.unwrap import one_line

_INTERRUPT = "\x03"
_SECOND_LOOK = 0.05
_LONGEST_SHELL_START = 10.0
_LONGEST_PROMPT_DRAWING = 2.0
_LONGEST_COMMAND_START = 0.7
_LONGEST_LOGIN = 20.0


def command_text(words: Sequence[str], variables: Mapping[str, str]) -> str:
    return "".join(f"{name}={shlex.quote(value)} " for name, value in variables.items()) + shlex.join(words)


def run_in_new_pane(server: Server, pane: str, command: str, patience: float = _LONGEST_SHELL_START) -> None:
    """For a pane that was just made, and in which nobody has typed."""
    with lock_window(server, pane) as lock:
        keyboard = Keyboard(lock)
        keyboard.wait_for_user()
        if keyboard.is_in_view:  # it was made out of sight, so someone has gone there
            raise CcmuxError(f"someone may have typed in pane {pane}")
        if not _wait_for_prompt(lock, keyboard, patience):
            raise CcmuxError(f"its new pane is not at a shell's prompt after {patience:.0f} s")
        _type(lock, keyboard, command)


def run_in_idle_pane(server: Server, pane: str, seen: Screen, command: str) -> None:
    """`seen` is from `empty_line`."""
    with lock_window(server, pane) as lock:
        keyboard = Keyboard(lock)
        # An empty line may be in vi's command mode. This leaves it.
        is_empty = keyboard.wait_for_user() and _line(capture(server, pane)) == _line(seen)
        if not (is_empty and keyboard.press(_INTERRUPT, seen)):
            raise CcmuxError(f"someone has typed in pane {pane}")
        time.sleep(_SECOND_LOOK)
        if not _wait_for_prompt(lock, keyboard):
            raise CcmuxError(f"pane {pane} is not at a shell's prompt")
        _type(lock, keyboard, command)


def wait_until_shown(server: Server, pane: str) -> bool:
    """After a command was typed there: until it has the whole screen. Raises its last words if it ends."""
    busy_at = time.monotonic()

    def is_shown() -> bool:
        nonlocal busy_at
        facts = server.expand("#{pane_pid} #{alternate_on}#{keypad_flag} #{pane_current_command}", pane)
        if not (found := re.fullmatch(r"(\d+) (\d+) (.*)", facts)):
            raise CcmuxError("its pane has closed")
        pid, modes, command = int(found[1]), found[2], found[3]
        if is_computing(pid) or not ProcessTable().is_at_prompt(pid, command):
            busy_at = time.monotonic()
            return modes == "11" or ("1" in modes and not is_shell(command))  # zsh sets the keypad's too
        if time.monotonic() > busy_at + _LONGEST_COMMAND_START:
            raise CcmuxError(last_output(server, pane))
        return False

    return wait_until(is_shown, _LONGEST_LOGIN)


def has_printed(server: Server, pane: str, ending: str) -> bool:
    """Whether a line ends so, in view or behind a program that has the whole screen."""
    looks = (("capture-pane", flags, "-S-", "-t", pane) for flags in ("-pJ", "-pJaq"))
    return any(line.rstrip().endswith(ending) for line in server.run(*looks, check=False))


def last_output(server: Server, pane: str) -> str:
    """Of a new pane: the lines before the prompt's last, and after the first, which has the command."""
    lines = [line for line in server.run(("capture-pane", "-pJ", "-S-", "-t", pane)) if line.strip()]
    return " ".join(lines[1:-1][-3:]) or "it has ended without a word"


def empty_line(server: Server, pane: PanePlace) -> Screen | None:
    """Its screen, if it is a shell whose line is empty. No shell tells that, so a new one is compared."""
    is_at_prompt = ProcessTable().is_at_prompt(pane.pid, pane.command)
    if not is_at_prompt or (screen := capture(server, pane.id)) is None:
        return None
    fresh = new_window(server, pane.session_id, pane.directory)
    try:
        server.run(("resize-window", "-t", fresh, "-x", str(screen.width)), check=False)
        with lock_window(server, fresh) as lock:
            has_started = _wait_for_prompt(lock, Keyboard(lock))
        is_alike = has_started and wait_until(
            lambda: _line(capture(server, fresh)) == _line(screen), _LONGEST_PROMPT_DRAWING
        )
    finally:
        server.run(("kill-pane", "-t", fresh), check=False)
    return screen if is_alike and screen.cursor[0] > 0 else None


def _line(screen: Screen | None) -> tuple[int, str] | None:
    """The cursor's column, and all from its row on. A prompt may have a clock."""
    if screen is None:
        return None
    return screen.cursor[0], re.sub(r"\d", "0", one_line(screen.rows[screen.cursor[1] :]))


def _type(lock: WindowLock, keyboard: Keyboard, command: str) -> None:
    if any(character < " " or character == "\x7f" for character in command):
        raise CcmuxError("its command has a control character, which a shell would take for a key")
    # A start-up file that waits for one key takes the blank, and not the command's first letter.
    if not keyboard.press(f" {command}\r"):
        raise CcmuxError(f"someone has typed in pane {lock.pane}, or its shell has gone")


def _wait_for_prompt(lock: WindowLock, keyboard: Keyboard, seconds: float = _LONGEST_SHELL_START) -> bool:
    pid = lock.server.expand("#{pane_pid}", lock.pane)

    def is_at_prompt() -> bool:
        is_idle = pid.isdecimal() and not is_computing(int(pid))
        return is_idle and ProcessTable().is_at_prompt(int(pid), keyboard.aim())

    def stays_at_prompt() -> bool:
        """Between two commands of its start-up files, a shell seems to be there too."""
        was_there = is_at_prompt()
        time.sleep(_SECOND_LOOK)
        return was_there and is_at_prompt()

    return wait_until(stays_at_prompt, seconds)
