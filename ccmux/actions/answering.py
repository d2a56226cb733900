"""Answering a request. The key reaches the request that the user saw, whole, or nothing."""

import time

from ccmux.actions.keyboard import ATTEMPTS, jump_command, keyboard_of, settled
from ccmux.actions.remote import require_local, run_there
from ccmux.actions.requests import RequestReader, dialog_holder, open_request
from ccmux.errors import CcmuxError
from ccmux.live import Live
from ccmux.model.screen import Dialog, Screen
from ccmux.model.session import Session
from ccmux.model.times import is_before, latest
from ccmux.sources.registry import PROGRAMS
from ccmux.system.loop import wait_until
from ccmux.tmux import notes
from ccmux.tmux.lock import WindowLock
from ccmux.unwrap import squeezed

_USUAL_CLOSING = 1.5
_LONGEST_CLOSING = 10.0


def answer(live: Live, session: Session, choice: str, request_id: str | None, seen_at: float) -> None:
    """Returns once the request is gone. With no id, it must have been open at `seen_at`.

    `live` must be this thread's own.
    """
    if session.host:
        _answer_there(live, session, choice, request_id, seen_at)
        return
    require_local(session)
    holder = dialog_holder(live, session)
    name, there = holder.shown_name, jump_command(holder)
    ignored_for = PROGRAMS[holder.program].keys_ignored_for
    with keyboard_of(live, holder) as (lock, keyboard):
        for _ in range(ATTEMPTS):
            age = time.time() - (_opened_at(holder, lock) or 0)
            time.sleep(min(max(ignored_for - age, 0), ignored_for))
            holder = settled(live, holder, keyboard)
            reader = RequestReader(live, holder, lock)
            if (in_sight := reader.in_sight()) is None:
                raise CcmuxError(f"{name} has no open request")
            if request_id is None and is_before(seen_at, _opened_at(holder, lock)):
                raise _too_new(holder)
            request = reader.whole(in_sight, to_answer=True)
            if request_id not in (None, request.id):
                raise CcmuxError(f"that request is gone, and {name} now has another")
            request_id = request.id
            try:
                key = _key_for(choice, request.dialog)
            except CcmuxError as error:
                raise CcmuxError(f"{error}; answer it there: {there}") from None
            screen = reader.screen()
            if reader.read(screen) == in_sight and keyboard.press(key, screen, _rows_of(in_sight, screen)):
                break
        else:
            raise CcmuxError(f"the pane of {name} keeps changing; answer it there: {there}")
        live.server.run(notes.note_answer(lock.pane, time.time()))
        if not _has_closed(live, holder, lock, reader.sight(in_sight), reader.identity(request.dialog)):
            raise CcmuxError(f"the key was sent, but {name} still shows that request: {there}")


def _has_closed(live: Live, holder: Session, lock: WindowLock, sight: str, identity: str) -> bool:
    def looks_different() -> bool:
        reader = RequestReader(live, live.successor(holder), lock)
        dialog = reader.in_sight()
        return dialog is None or reader.sight(dialog) != sight

    def is_gone() -> bool:
        if looks_different():
            return True
        live.look_again()  # the next one may read alike
        return looks_different()

    if not wait_until(is_gone, _USUAL_CLOSING):
        # The next one may differ only in what the pane has no room for.
        reader = RequestReader(live, live.successor(holder), lock)
        if (dialog := reader.in_sight()) and reader.identity(reader.whole(dialog).dialog) != identity:
            return True
        if not wait_until(is_gone, _LONGEST_CLOSING):
            return False
    live.server.run(notes.note_answer(lock.pane, time.time()))
    notes.forget_request(live.server, lock.pane)
    return True


def _key_for(choice: str, dialog: Dialog) -> str:
    if dialog.obstacle:
        raise CcmuxError(dialog.obstacle)
    key = {"yes": dialog.yes, "no": dialog.no}.get(choice.lower()) or _chosen(choice, dialog)
    if dialog.cut and key != dialog.no:
        raise CcmuxError(f"it cannot be approved from here, since {dialog.cut}")
    return key


def _chosen(choice: str, dialog: Dialog) -> str:
    by_key = {offered.key: offered for offered in dialog.choices}
    if (chosen := by_key.get(choice)) is None:
        raise CcmuxError(f"{choice!r} is none of its choices ({', '.join(by_key)})")
    if not chosen.is_whole_answer or len(choice) > 1:
        raise CcmuxError(f"choice {choice} needs more than one key")
    return choice


def _answer_there(live: Live, session: Session, choice: str, request_id: str | None, seen_at: float) -> None:
    if request_id is None:
        if (request := open_request(live, session)) is None:
            raise CcmuxError(f"{session.shown_name} has no open request")
        if is_before(seen_at, session.event_at):
            raise _too_new(session)
        request_id = request.id
    run_there(session, "answer", [f"--request={request_id}"], [choice])


def _too_new(session: Session) -> CcmuxError:
    name = session.shown_name
    return CcmuxError(f"{name} has a new request; read it with: ccmux show {session.pane or name}")


def _opened_at(holder: Session, lock: WindowLock) -> float | None:
    """Dialogs in a queue share one status, so the next one dates from the last answer."""
    return latest(holder.event_at, notes.last_answer(lock.server, lock.pane))


def _rows_of(dialog: Dialog, screen: Screen) -> range:
    """From the dialog's first row in sight. Above that, spinners and timers change all the time."""
    first = squeezed(dialog.text.partition("\n")[0])[:12]
    starts = (number for number, row in enumerate(screen.rows[: screen.cursor[1]]) if first in squeezed(row))
    return range(max(starts, default=screen.cursor[1]), len(screen.rows))
