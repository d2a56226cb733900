"""`ccmux run`. `start` runs it with --detached, and the watchdog with --rescue."""

from argparse import Namespace

from ccmux.monitor.watchdog import run_monitor
from ccmux.tmux.server import Server


def run(arguments: Namespace) -> None:
    server = Server(arguments.socket_path, arguments.socket_name)
    server.check()
    run_monitor(server, detached=arguments.detached, crashed=arguments.rescue, crashes=arguments.crashes)
