"""`ccmux next`, `back` and `jump`"""

import os
from argparse import Namespace

from ccmux.actions.opening import attach_command
from ccmux.actions.selecting import find, open_live, open_server
from ccmux.actions.shell import command_text, run_in_new_pane
from ccmux.errors import CcmuxError
from ccmux.live import Live
from ccmux.model.session import Session, State
from ccmux.sources.base import Backlog
from ccmux.text import clean
from ccmux.tmux.commands import message
from ccmux.tmux.jump import Navigator
from ccmux.tmux.places import new_window


def run(arguments: Namespace) -> None:
    server = open_server(arguments)
    server.check()
    navigator = Navigator(server, arguments.client)
    if arguments.command == "jump":
        live = open_live(arguments)
        jump(live, find(live, arguments.session), navigator)
        return
    if arguments.command == "back":
        excuse = None if navigator.back() else "There is no jump to return from"
    else:
        excuse = _next(arguments, navigator)
    if excuse and arguments.client:  # a key was pressed; anything printed would cover the pane
        server.send(message(excuse, [arguments.client], server.version, seconds=2))
    elif excuse:
        print(clean(excuse))


def jump(live: Live, session: Session, navigator: Navigator) -> None:
    pane = session.pane
    if pane is None and (words := attach_command(session)):
        variables, directory = (
            ({}, None) if session.host else (live.source_of(session).variables_for(session), session.cwd)
        )
        pane = new_window(
            live.server, navigator.session, directory if os.path.isdir(directory or "") else None
        )
        run_in_new_pane(live.server, pane, command_text(words, variables))
    if pane is None:
        raise CcmuxError(f"{session.shown_name} is not in a pane of this tmux server")
    navigator.go(pane)
    attach_if_outside(live, pane, navigator)


def attach_if_outside(live: Live, pane: str, navigator: Navigator) -> None:
    if navigator.client is None and not os.environ.get("TMUX") and os.isatty(0):
        argv = live.server.argv(("attach-session", "-t", pane))
        os.execv(argv[0], argv)


def _next(arguments: Namespace, navigator: Navigator) -> str | None:
    live = open_live(arguments, quiet=True)
    sessions = live.look(Backlog.NONE if live.settings.hosts else Backlog.EARLIER)
    if navigator.next(sessions):
        return None
    waiting = [session for session in sessions if session.state is State.WAITING]
    for session in waiting:
        if not session.pane and (command := attach_command(session)):
            if session.host:
                jump(live, session, navigator)
                return None
            return f"A background job needs you: {' '.join(command)}"
    return "No other pane needs you" if waiting else "Nothing needs you"
