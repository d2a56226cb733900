"""`ccmux stop`"""

from argparse import Namespace

from ccmux.monitor import lifecycle
from ccmux.tmux.server import Server


def run(arguments: Namespace) -> None:
    server = Server(arguments.socket_path, arguments.socket_name)
    server.check()
    lifecycle.stop(server)
