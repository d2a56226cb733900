"""What was said and done in a session."""

from msgspec.structs import replace

from ccmux.actions.remote import require_local, show_there
from ccmux.errors import CcmuxError
from ccmux.live import Live
from ccmux.model.messages import EXCERPT
from ccmux.model.session import Session
from ccmux.sources.base import TimelineReading


def with_whole_words(live: Live, session: Session) -> Session:
    """With all of its last prompt and of the reply to that, rather than their excerpts."""
    if session.host:
        return show_there(session)[0]
    is_whole = all(len(text or "") < EXCERPT for text in (session.prompt, session.reply))
    # The summary of a past one may have missed the prompt.
    if session.transcript is None or (is_whole and (session.prompt or session.pid)):
        return session
    prompt, reply = live.archive(session.program).last_exchange(session.transcript)
    if prompt:
        return replace(session, prompt=prompt, reply=reply)
    return replace(session, reply=reply or session.reply)


def timeline_of(live: Live, session: Session, *, growing: bool = False) -> TimelineReading:
    require_local(session)
    if session.transcript is None:
        raise CcmuxError(f"{session.label} has no transcript yet; it gets one with its first prompt")
    return live.archive(session.program).timeline(session.transcript, growing=growing)
