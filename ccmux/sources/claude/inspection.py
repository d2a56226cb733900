"""The state at the end of a transcript that the user names."""

import math
import os

from msgspec.structs import replace

from ccmux.model import Kind, Session
from ccmux.sources.base import Facilities
from ccmux.sources.claude.formats import paths
from ccmux.sources.claude.listing import Listing
from ccmux.sources.claude.reader import SessionReader
from ccmux.sources.claude.wholefile import WholeFile


def inspect(path: str) -> Session:
    """Its subagents' files count too, where they lie beside it."""
    path = os.path.abspath(path)
    listing = Listing(key=f"file:{paths.session_id(path)}", kind=Kind.RECENT, transcript=path)
    reader = SessionReader(listing, Facilities(), lambda: None)
    assert reader.conversation
    whole, main = WholeFile(path), reader.conversation.main
    for events in whole.slices():
        main.tracker.apply(events)
    whole.require_transcript()
    main.freeze()
    reader.conversation.opening = whole.opening
    reader.update(math.inf, {})
    while reader.is_behind or reader.needs_earlier:
        if reader.needs_earlier:
            reader.read_earlier()
        reader.update(math.inf, {})
    session = reader.session
    return replace(
        session,
        id=main.tracker.session_id or paths.session_id(path),
        started=whole.opening.created,
        skipped_lines=whole.skipped_lines,
    )
