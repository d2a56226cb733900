"""`ccmux history`"""

import sys
import time
from argparse import Namespace
from itertools import islice

from ccmux.actions.history import History, latest_first
from ccmux.cli.context import open_live
from ccmux.cli.output import complain, print_json, print_lines, progress_bar, terminal_width
from ccmux.model.session import SCHEMA, as_json
from ccmux.render.history import history_table
from ccmux.render.theme import Theme
from ccmux.text import count

_SCREENFUL = 30


def run(arguments: Namespace) -> None:
    live = open_live(arguments)
    live.look(quick=True)
    history = History(live)
    limit = _SCREENFUL if sys.stdout.isatty() and not (arguments.all or arguments.json) else None
    with progress_bar("Searching") as show:
        every = history.find(arguments.words, lambda: show(history.searched, history.total))
        found = latest_first(islice(every, limit))
    if arguments.json:
        sessions = [as_json(session) | {"match": match} for session, match in found]
        print_json({"schema": SCHEMA, "sessions": sessions})
    elif found:
        print_lines(history_table(found, terminal_width(), time.time(), Theme(live.settings)))
        if history.searched < history.total:
            print(f"These are the latest {limit}; --all looks further back.")
    else:
        print("No conversation has all of those words." if arguments.words else "There are no conversations.")
    if history.unreadable:
        complain(f"{count(history.unreadable, 'transcript')} could not be read")
