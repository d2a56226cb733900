"""`ccmux start` and `ccmux stop`"""

import sys
from argparse import Namespace

from ccmux.cli.output import complain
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
    from ccmux.live import Live  # no config pays for these
    from ccmux.render import welcome
    from ccmux.sources.registry import PROGRAMS
    from ccmux.surfaces import keys

    live = Live(server)
    prefix, taken = server.options(["prefix"])["prefix"], keys.plan(server, live.settings, "").taken
    print(welcome.found(live.look(quick=True), PROGRAMS), end="\n\n")
    print("\n".join(welcome.key_lines(live.settings, prefix, taken)))
