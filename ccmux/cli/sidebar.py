"""`ccmux sidebar`"""

from argparse import Namespace

from ccmux.monitor import lifecycle
from ccmux.surfaces.sidebar.removal import remove_sidebars
from ccmux.tmux import owner
from ccmux.tmux.commands import set_variable
from ccmux.tmux.names import SIDEBAR
from ccmux.tmux.server import Server


def run(arguments: Namespace) -> None:
    server = Server(arguments.socket_path, arguments.socket_name)
    server.check()
    before = server.expand(f"#{{{SIDEBAR}}}")
    if arguments.pause:
        state = "paused" if before == "on" else before
    elif arguments.unpause:
        state = "on" if before == "paused" else before
    else:
        state = arguments.state or ("off" if before == "on" else "on")
    holder = owner.holder(server)
    if state == "on" or (holder and holder.process()):
        server.run(set_variable(SIDEBAR, state))
        lifecycle.start(server)  # it returns once the monitor has acted
    elif before:
        server.run(set_variable(SIDEBAR, state))
        remove_sidebars(server)
