"""`ccmux sidebar`"""

from argparse import Namespace

from ccmux.monitor import lifecycle
from ccmux.tmux import owner
from ccmux.tmux.commands import set_variable
from ccmux.tmux.names import SIDEBAR
from ccmux.tmux.server import Server


def run(arguments: Namespace) -> None:
    server = Server(arguments.socket_path, arguments.socket_name)
    server.check()
    before = server.expand(f"#{{{SIDEBAR}}}")
    if arguments.pause or arguments.unpause:
        state = (
            {"on": "paused"}.get(before, before) if arguments.pause else {"paused": "on"}.get(before, before)
        )
    else:
        state = arguments.state or ("off" if before == "on" else "on")
    if state == "on" or owner.holder(server):
        server.run(set_variable(SIDEBAR, state))
        lifecycle.start(server)  # it returns once the monitor has acted
