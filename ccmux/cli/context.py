"""What a command works on: the tmux server that the user has named, and its sessions."""

from argparse import Namespace

from ccmux.cli.output import complain
from ccmux.live import Live
from ccmux.sources.base import NO_FINISHED_JOBS, FinishedJobs
from ccmux.tmux.server import Server

_PATIENCE = 3.0


def open_server(arguments: Namespace) -> Server:
    return Server(arguments.socket_path, arguments.socket_name, _PATIENCE)


def open_live(
    arguments: Namespace, *, follow: bool = False, jobs: FinishedJobs = NO_FINISHED_JOBS, quiet: bool = False
) -> Live:
    live = Live(open_server(arguments), (lambda _: None) if quiet else complain, follow=follow, jobs=jobs)
    for problem in live.problems:
        live.warn(problem)
    return live
