"""What was said and done in a session."""

import time

from msgspec.structs import replace

from ccmux.actions.remote import require_local, show_there
from ccmux.errors import CcmuxError
from ccmux.live import Live
from ccmux.model.messages import EXCERPT
from ccmux.model.session import AT_REST, Session
from ccmux.sources.base import TimelineReading
from ccmux.surfaces.panes import mark_unseen
from ccmux.tmux import notes
from ccmux.tmux.names import WAKE


def with_whole_words(live: Live, session: Session) -> Session:
    """With all of its last prompt and of the reply to that, rather than their excerpts."""
    if session.host:
        return show_there(session)[0]
    is_whole = all(len(text or "") < EXCERPT for text in (session.prompt, session.reply))
    if session.transcript is None or (is_whole and session.prompt):  # a brief look may have missed that
        return session
    prompt, reply = live.archive(session.program).last_exchange(session.transcript)
    if prompt:
        return replace(session, prompt=prompt, reply=reply)
    return replace(session, reply=reply or session.reply)


def mark(live: Live, session: Session, *, is_unread: bool) -> None:
    """Take away the sign that its turn has ended unseen, or bring that back."""
    if not (live.snapshot and live.snapshot.owner):
        raise CcmuxError("nothing is marked as unread while ccmux is stopped", "run `ccmux start`")
    if not session.panes or session.state not in AT_REST:
        raise CcmuxError(f"{session.shown_name} can be marked as unread only once it is idle in a pane")
    for pane in session.panes:  # the option too, so that it shows before the monitor has woken
        live.server.send([mark_unseen(pane, is_unread), notes.note_mark(pane, is_unread, time.time()), *WAKE])


def timeline_of(live: Live, session: Session, *, growing: bool = False) -> TimelineReading:
    require_local(session)
    if session.transcript is None:
        raise CcmuxError(f"{session.shown_name} has no transcript yet; it gets one with its first prompt")
    return live.archive(session.program).timeline(session.transcript, growing=growing)
