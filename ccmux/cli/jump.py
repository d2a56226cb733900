"""`ccmux next`, `back` and `jump`"""

import os
from argparse import Namespace

from ccmux.actions.opening import attach_command
from ccmux.actions.shell import command_text, run_in_new_pane
from ccmux.cli.selection import find, open_feed, open_server
from ccmux.errors import CcmuxError
from ccmux.model import Session, State
from ccmux.monitor.feed import Feed
from ccmux.render.text import clean
from ccmux.sources.base import Backlog
from ccmux.tmux.jump import Navigator
from ccmux.tmux.notify import message
from ccmux.tmux.places import new_window


def run(arguments: Namespace) -> None:
    server = open_server(arguments)
    server.check()
    navigator = Navigator(server, arguments.client)
    if arguments.command == "jump":
        feed = open_feed(arguments)
        jump(feed, find(feed, arguments.session), navigator)
        return
    if arguments.command == "back":
        excuse = None if navigator.back() else "There is no jump to return from"
    else:
        excuse = _next(arguments, navigator)
    if excuse and arguments.client:  # a key was pressed; anything printed would cover the pane
        server.send(message(excuse, [arguments.client], server.version, seconds=2))
    elif excuse:
        print(clean(excuse))


def jump(feed: Feed, session: Session, navigator: Navigator) -> None:
    pane = session.pane
    if pane is None and (words := attach_command(session)):
        variables, directory = (
            ({}, None) if session.host else (feed.source_of(session).variables_for(session), session.cwd)
        )
        pane = new_window(
            feed.server, navigator.session, directory if os.path.isdir(directory or "") else None
        )
        run_in_new_pane(feed.server, pane, command_text(words, variables))
    if pane is None:
        raise CcmuxError(f"{session.shown_name} is not in a pane of this tmux server")
    navigator.go(pane)
    attach_if_outside(feed, pane, navigator)


def attach_if_outside(feed: Feed, pane: str, navigator: Navigator) -> None:
    if navigator.client is None and not os.environ.get("TMUX") and os.isatty(0):
        argv = feed.server.argv(("attach-session", "-t", pane))
        os.execv(argv[0], argv)


def _next(arguments: Namespace, navigator: Navigator) -> str | None:
    feed = open_feed(arguments, quiet=True)
    sessions = feed.look(Backlog.NONE if feed.settings.hosts else Backlog.EARLIER)
    if navigator.next(sessions):
        return None
    waiting = [session for session in sessions if session.state is State.WAITING]
    for session in waiting:
        if not session.pane and (command := attach_command(session)):
            if session.host:
                jump(feed, session, navigator)
                return None
            return f"A background job needs you: {' '.join(command)}"
    return "No other pane needs you" if waiting else "Nothing needs you"
