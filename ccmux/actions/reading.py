"""What was last said in a session."""

import os
from contextlib import suppress

from msgspec.structs import replace

from ccmux.actions.remote import show_there
from ccmux.live import Live
from ccmux.model.messages import EXCERPT, last_exchange
from ccmux.model.session import Session

_FIRST_READ = 256 << 10


def with_whole_words(live: Live, session: Session) -> Session:
    """With all of its last prompt and of the reply to that, rather than their excerpts."""
    if session.host:
        return show_there(session)[0]
    is_whole = all(len(text or "") < EXCERPT for text in (session.prompt, session.reply))
    # A glance at a past one may have missed the prompt.
    if session.transcript is None or (is_whole and (session.prompt or session.pid)):
        return session
    size, length = 0, _FIRST_READ
    with suppress(OSError):
        size = os.path.getsize(session.transcript)
    while True:
        messages = live.sources[session.program].messages(session.transcript, max(size - length, 0))
        prompt, reply = last_exchange(messages)
        if prompt:
            return replace(session, prompt=prompt, reply=reply)
        if length >= size:
            return replace(session, reply=reply or session.reply)
        length *= 8
