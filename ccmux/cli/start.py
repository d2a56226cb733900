"""`ccmux start` and `ccmux stop`"""

import sys
from argparse import Namespace
from contextlib import suppress

from ccmux.cli.output import complain
from ccmux.errors import CcmuxError
from ccmux.monitor import lifecycle
from ccmux.tmux.server import Server
from ccmux.tmux.snapshot import read_settings


def run(arguments: Namespace) -> None:
    server = Server(arguments.socket_path, arguments.socket_name)
    server.check()
    if arguments.command == "stop":
        lifecycle.stop(server)
        return
    lifecycle.start(server)
    for problem in read_settings(server)[1]:
        complain(problem)
    if sys.stdout.isatty():  # run-shell would show any output in a pane
        _welcome(server)


def _welcome(server: Server) -> None:
    from ccmux.actions.restoring import lost_places  # no config pays for these
    from ccmux.live import Live
    from ccmux.render import welcome
    from ccmux.sources.registry import PROGRAMS
    from ccmux.surfaces import keys

    live = Live(server)
    prefix, taken = server.options(["prefix"])["prefix"], keys.plan(server, live.settings, "").taken
    sessions, lost = live.look(quick=True), 0
    with suppress(CcmuxError):  # the monitor tells of a record that cannot be read
        lost = len(lost_places(live)) if live.settings.restore == "tell" else 0
    print(welcome.found(sessions, lost, PROGRAMS), end="\n\n")
    print("\n".join(welcome.key_lines(live.settings, prefix, taken)))
