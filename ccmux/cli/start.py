"""`ccmux start` and `ccmux stop`"""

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
