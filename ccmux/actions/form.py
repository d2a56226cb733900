"""An answer of several keys: ticks, or a text in a dialog's field.

Each key goes only onto a dialog that was just read and is still the one that the user saw. Enter is pressed
only behind the text, on "Submit" or on the very choice that was given, so no other step approves anything.
"""

import re
from collections.abc import Callable
from contextlib import ExitStack, suppress

from msgspec.structs import replace

from ccmux.actions.keyboard import ATTEMPTS, await_effect
from ccmux.actions.requests import RequestReader
from ccmux.errors import CcmuxError
from ccmux.model.answer import Answer
from ccmux.model.screen import DOWN, ENTER, UP, Dialog, DialogKind, Screen, Shortfall
from ccmux.model.session import Session
from ccmux.render.pastes import ends_at_cursor
from ccmux.tmux.keyboard import Keyboard, pasted
from ccmux.unwrap import squeezed

_ANSWERED = re.compile("[✔☐☒]")  # in the row that names all the questions
_MOST_STEPS = 24  # keys on one way: a dialog has at most nine choices
_MOST_ENTERS = 2  # Claude Code drops one when it has removed invisible characters
_MOST_ERASING = 100


class Form:
    """`seen` is the dialog as the pane shows it, and as the user saw it."""

    def __init__(
        self, holder: Session, reader: RequestReader, keyboard: Keyboard, seen: tuple[Dialog, Dialog]
    ) -> None:
        self._holder, self._reader, self._keyboard = holder, reader, keyboard
        self._subjects = set(map(_subject, seen))
        self._ticked = seen[1].ticked
        self._screen = Screen(rows=(), width=0)  # as it was last read
        self._enlargement = ExitStack()
        self._is_enlarged = False

    def hand_in(self, answer: Answer, text: str | None) -> None:
        """If it fails, the dialog is put back as it was, unless the user has typed there."""
        with self._enlargement:
            try:
                self._follow(lambda dialog: dialog.opening_keys)
                self._give(answer, text)
            except (CcmuxError, KeyboardInterrupt):
                with suppress(CcmuxError):
                    self._back_out()
                raise

    def _give(self, answer: Answer, text: str | None) -> None:
        if answer.ticks is not None:
            self._tick({key for key in answer.ticks if key != answer.field})  # a text ticks its own row
        if field := answer.field:
            assert text
            self._follow(lambda dialog: dialog.ways_in.get(field))
            if self._dialog().ways_in.get(field) != "":
                raise CcmuxError("its text field does not open")
            self._write(text)
        if answer.ticks is not None:
            self._submit(set(answer.ticks))
        elif answer.field and text:
            self._enter(text)
        elif answer.key:
            self._choose(answer.key)

    def _choose(self, key: str) -> None:
        def towards(dialog: Dialog) -> str | None:
            return None if dialog.focus == key else DOWN if key > (dialog.focus or "") else UP

        if self._dialog().has_keys:
            self._press(key)
        else:
            self._follow(towards)
            self._press(ENTER)

    def _tick(self, wanted: set[str]) -> None:
        self._follow(lambda dialog: min(wanted ^ {*(dialog.ticked or ())}, default=None))

    def _submit(self, wanted: set[str]) -> None:
        dialog: Dialog | None = self._dialog(may_be_pushed_out=True)
        for _ in range(ATTEMPTS):
            if dialog is None:
                return
            if {*(dialog.ticked or ())} != wanted or not dialog.submit_keys:
                break
            self._step(dialog.submit_keys)
            dialog = self._same_dialog()
        raise CcmuxError("it does not take the ticks")

    def _write(self, text: str) -> None:
        before = self._read_again()
        # After a backslash, Enter would add a line.
        self._press(pasted(f"{text} " if text.endswith("\\") else text))
        if not self._await(lambda: self._is_in_field(text) and self._read_again() != before):
            raise CcmuxError("its field did not take the text")

    def _enter(self, text: str) -> None:
        for _ in range(_MOST_ENTERS):
            self._press(ENTER)
            if self._await(lambda: not self._is_in_field(text)):
                return
        raise CcmuxError("its field does not send on Enter")

    def _is_in_field(self, text: str) -> bool:
        dialog = self._read()  # a long text pushes the rest of it out of sight
        return bool(dialog and dialog.obstacle) and ends_at_cursor(self._screen, text)

    def _follow(self, next_keys: Callable[[Dialog], str | None]) -> None:
        for _ in range(_MOST_STEPS):
            if not (keys := next_keys(self._dialog())):
                return
            self._step(keys)
        raise CcmuxError("its keys do not act as usual")

    def _back_out(self) -> None:
        for _ in range(_MOST_ERASING):
            if not ((dialog := self._read()) and dialog.erase_keys):
                break
            self._step(dialog.erase_keys)
        if self._ticked is not None:
            self._tick({*self._ticked})

    def _step(self, keys: str) -> None:
        before = self._read_again()
        self._press(keys)
        if not self._await(lambda: self._read() != before):
            raise CcmuxError("its keys do not act as usual")

    def _press(self, keys: str) -> None:
        """Only onto the dialog that was last read. A spinner above it also stops the guard, now and then."""
        meant = self._read_again()
        is_known_whole = meant is not None and not meant.obstacle  # a field's text is no part of it
        for _ in range(ATTEMPTS):
            screen = self._screen
            if self._keyboard.press(keys, screen, range(screen.cursor[1], len(screen.rows))):
                return
            if not is_known_whole or self._read() != meant:
                break
        raise CcmuxError("someone has typed in its pane, or its dialog has changed")

    def _await(self, has_happened: Callable[[], bool]) -> bool:
        return await_effect(self._holder, self._keyboard, has_happened)

    def _dialog(self, *, may_be_pushed_out: bool = False) -> Dialog:
        dialog = self._same_dialog()
        if dialog is None and may_be_pushed_out and (unknown := self._read_again()):  # by a long text
            self._enlarge(replace(unknown, shortfall=Shortfall(rows=None)))
            dialog = self._same_dialog()
        if dialog is None:
            raise CcmuxError("that request has gone")
        return dialog

    def _same_dialog(self) -> Dialog | None:
        dialog = self._read()
        if dialog and dialog.shortfall and dialog.shortfall.rows != 0:
            self._enlarge(dialog)
            dialog = self._read()
        return dialog if dialog and _subject(dialog) in self._subjects else None

    def _enlarge(self, dialog: Dialog) -> None:
        if not self._is_enlarged and self._reader.can_enlarge:
            self._is_enlarged = True
            self._enlargement.enter_context(self._reader.enlarged(dialog))

    def _read(self) -> Dialog | None:
        self._screen = self._reader.steady_screen()
        return self._read_again()

    def _read_again(self) -> Dialog | None:
        return self._reader.read(self._screen)


def _subject(dialog: Dialog) -> object:
    """What stays the same while the focus moves, boxes are ticked and a field is filled."""
    first_choice = dialog.choices[0].label if dialog.kind is DialogKind.QUESTION and dialog.choices else ""
    return dialog.kind, dialog.place, _ANSWERED.sub("", squeezed(dialog.text + first_choice))
