"""Starting a session in a new window, in a worktree of its own if need be. A failure leaves nothing."""

import os
import re
import shutil
import time
import uuid
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager, ExitStack, nullcontext, suppress
from typing import NamedTuple

from msgspec.structs import replace

from ccmux.actions.checkout import git_among
from ccmux.actions.forking import parent_conversation, with_rules
from ccmux.actions.opening import hand_over, why_it_is_held
from ccmux.actions.sending import Sent, as_prompt, check_reach, deliver, wait_for_reply
from ccmux.actions.shell import last_output, run_in_new_pane
from ccmux.errors import CcmuxError
from ccmux.git.command import current_commit
from ccmux.git.losses import losses_in
from ccmux.git.worktrees import Worktree, make_worktree, undo_worktree
from ccmux.live import Live
from ccmux.model.program import Program
from ccmux.model.restore import Launch, Reopening
from ccmux.model.session import AT_REST, Session, State
from ccmux.model.times import is_since
from ccmux.sources.registry import PROGRAMS
from ccmux.system.loop import wait_until
from ccmux.system.processes import ProcessTable
from ccmux.system.stored import in_turn
from ccmux.tmux import notes
from ccmux.tmux.jump import Navigator
from ccmux.tmux.places import new_window

_LONGEST_ARGUMENT = 100_000  # bytes; Linux takes 128 KiB. A longer prompt is pasted
_LONGEST_SHELL_START = 30.0  # ten may start at once
_LONGEST_START = 90.0
_LONGEST_QUEUE = 60.0
_LONGEST_DRAWING = 60.0  # OpenCode takes long, on a busy machine
_LONGEST_SILENCE = 10.0  # of a session at rest that shows no sign of its prompt
_BACK_AT_SHELL = 1.5  # for this long, a pane must run nothing
_PACE = 0.2


class Task(NamedTuple):
    directory: str
    prompt: str | None = None
    program: str | None = None  # by default the parent's, or the first that is installed
    branch: str | None = None  # of a new worktree
    parent: Session | None = None  # to fork
    variables: Mapping[str, str] = {}  # that choose the agent's config directory


class Started(NamedTuple):
    pane: str
    text: str | None  # the prompt, as the agent gets it
    at: float
    remark: str | None  # why it has not begun yet


def startable() -> list[Program]:
    """Those on the PATH first."""
    programs = (program for program in PROGRAMS.values() if program.start)
    return sorted(programs, key=lambda program: shutil.which(program.name) is None)


def start(live: Live, task: Task, tell: Callable[[str], object] = lambda _: None) -> Started:
    """Returns once it has its prompt, or asks something. `live` must be this thread's own, and follow.

    `tell` hears of a dialog that holds up a prompt which only this command has.
    """
    program, server = _program_for(task), live.server
    text = task.prompt and _as_text(as_prompt(task.prompt), program)
    server.check()
    live.look(quick=True)
    conversation = parent_conversation(live, task.parent) if task.parent else _fresh(program, task)
    if not os.path.isdir(task.directory):
        raise CcmuxError(f"{task.directory} is no directory", "-C names another" if task.parent else None)
    try:
        directory = os.path.realpath(task.directory)
    except FileNotFoundError:
        raise CcmuxError("the present directory has been deleted", "-C names another") from None
    fits = len((text or "").encode(errors="replace")) <= _LONGEST_ARGUMENT
    with ExitStack() as undoing:
        if task.branch is not None:
            source = git_among(directory, live.sessions)
            made = make_worktree(source, task.branch, live.settings.worktree_dir)
            undoing.callback(_undo, made, live.warn)
            inner = os.path.normpath(os.path.join(made.path, os.path.relpath(directory, source.directory)))
            directory = inner if os.path.isdir(inner) else made.path
        if task.parent:
            conversation = with_rules(conversation, directory, is_new_worktree=task.branch is not None)
        assert program.start
        words = program.start(directory, conversation.id or None, conversation.flags, text if fits else None)
        is_given = bool(text and fits and words[-1].endswith(text))
        launch = Launch(replace(conversation, directory=directory), tuple(words), is_given)
        key, began = uuid.uuid4().hex, time.time()
        pane = new_window(server, Navigator(server, live.own_client).session, directory)
        undoing.callback(server.run, ("kill-pane", "-t", pane), check=False)
        undoing.callback(notes.take_over, server, key)
        try:
            with _its_turn(program, conversation):
                run_in_new_pane(server, pane, hand_over(server, key, launch), _LONGEST_SHELL_START)
                remark = _await_start(live, pane, key, began if launch.has_prompt else None)
            if text and not is_given:
                began, remark = _paste(live, pane, text, remark, tell, is_fork=bool(task.parent)), None
        except BaseException:
            if any(pane in session.panes for session in live.look_again()):  # it may be at work already
                undoing.pop_all()
                tell(f"the session stays, in pane {pane}")
            raise
        undoing.pop_all()
    return Started(pane, text, began, remark)


def first_reply(live: Live, started: Started) -> str | None:
    """It waits through every dialog."""
    if started.text is None:
        _await_session(live, started.pane, lambda session: session.state in AT_REST)
        return None
    session = _await_session(
        live,
        started.pane,
        lambda session: is_since(session.prompt_taken_at, started.at) or session.state in AT_REST,
    )
    sent = Sent(replace(session, state=State.IDLE), started.text, started.at, position=0)
    if (reply := wait_for_reply(live, sent)) is None and live.successor(session).is_unrecorded:
        raise CcmuxError(f"ccmux cannot find the conversation in pane {started.pane}", "read its reply there")
    return reply


def _its_turn(program: Program, conversation: Reopening) -> AbstractContextManager[object]:
    given = conversation.variables.get(program.config_variable or "")
    config_dir = os.path.expanduser(given or program.usual_config_dir or "")
    takes_turns = program.starts_singly and os.path.isdir(config_dir)
    return in_turn(config_dir, _LONGEST_QUEUE) if takes_turns else nullcontext()


def _paste(
    live: Live, pane: str, text: str, obstacle: str | None, tell: Callable[[str], object], *, is_fork: bool
) -> float:
    """Returns a time just before it went in."""
    if obstacle:
        tell(f"{obstacle}; its prompt follows only while this command runs")
    session = _await_session(live, pane, lambda session: session.state in AT_REST)
    wait_until(lambda: _takes_prompts(live, session, is_fork), _LONGEST_DRAWING)
    session, began = live.successor(session), time.time()
    if is_fork and not _has_conversation(session):  # the prompt would begin one without its parent's
        raise CcmuxError(f"the fork in pane {pane} has not opened its conversation, so it got no prompt")
    deliver(live, session, text)
    return began


def _takes_prompts(live: Live, session: Session, is_fork: bool) -> bool:
    """A fork may be at rest, and even show an input box, before it has opened its conversation."""
    live.look_again()
    with suppress(CcmuxError):
        check_reach(live, now := live.successor(session))
        return now.state in AT_REST and (not is_fork or _has_conversation(now))
    return False


def _has_conversation(session: Session) -> bool:
    return bool(session.id) or session.is_unrecorded


def _program_for(task: Task) -> Program:
    if task.parent and task.program not in (None, task.parent.program):
        raise CcmuxError(
            f"a fork of {task.parent.shown_name} can only be of its own program, {task.parent.program}",
            "leave out --program",
        )
    name, known = task.parent.program if task.parent else task.program, startable()
    if (program := next((one for one in known if name in (None, one.name)), None)) is None:
        raise CcmuxError(f"ccmux cannot start {name!r}; it knows {', '.join(one.name for one in known)}")
    return program


def _as_text(prompt: str, program: Program) -> str:
    """Even after `--`, the agents act on a command, and take a single word for one of their own."""
    prompt = f"Task: {prompt}" if program.is_command(prompt) else prompt
    return prompt if re.search(r"\s", prompt) else f"{prompt} "


def _fresh(program: Program, task: Task) -> Reopening:
    own = program.config_variable
    variables = {own: os.path.abspath(os.environ[own])} if own and os.environ.get(own) else {}
    return Reopening(
        program=program.name,
        id="",
        directory=task.directory,
        transcript="",
        variables=variables | dict(task.variables),
        executable=(found := shutil.which(program.name)) and os.path.abspath(found),
    )


def _undo(made: Worktree, warn: Callable[[str], object]) -> None:
    with suppress(CcmuxError, OSError):
        losses = losses_in(git := made.common._replace(directory=made.path))  # the agent may have run there
        if not (losses.obstacles or losses.ignored) and current_commit(git) == made.commit:
            undo_worktree(made)
            return
    warn(f"the worktree {made.path} stays, since something was written there")


def _await_start(live: Live, pane: str, key: str, prompted_at: float | None) -> str | None:
    """Returns why it has not begun, if it goes on all the same."""
    deadline, busy_at = time.monotonic() + _LONGEST_START, time.monotonic()
    watch = _PaneWatch(live, pane, key)
    while (now := time.monotonic()) < deadline:
        session = watch.look()
        if session is None and (why := why_it_is_held(live.server, pane)):
            return why
        if session and prompted_at and is_since(session.prompt_taken_at, prompted_at):
            return None
        if session and session.state is State.WAITING:
            return f"it asks something in pane {pane} before it begins"
        if session is None or session.state not in AT_REST:
            busy_at = now
        elif prompted_at is None or session.is_unrecorded:
            return None
        elif now > busy_at + _LONGEST_SILENCE:
            return f"it shows no sign of its prompt; pane {pane} may say why"
    return f"it has not begun yet; pane {pane} may say why"


def _await_session(live: Live, pane: str, is_ready: Callable[[Session], bool]) -> Session:
    watch = _PaneWatch(live, pane, None)
    while not ((session := watch.look()) and is_ready(session)):
        pass
    return session


class _PaneWatch:
    """`key` names what was handed over, for as long as the pane's shell may not have taken that."""

    def __init__(self, live: Live, pane: str, key: str | None) -> None:
        self._live, self._pane, self._key = live, pane, key
        self._busy_at = time.monotonic()

    def look(self) -> Session | None:
        """After a short pause. Raises once the pane is back at its shell."""
        live, pane = self._live, self._pane
        time.sleep(_PACE)
        if session := next((one for one in live.look_again() if pane in one.panes), None):
            self._busy_at = time.monotonic()
            return session
        facts = re.fullmatch(
            rf"{pane} (\d+) (.*)", live.server.expand("#{pane_id} #{pane_pid} #{pane_current_command}", pane)
        )
        if facts is None:
            raise CcmuxError("its pane has closed")
        is_untaken = self._key is not None and notes.is_handed_over(live.server, self._key)
        if not ProcessTable().is_at_prompt(int(facts[1]), facts[2]):
            self._busy_at = time.monotonic()
        elif time.monotonic() > self._busy_at + (_LONGEST_SILENCE if is_untaken else _BACK_AT_SHELL):
            raise CcmuxError(f"it has not started: {last_output(live.server, pane).removeprefix('ccmux: ')}")
        return None
