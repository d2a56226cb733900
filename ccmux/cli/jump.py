"""`ccmux next` and `ccmux back`"""

from argparse import Namespace

from ccmux.cli.selection import open_feed, open_server
from ccmux.model import State
from ccmux.render.text import clean
from ccmux.sources.base import Backlog
from ccmux.sources.registry import PROGRAMS
from ccmux.tmux.jump import Navigator
from ccmux.tmux.notify import message


def run(arguments: Namespace) -> None:
    server = open_server(arguments)
    server.check()
    navigator = Navigator(server, arguments.client)
    if arguments.command == "back":
        excuse = None if navigator.back() else "There is no jump to return from"
    else:
        excuse = _next(arguments, navigator)
    if excuse and arguments.client:  # a key was pressed; anything printed would cover the pane
        server.run(*message(excuse, [arguments.client], server.version, seconds=2))
    elif excuse:
        print(clean(excuse))


def _next(arguments: Namespace, navigator: Navigator) -> str | None:
    sessions = open_feed(arguments, quiet=True).look(Backlog.EARLIER)
    if navigator.next(sessions):
        return None
    waiting = [session for session in sessions if session.state is State.WAITING]
    for session in waiting:
        if not session.pane and (command := PROGRAMS[session.program].attach_command(session)):
            return f"A background job needs you: {' '.join(command)}"
    return "No other pane needs you" if waiting else "Nothing needs you"
