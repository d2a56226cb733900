"""`ccmux status`"""

import time
from argparse import Namespace

from ccmux.cli.output import print_json, print_lines, terminal_width
from ccmux.cli.selection import open_feed
from ccmux.model import SCHEMA, as_json
from ccmux.render.table import table
from ccmux.render.theme import Theme


def run(arguments: Namespace) -> None:
    feed = open_feed(arguments, history=arguments.all)
    sessions = feed.look()
    if arguments.json:
        print_json({"schema": SCHEMA, "sessions": [as_json(session) for session in sessions]})
        return

    print_lines(table(sessions, feed.engine.zombies, terminal_width(), time.time(), Theme(feed.settings)))
