"""The git branch of the directory in which a session runs."""

from ccmux.sources.claude.find.listing import Listing
from ccmux.sources.claude.formats.transcript.calls import brief
from ccmux.sources.claude.formats.transcript.tracker import Tracker
from ccmux.system.checkouts import checkout_at
from ccmux.system.processes import ProcessTable


def read_branch(listing: Listing, main: Tracker) -> str | None:
    """Git knows best: the last record may be from before a checkout, or from where it ran before a resume."""
    directory = _directory(listing)
    if directory is None:
        return main.branch
    checkout = checkout_at(directory, listing.root)
    if checkout and checkout.head:
        return brief(checkout.branch)
    return main.branch if main.cwd == directory else None


def _directory(listing: Listing) -> str | None:
    if listing.pid is None:
        return None
    if listing.file and listing.file.status:
        return listing.file.cwd
    return ProcessTable().cwd(listing.pid) or listing.cwd  # 2.1.100's file does not follow it into a worktree
