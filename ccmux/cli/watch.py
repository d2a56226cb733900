"""`ccmux watch`"""

import select
import sys
import time
from argparse import Namespace

from msgspec.structs import replace

from ccmux.cli.context import open_live, open_server
from ccmux.cli.output import print_json
from ccmux.model.session import SCHEMA, Session, State, as_json, without_activity
from ccmux.sources.base import ALL_FINISHED_JOBS, NO_FINISHED_JOBS


def run(arguments: Namespace) -> None:
    if arguments.link:
        from ccmux.actions.serving import serve

        serve(open_server(arguments))
    live = open_live(arguments, follow=True, jobs=ALL_FINISHED_JOBS if arguments.all else NO_FINISHED_JOBS)
    printed: dict[str, Session] = {}
    sessions, before = live.look(hosts=True), None
    while not _reader_has_gone():
        if sessions is not before:
            current = {session.key: session for session in sessions}
            for key in [key for key in printed if key not in current]:
                ended = without_activity(printed.pop(key), State.ENDED)
                _print("removed", replace(ended, since=time.time(), unseen=False))
            for key, session in current.items():
                was = printed.get(key)
                if was is None or (was != session and _news_in(was) != _news_in(session)):
                    _print("changed" if was else "added", session)
                    printed[key] = session
        before, sessions = sessions, live.wait(timeout=1)


def _news_in(session: Session) -> object:
    """Every record moves `active`; that alone is not worth a line."""
    return as_json(replace(session, active=None))


def _print(event: str, session: Session) -> None:
    print_json({"schema": SCHEMA, "event": event, **as_json(session)}, compact=True)


def _reader_has_gone() -> bool:
    """Lets `ccmux watch | head -1` end without waiting for a next change to write."""
    poller = select.poll()
    poller.register(sys.stdout, select.POLLERR | select.POLLHUP)
    return any(flags & (select.POLLERR | select.POLLHUP) for _, flags in poller.poll(0))
