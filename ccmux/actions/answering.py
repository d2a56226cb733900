"""Answering a request. The key reaches the request that the user saw, or nothing."""

import time

from ccmux.actions.far import run_there
from ccmux.actions.reading import Request, dialog_holder, open_request
from ccmux.actions.turn import jump_command, require_pane, turn_at
from ccmux.errors import CcmuxError
from ccmux.model import Session
from ccmux.monitor.feed import Feed
from ccmux.screen import Dialog
from ccmux.system.loop import wait_until
from ccmux.times import is_before, latest
from ccmux.tmux.commands import set_variable

_LONGEST_CLOSING = 10.0
_DEAF = 0.25  # Claude Code 2.1.358 ignores keys for the first 0.2 s of a dialog


def answer(feed: Feed, session: Session, choice: str, request_id: str) -> None:
    """Returns once the request is gone. `feed` must be this thread's own."""
    if session.host:
        run_there(session, "answer", [f"--request={request_id}"], [choice])
        return
    feed.source_of(session)
    holder = dialog_holder(feed, session)
    age = time.time() - (_opened_at(feed, holder) or 0)
    time.sleep(min(max(_DEAF - age, 0), _DEAF))
    with turn_at(feed, holder) as (keyboard, holder):
        request = _require(open_request(feed, holder), holder)
        if request.id != request_id:
            raise CcmuxError(f"that request is gone, and {holder.shown_name} now has another")
        try:
            key = key_for(choice, request.dialog)
        except CcmuxError as error:
            raise CcmuxError(f"{error}; answer it there: {jump_command(holder)}") from None
        keyboard.press(key)

        def is_gone() -> bool:
            if _has_id(open_request(feed, holder), request_id):
                feed.look_again()  # the next one may read alike
                return not _has_id(open_request(feed, feed.successor(holder)), request_id)
            return True

        has_closed = wait_until(is_gone, _LONGEST_CLOSING)
        feed.server.run(set_variable(_last_answer(holder), str(time.time())))
    if not has_closed:
        raise CcmuxError(f"the key was sent, but the request is still open: {jump_command(holder)}")


def request_open_at(moment: float, feed: Feed, session: Session) -> str:
    """The id of the open request, unless it came after that moment, and so cannot have been seen."""
    holder = dialog_holder(feed, session)
    pane = holder.label if holder.host else require_pane(holder)
    request = _require(open_request(feed, holder), holder)
    if is_before(moment, _opened_at(feed, holder)):
        raise CcmuxError(f"{holder.shown_name} has a new request; read it with: ccmux show {pane}")
    return request.id


def key_for(choice: str, dialog: Dialog) -> str:
    if dialog.obstacle:
        raise CcmuxError(dialog.obstacle)
    if key := {"yes": dialog.yes, "no": dialog.no}.get(choice.lower()):
        return key
    chosen = next((one for one in dialog.choices if one.key == choice), None)
    if chosen is None:
        raise CcmuxError(
            f"{choice!r} is none of its choices ({', '.join(one.key for one in dialog.choices)})"
        )
    if not chosen.is_whole_answer or len(chosen.key) > 1:
        raise CcmuxError(f"choice {chosen.key} needs more than one key")
    return chosen.key


def _require(request: Request | None, session: Session) -> Request:
    if request is None:
        raise CcmuxError(f"{session.shown_name} has no open request")
    return request


def _has_id(request: Request | None, request_id: str) -> bool:
    return request is not None and request.id == request_id


def _opened_at(feed: Feed, session: Session) -> float | None:
    """Dialogs in a queue share one status, so the next one dates from the last answer."""
    last_answer = feed.server.expand(f"#{{{_last_answer(session)}}}") if session.pane else None
    return latest(session.internal.event_at, float(last_answer) if last_answer else None)


def _last_answer(session: Session) -> str:
    return f"CCMUX_A{(session.pane or '')[1:]}"
