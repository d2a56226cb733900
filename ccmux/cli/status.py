"""`ccmux status`"""

import time
from argparse import Namespace

from ccmux.cli.context import open_live
from ccmux.cli.output import print_json, print_lines, terminal_width
from ccmux.model.session import SCHEMA, as_json
from ccmux.render.table import no_sessions, table
from ccmux.render.theme import Theme
from ccmux.sources.base import ALL_FINISHED_JOBS, NO_FINISHED_JOBS, Backlog


def run(arguments: Namespace) -> None:
    live = open_live(arguments, jobs=ALL_FINISHED_JOBS if arguments.all else NO_FINISHED_JOBS)
    live.may_leave = Backlog.DISTANT
    sessions = live.look(hosts=True)
    for trouble in live.host_troubles:
        live.warn(f"{trouble.text}, so its sessions are left out")
    if arguments.json:
        print_json({"schema": SCHEMA, "sessions": [as_json(session) for session in sessions]})
        return
    if not sessions:
        print(no_sessions(live.programs))
    print_lines(table(sessions, live.report.zombies, terminal_width(), time.time(), Theme(live.settings)))
