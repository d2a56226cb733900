"""The dialogs that come before a process has written any file, such as the one that asks for trust."""

from collections.abc import Callable

from ccmux.model.screen import Screen
from ccmux.model.times import is_before
from ccmux.sources.claude.find.listing import Listing
from ccmux.sources.claude.formats.screen import has_startup_dialog
from ccmux.sources.claude.formats.transcript.tracker import Tracker
from ccmux.sources.claude.formats.versions import SESSION_FILE_SINCE, release

# No event says that a dialog has been drawn. So the screen is read this long after a new process is found.
_LOOKS = (1.0, 2.0, 3.0, 4.5, 7.0, 11.0, 18.0, 30.0)


class StartupDialog:
    def __init__(self, read_screen: Callable[[str], Screen | None]) -> None:
        self.seen_at: float | None = None
        self.look_again_at: float | None = None
        self._read_screen = read_screen
        self._first_look: float | None = None

    def update(self, listing: Listing, main: Tracker, now: float) -> None:
        claude = listing.claude
        # One that is resumed has its id from the start, and only a session file will say that it has begun.
        awaits_file = release(main.version) >= SESSION_FILE_SINCE and is_before(main.last_at, listing.started)
        has_no_file = listing.file is None and (listing.session_id is None or awaits_file)
        if not (claude and has_no_file and listing.panes) or claude.invocation.prints or listing.teammate:
            self.seen_at = self.look_again_at = None
            return
        is_due = self._first_look is None or (self.look_again_at and now >= self.look_again_at)
        if not is_due:
            return
        self._first_look = self._first_look or now
        screen = self._read_screen(listing.panes[0])
        if screen and has_startup_dialog(screen):
            self.seen_at, self.look_again_at = now, None
        elif now - claude.process.started < _LOOKS[-1]:
            later = (self._first_look + age for age in _LOOKS)
            self.look_again_at = next((moment for moment in later if moment > now), None)
        else:
            self.look_again_at = None
