"""`ccmux resume`"""

from argparse import Namespace

from ccmux.actions.jumping import resume, resume_here
from ccmux.actions.launching import launch
from ccmux.actions.opening import take_over
from ccmux.actions.selecting import find_to_resume
from ccmux.cli.context import open_live, open_server
from ccmux.cli.jump import arrive


def run(arguments: Namespace) -> int:
    server = open_server(arguments)
    if arguments.handed_over:
        launch(server, take_over(server, arguments.session))
        return 1  # the user has said no
    live = open_live(arguments)
    if arguments.here:
        resume_here(live, find_to_resume(live, arguments.session))
        return 1
    server.check()
    arrive(server, resume(live, find_to_resume(live, arguments.session), arguments.client))
    return 0
