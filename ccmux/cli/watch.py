"""`ccmux watch`"""

import select
import sys
import time
from argparse import Namespace
from typing import Any

from ccmux.actions.selecting import open_live, open_server
from ccmux.cli.output import print_json
from ccmux.model.session import SCHEMA, State, as_json, iso_time
from ccmux.sources.base import ALL_FINISHED_JOBS, NO_FINISHED_JOBS


def run(arguments: Namespace) -> None:
    if arguments.link:
        from ccmux.actions.serving import serve

        serve(open_server(arguments))
    live = open_live(arguments, follow=True, jobs=ALL_FINISHED_JOBS if arguments.all else NO_FINISHED_JOBS)
    printed: dict[str, Any] = {}
    sessions, before = live.look(), None
    while not _reader_has_gone():
        if sessions is not before:
            current = {session.key: as_json(session) for session in sessions}
            for key in [key for key in printed if key not in current]:
                over = {"state": State.ENDED, "reason": None, "since": iso_time(time.time()), "unseen": False}
                over |= {"error": None, "retries": None, "resumes": None}
                _print("removed", printed.pop(key) | over | {"agents": [], "tools": [], "background": []})
            for key, session in current.items():
                # Every record moves `active`; that alone is not worth a line.
                if key not in printed or printed[key] | {"active": None} != session | {"active": None}:
                    _print("changed" if key in printed else "added", session)
                    printed[key] = session
        before, sessions = sessions, live.wait(timeout=1)


def _print(event: str, session: dict[str, Any]) -> None:
    print_json({"schema": SCHEMA, "event": event, **session}, compact=True)


def _reader_has_gone() -> bool:
    """Lets `ccmux watch | head -1` end without waiting for a next change to write."""
    poller = select.poll()
    poller.register(sys.stdout, select.POLLERR | select.POLLHUP)
    return any(flags & (select.POLLERR | select.POLLHUP) for _, flags in poller.poll(0))
