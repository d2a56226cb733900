"""The state at the end of a transcript that the user names."""

import math
import os

from msgspec.structs import replace

from ccmux.claude import labels, paths
from ccmux.model import Kind, Session
from ccmux.monitor.listing import Listing
from ccmux.monitor.session import SessionMonitor
from ccmux.monitor.wholefile import WholeFile
from ccmux.system.watch import Watcher


def inspect(path: str) -> Session:
    """Its subagents' files count too, where they lie beside it."""
    path = os.path.abspath(path)
    listing = Listing(key=f"file:{paths.session_id(path)}", kind=Kind.RECENT, transcript=path)
    monitor = SessionMonitor(listing, Watcher(None), lambda: None)
    assert monitor.conversation
    whole, main = WholeFile(path), monitor.conversation.main
    for events in whole.slices():
        main.tracker.apply(events)
    whole.require_transcript()
    main.freeze()
    monitor.conversation.opening = whole.opening
    monitor.update(math.inf, {})
    while monitor.is_behind or monitor.wants_past:
        if monitor.wants_past:
            monitor.read_past()
        monitor.update(math.inf, {})
    session = monitor.session
    return replace(
        session,
        id=main.tracker.session_id or paths.session_id(path),
        label=labels.labels([labels.project_parts(session.cwd, paths.project_folder(path))])[0],
        started=whole.opening.created or None,
        skipped_lines=whole.skipped_lines,
    )
