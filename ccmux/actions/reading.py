"""What a session asks, and what was last said in it."""

import hashlib
import os
from contextlib import suppress
from typing import NamedTuple

from msgspec import DecodeError, Struct, json
from msgspec.structs import replace

from ccmux.actions.far import run_there
from ccmux.errors import CcmuxError
from ccmux.model import Session, State
from ccmux.monitor.feed import Feed
from ccmux.screen import Choice, Dialog, DialogKind
from ccmux.speech import EXCERPT, last_exchange
from ccmux.tmux.capture import capture

_FIRST_READ = 256 << 10


class Request(NamedTuple):
    id: str
    dialog: Dialog


class _FarRequest(Struct):
    id: str
    kind: DialogKind
    text: str
    choices: tuple[Choice, ...]
    asker: str | None = None
    cut: bool = False


class _Shown(Struct):
    prompt: str | None
    reply: str | None
    request: _FarRequest | None


def dialog_holder(feed: Feed, session: Session) -> Session:
    """The session in whose pane this one's dialogs open."""
    pane = session.internal.dialog_pane
    return next((one for one in feed.sessions if pane in one.panes), session)


def open_request(feed: Feed, session: Session) -> Request | None:
    """Reads the screen, if the session waits."""
    if not session.is_local:
        return _show_there(session)[1] if session.host and session.state is State.WAITING else None
    holder = dialog_holder(feed, session)
    read = feed.sources[holder.program].program.read_dialog if holder.state is State.WAITING else None
    screen = capture(feed.server, holder.pane) if read and holder.pane else None
    if read is None or screen is None:
        return None
    dialog = read(screen)
    # Without white space, so that it is the same request in a pane of another width.
    words = "".join("".join([dialog.text, *(choice.text for choice in dialog.choices)]).split())
    stamp = holder.internal.request_stamp or holder.internal.event_at
    identity = (holder.key, holder.pid, stamp, dialog.place, words)
    return Request(hashlib.sha256(ascii(identity).encode()).hexdigest()[:16], dialog)


def with_whole_words(feed: Feed, session: Session) -> Session:
    """With all of its last prompt and reply, rather than their excerpts."""
    if session.host:
        return _show_there(session)[0]
    is_whole = all(len(text or "") < EXCERPT for text in (session.prompt, session.reply))
    has_both = session.prompt and session.reply  # a glance at a past one may have missed either
    if session.transcript is None or (is_whole and (has_both or session.pid)):
        return session
    size, length = 0, _FIRST_READ
    with suppress(OSError):
        size = os.path.getsize(session.transcript)
    while True:
        sayings = feed.sources[session.program].sayings(session.transcript, max(size - length, 0))
        prompt, reply = last_exchange(sayings)
        if (prompt and reply) or length >= size:
            return replace(session, prompt=prompt or session.prompt, reply=reply or session.reply)
        length *= 8


def _show_there(session: Session) -> tuple[Session, Request | None]:
    try:
        shown = json.decode(run_there(session, "show", ["--json"]), type=_Shown)
    except (DecodeError, RecursionError):
        raise CcmuxError(f"the answer of {session.host} cannot be read; upgrade ccmux on both ends") from None
    session, far = replace(session, prompt=shown.prompt, reply=shown.reply), shown.request
    if far is None:
        return session, None
    dialog = Dialog(kind=far.kind, text=far.text, choices=far.choices, asker=far.asker, is_cut=far.cut)
    return session, Request(far.id, dialog)
