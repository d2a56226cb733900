"""`ccmux history`"""

import sys
import time
from argparse import Namespace
from itertools import islice

from ccmux.actions.history import History, latest_first
from ccmux.actions.selecting import open_live
from ccmux.cli.output import complain, print_json, print_lines, terminal_width
from ccmux.model.session import SCHEMA, as_json
from ccmux.render.history import history_table
from ccmux.render.theme import Theme
from ccmux.sources.base import Backlog
from ccmux.text import count

_SCREENFUL = 30
_SILENCE = 1.0


def run(arguments: Namespace) -> None:
    live = open_live(arguments)
    live.look(Backlog.EARLIER)
    history, report_at = History(live), time.monotonic() + _SILENCE
    shows_progress = sys.stderr.isatty()

    def show_progress() -> None:
        nonlocal report_at
        if shows_progress and time.monotonic() > report_at:
            report_at = time.monotonic() + 0.1
            print(
                f"\rRead {history.searched} of {history.total} transcripts",
                end="",
                file=sys.stderr,
                flush=True,
            )

    limit = _SCREENFUL if sys.stdout.isatty() and not (arguments.all or arguments.json) else None
    try:
        found = latest_first(islice(history.find(arguments.words, show_progress), limit))
    finally:
        print("\r\x1b[K" * shows_progress, end="", file=sys.stderr, flush=True)
    if arguments.json:
        print_json({"schema": SCHEMA, "sessions": [as_json(one) | {"match": match} for one, match in found]})
    elif found:
        print_lines(history_table(found, terminal_width(), time.time(), Theme(live.settings)))
        if history.searched < history.total:
            print(f"These are the latest {limit}; --all looks further back.")
    else:
        print("No conversation has all of those words." if arguments.words else "There are no conversations.")
    if history.unreadable:
        complain(f"{count(history.unreadable, 'transcript')} could not be read")
