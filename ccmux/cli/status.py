"""`ccmux status`"""

import time
from argparse import Namespace

from ccmux.cli.output import print_json, print_lines, terminal_width
from ccmux.cli.selection import open_feed
from ccmux.model import SCHEMA, as_json
from ccmux.render.table import no_sessions, table
from ccmux.render.theme import Theme
from ccmux.sources.base import ALL_FINISHED_JOBS, NO_FINISHED_JOBS


def run(arguments: Namespace) -> None:
    feed = open_feed(arguments, jobs=ALL_FINISHED_JOBS if arguments.all else NO_FINISHED_JOBS)
    sessions = feed.look()
    if arguments.json:
        print_json({"schema": SCHEMA, "sessions": [as_json(session) for session in sessions]})
        return
    if not sessions:
        print(no_sessions([source.program for source in feed.sources.values()]))
    print_lines(table(sessions, feed.report.zombies, terminal_width(), time.time(), Theme(feed.settings)))
