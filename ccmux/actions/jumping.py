"""Taking the user to a session: to its pane, or to a new window that attaches to it or resumes it."""

import os
import shlex
import time
from collections.abc import Sequence
from typing import NamedTuple

from ccmux.actions.launching import launch
from ccmux.actions.opening import being_opened, hand_over, one_at_a_time, past_conversation, wait_until_open
from ccmux.actions.remote import ATTACHING, attach_words
from ccmux.actions.shell import command_text, has_printed, run_in_new_pane, wait_until_shown
from ccmux.errors import CcmuxError
from ccmux.live import Live, open_by_id
from ccmux.model.restore import Launch
from ccmux.model.session import Session, State
from ccmux.sources.common.config_dirs import variables_for
from ccmux.sources.registry import PROGRAMS
from ccmux.tmux import notes
from ccmux.tmux.jump import Navigator
from ccmux.tmux.places import new_window
from ccmux.tmux.server import NoServer, Server


class Arrival(NamedTuple):
    pane: str
    has_client: bool  # otherwise only tmux's current pane has changed
    trouble: str | None = None  # why it has not opened there


def jump(server: Server, session: Session, client: str | None, seen_at: float | None = None) -> Arrival:
    """`seen_at` is when the look that found the session began, if that was not just now."""
    words = None if session.pane else _attach_command(session)
    if not (session.pane or words):
        which = (
            f"the tmux server that ccmux follows on {session.host}" if session.host else "this tmux server"
        )
        raise CcmuxError(f"{session.shown_name} is not in a pane of {which}")
    try:
        navigator = Navigator(server, client)
    except NoServer as error:
        instead = f"open it with: {shlex.join(words)}" if words else None
        raise CcmuxError(error.cause, ", or ".join(filter(None, (error.advice, instead)))) from None
    if session.host and words:
        pane, trouble = _attach_once(server, session, words, navigator, seen_at or time.time())
    else:
        pane, trouble = session.pane or _attach(server, session, words or (), navigator), None
    navigator.go(pane)
    return Arrival(pane, navigator.client is not None, trouble)


def jump_to_next(live: Live, client: str | None) -> Arrival | str | None:
    """To whoever needs the user most. A text says why it went nowhere."""
    seen_at = time.time()
    sessions = live.look(hosts=True, quick=True)
    if Navigator(live.server, client).next(sessions):
        return None
    waiting = [session for session in sessions if session.state is State.WAITING]
    for session in waiting:
        if not session.pane and (command := _attach_command(session)):
            if session.host:
                return jump(live.server, session, client, seen_at)
            return f"A background job needs you: {' '.join(command)}"
    return "No other pane needs you" if waiting else "Nothing needs you"


def resume(live: Live, session: Session, client: str | None) -> Arrival:
    """Goes to it if it is open, and opens it otherwise."""
    if not session.is_past:
        return jump(live.server, session, client)
    server, key, navigator = live.server, session.id or "", Navigator(live.server, client)
    with one_at_a_time(server):
        if (opened := open_by_id(live.look_again()).get(key)) is None:
            if (pane := being_opened(live, [key]).get(key)) is None:
                conversation = past_conversation(live, session)
                pane = new_window(server, navigator.session, conversation.directory)
                run_in_new_pane(server, pane, hand_over(server, key, Launch(conversation)))
            navigator.go(pane)
            trouble = wait_until_open(live, {key: pane})[key]
            return Arrival(pane, navigator.client is not None, trouble and f"{session.shown_name}: {trouble}")
    return jump(server, opened, client)  # which may take the lock itself


def resume_here(live: Live, session: Session) -> None:
    """In this terminal, in place of ccmux. Returns only if the user has said no."""
    is_open = not session.is_past or session.id in open_by_id(live.sessions)
    if is_open or being_opened(live, [session.id or ""]):
        raise CcmuxError(
            f"{session.shown_name} is open or waits in a pane", "without --here, this goes to it"
        )
    launch(live.server, Launch(past_conversation(live, session)))


def _attach_command(session: Session) -> Sequence[str] | None:
    """What shows a session that has no pane here: a job, or one in a host's tmux."""
    return attach_words(session) if session.host else PROGRAMS[session.program].attach_command(session)


def _attach_once(
    server: Server, session: Session, words: Sequence[str], navigator: Navigator, seen_at: float
) -> tuple[str, str | None]:
    """The pane and its trouble. A jump that has overtaken this one has opened the window for both."""
    with one_at_a_time(server):
        opened = notes.attached_since(server, session.key, seen_at)
        pane = opened or _attach(server, session, words, navigator)
        trouble = _login_trouble(server, session, pane)
        server.run(notes.note_attached(session.key, pane, time.time()))
    return pane, trouble


def _login_trouble(server: Server, session: Session, pane: str) -> str | None:
    """Returns once the pane shows the host's tmux. One in which that has failed is closed."""
    try:
        is_shown = wait_until_shown(server, pane)
        if is_shown and not has_printed(server, pane, ATTACHING):
            raise CcmuxError(
                "a start-up file there runs a program of its own, such as tmux, in place of the command",
                "have it do that only in an interactive shell",
            )
    except CcmuxError as error:
        server.run(("kill-pane", "-t", pane), check=False)
        cause = error.cause.rpartition(ATTACHING)[2].strip() or "tmux there has ended"
        raise CcmuxError(f"cannot attach to {session.shown_name}: {cause}", error.advice) from None
    return None if is_shown else f"{session.shown_name} is not shown yet; pane {pane} may be asking something"


def _attach(server: Server, session: Session, words: Sequence[str], navigator: Navigator) -> str:
    if session.host:  # it was found with this ssh-agent, of which a new pane may not know
        variables = {name: os.environ[name] for name in ("SSH_AUTH_SOCK",) if os.environ.get(name)}
    else:
        variables = dict(variables_for(PROGRAMS[session.program], session.config_dir))
    has_directory = not session.host and os.path.isdir(session.cwd or "")
    pane = new_window(server, navigator.session, session.cwd if has_directory else None)
    run_in_new_pane(server, pane, command_text(words, variables))
    return pane
