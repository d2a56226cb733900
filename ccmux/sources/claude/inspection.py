"""The session that a transcript shows, with no process to ask."""

import math
import os

from msgspec.structs import replace

from ccmux.model.session import Kind, Session
from ccmux.sources.base import Inputs, Services
from ccmux.sources.claude.find.listing import Listing
from ccmux.sources.claude.follow.reader import SessionReader
from ccmux.sources.claude.formats import paths
from ccmux.sources.claude.usage import Usage


def inspect(ref: str) -> Session:
    """By the rules for a live session. Its subagents' files count too, where they lie beside it."""
    path = os.path.abspath(ref)
    listing = Listing(key=f"file:{paths.session_id(path)}", kind=Kind.RECENT, transcript=path)
    services = Services()
    reader = SessionReader(listing, services, Usage(services.watcher, lambda _: None), lambda: None)
    assert reader.conversation
    reader.conversation.main.read_whole()
    while reader.is_behind or reader.needs_earlier:
        if reader.needs_earlier:
            reader.read_earlier()
        reader.read(math.inf, Inputs())
    main = reader.conversation.main.tracker
    return replace(
        reader.session,
        id=main.session_id or paths.session_id(path),
        started=reader.conversation.opening.created or main.first_at,
    )
