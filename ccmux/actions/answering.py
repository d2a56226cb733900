"""Answering a request. The answer reaches the request that the user saw, whole, or nothing."""

import time

from ccmux.actions.form import Form
from ccmux.actions.keyboard import ATTEMPTS, jump_advice, keyboard_of, settled
from ccmux.actions.remote import require_local, run_there
from ccmux.actions.requests import RequestReader, dialog_holder, open_request, replaced_request
from ccmux.actions.sending import as_prompt, deliver
from ccmux.errors import CcmuxError
from ccmux.live import Live
from ccmux.model.answer import YES, Answer, answer_for
from ccmux.model.screen import Dialog, DialogKind, Screen
from ccmux.model.session import Session, State
from ccmux.model.times import is_before, latest
from ccmux.sources.registry import PROGRAMS
from ccmux.system.loop import wait_until
from ccmux.tmux import notes
from ccmux.tmux.keyboard import Keyboard
from ccmux.tmux.lock import WindowLock
from ccmux.unwrap import squeezed

_USUAL_CLOSING = 1.5
_LONGEST_CLOSING = 10.0
_USUAL_STOPPING = 3.0


def answer(
    live: Live, session: Session, choice: str, request_id: str | None, seen_at: float, text: str | None = None
) -> None:
    """Returns once the request is gone and the text taken. With no id, it must have been open at `seen_at`.

    `live` must be this thread's own, and with a text it must follow changes.
    """
    text = None if text is None else as_prompt(text)
    if session.host:
        _answer_there(live, session, choice, request_id, seen_at, text)
        return
    require_local(session)
    holder = dialog_holder(live, session)
    with keyboard_of(live, holder) as (lock, keyboard):
        answerer = _Answerer(live, holder, lock, keyboard)
        dialog, given = answerer.give(choice, text, request_id, seen_at)
        if dialog.kind is DialogKind.QUESTION and not dialog.is_review:
            answerer.hand_in_review()
    if text and given.has_prompt:
        _send_after_refusal(live, holder, text)


class _Answerer:
    def __init__(self, live: Live, holder: Session, lock: WindowLock, keyboard: Keyboard) -> None:
        self._live, self._holder, self._lock, self._keyboard = live, holder, lock, keyboard

    def give(
        self, choice: str, text: str | None, request_id: str | None, seen_at: float
    ) -> tuple[Dialog, Answer]:
        live, lock, keyboard = self._live, self._lock, self._keyboard
        name, there = self._holder.shown_name, jump_advice(self._holder)
        for _ in range(ATTEMPTS):
            reader = self._reader_once_it_listens()
            if (in_sight := reader.in_sight()) is None:
                raise CcmuxError(f"{name} has no open request")
            if request_id is None and is_before(seen_at, _opened_at(self._holder, lock)):
                raise _too_new(self._holder)
            request = reader.whole(in_sight, to_answer=True)
            if request_id not in (None, request.id):
                raise replaced_request(self._holder)
            request_id, dialog = request.id, request.dialog
            try:
                given = answer_for(choice, dialog, has_text=text is not None)
                if given.key is None or dialog.opening_keys or not dialog.has_keys:
                    Form(self._holder, reader, keyboard, (in_sight, dialog)).hand_in(
                        given, text and given.lead + text
                    )
                    break
            except CcmuxError as error:
                raise CcmuxError(f"{name} was not answered: {error.cause}", there) from None
            screen = reader.screen()
            if reader.read(screen) == in_sight and keyboard.press(
                given.key, screen, _rows_of(in_sight, screen)
            ):
                break
        else:
            raise CcmuxError(f"the pane of {name} keeps changing", there)
        live.server.run(notes.note_answer(lock.pane, time.time()))
        if not _has_closed(live, self._holder, lock, reader.sight(in_sight), reader.identity(dialog)):
            raise CcmuxError(f"the key was sent, but {name} still shows that request", there)
        return dialog, given

    def hand_in_review(self) -> None:
        """After its last question, Claude Code asks whether to submit the answers that were just given."""
        reader = RequestReader(self._live, self._live.successor(self._holder), self._lock)
        in_sight = reader.read(reader.steady_screen())
        is_question = in_sight and in_sight.kind in (DialogKind.QUESTION, DialogKind.OTHER)
        if in_sight and is_question and (request := reader.whole(in_sight)).dialog.is_review:
            self.give(YES, None, request.id, time.time())

    def _reader_once_it_listens(self) -> RequestReader:
        ignored_for = PROGRAMS[self._holder.program].keys_ignored_for
        age = time.time() - (_opened_at(self._holder, self._lock) or 0)
        time.sleep(min(max(ignored_for - age, 0), ignored_for))
        self._holder = settled(self._live, self._holder, self._keyboard)
        return RequestReader(self._live, self._holder, self._lock)


def _send_after_refusal(live: Live, session: Session, text: str) -> None:
    def has_stopped() -> bool:
        live.look_again()
        now = live.successor(session)
        return now.state is not State.WAITING and not now.is_main_at_work

    wait_until(has_stopped, _USUAL_STOPPING)  # after some refusals the turn goes on, and takes the prompt in
    is_command = PROGRAMS[session.program].is_command(text)
    try:
        deliver(live, live.successor(session), f"Instead: {text}" if is_command else text)
    except CcmuxError as error:
        raise CcmuxError(
            f"the request was refused, but the text was not sent: {error.cause}", error.advice
        ) from None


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


def _answer_there(
    live: Live, session: Session, choice: str, request_id: str | None, seen_at: float, text: str | None
) -> None:
    if request_id is None:
        if (request := open_request(live, session)) is None:
            raise CcmuxError(f"{session.shown_name} has no open request")
        if is_before(seen_at, session.event_at):
            raise _too_new(session)
        request_id = request.id
    flags = [f"--request={request_id}", *["--text=-"] * (text is not None)]
    run_there(session, "answer", flags, [choice], text or "")


def _too_new(session: Session) -> CcmuxError:
    name = session.shown_name
    return CcmuxError(f"{name} has a new request", f"read it with: ccmux show {session.pane or name}")


def _opened_at(holder: Session, lock: WindowLock) -> float | None:
    """Dialogs in a queue share one status, so the next one dates from the last answer."""
    return latest(holder.event_at, notes.last_answer(lock.server, lock.pane))


def _rows_of(dialog: Dialog, screen: Screen) -> range:
    """From the dialog's first row in sight. Above that, spinners and timers change all the time."""
    first = squeezed(dialog.text.partition("\n")[0])[:12]
    starts = (number for number, row in enumerate(screen.rows[: screen.cursor[1]]) if first in squeezed(row))
    return range(max(starts, default=screen.cursor[1]), len(screen.rows))
