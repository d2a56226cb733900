"""Taking out of an input box what stopping a turn puts there, and keeping the user's own draft."""

import re
from collections.abc import Callable

from ccmux.actions.keyboard import await_effect
from ccmux.errors import CcmuxError
from ccmux.model.screen import DOWN, ERASE_ROW, ESCAPE, UP, InputBox, Screen
from ccmux.model.session import Session
from ccmux.sources.registry import PROGRAMS
from ccmux.system.loop import wait_until
from ccmux.tmux.capture import steady_screen
from ccmux.tmux.enlarging import enlarging, has_selection
from ccmux.tmux.keyboard import Keyboard
from ccmux.tmux.lock import WindowLock
from ccmux.unwrap import may_be_wrapped, one_line, prose, squeezed

_LINE_START, _LINE_END = "\x01", "\x05"
_MOST_ROWS = 100  # that one burst of keys passes
_MOST_BURSTS = 20
_CLOSES = re.compile(r"\besc (to )?(close|cancel|dismiss|go back|back)\b", re.I)
_FOOTER_LENGTH = 120
_MARGINS = 4
_LARGE = (2000, 1000)
_LONGEST_REDRAW = 5.0


class BoxEditor:
    def __init__(self, session: Session, lock: WindowLock, keyboard: Keyboard) -> None:
        self._session, self._lock, self._keyboard = session, lock, keyboard
        self._program = PROGRAMS[session.program]
        self._screen = Screen(rows=(), width=0)  # as it was last read

    def read(self) -> InputBox | None:
        assert self._program.read_box
        self._screen = steady_screen(self._lock.server, self._lock.pane)
        return self._program.read_box(self._screen, self._session)

    def press(self, keys: str) -> bool:
        """Only onto the screen that was last read. Below the box, timers tick."""
        return self._keyboard.press(keys, self._screen, [self._screen.cursor[1]])

    def change(self, keys: str, is_done: Callable[[InputBox], object]) -> InputBox:
        """The box, once those keys have had that effect."""

        def has_changed() -> bool:
            return (box := self.read()) is not None and bool(is_done(box))

        if self.read() is None or not self.press(keys):
            raise CcmuxError("someone has typed in its pane, or a dialog has opened")
        if not await_effect(self._session, self._keyboard, has_changed) or (box := self.read()) is None:
            raise CcmuxError("its keys do not act as usual")
        return box

    def close_menu(self) -> bool:
        """Only one that says that Escape does that."""
        is_menu = self.read() is None and _CLOSES.search(one_line(self._screen.rows)[-_FOOTER_LENGTH:])
        if not (is_menu and self.press(ESCAPE)):
            return False
        before = self._screen
        return await_effect(
            self._session, self._keyboard, lambda: bool(self.read()) or self._screen != before
        )

    def go_to_end(self) -> InputBox | None:
        """A box is read only as far as its cursor."""
        if self.read() and self.press(DOWN * _MOST_ROWS + _LINE_END):
            wait_until(lambda: not self._keyboard.has_unread_keys, _LONGEST_REDRAW)
            self.read()
        return self.read()

    def erase(self) -> None:
        """Row by row, which stops no turn."""
        self._erase_back_to(lambda box: box.is_empty)

    def erase_before(self, draft: InputBox) -> None:
        """From the box's end, where the cursor is. The draft begins on a row of its own."""
        rows = draft.text.count("\n")
        box = self.read()
        if box is None or draft.is_scrolled or not box.text.endswith(f"\n{draft.text}"):
            raise CcmuxError("ccmux cannot tell where the draft begins")
        first_row = draft.text.partition("\n")[0]

        def is_at_its_start(now: InputBox) -> bool:
            return now.is_at_row_start and now.text.rpartition("\n")[2] == first_row

        self.change(UP * rows + _LINE_START, is_at_its_start)
        self._erase_back_to(lambda now: now.text == first_row and not now.is_scrolled)
        self.go_to_end()

    def text_before(self, draft: InputBox) -> str:
        """With its true line breaks, for which the window may have to grow."""
        whole = box = self.read()
        width = self._screen.width
        is_cramped = box and (box.is_scrolled or may_be_wrapped(box.text.split("\n"), width - _MARGINS))
        if is_cramped and has_selection(self._lock):
            raise CcmuxError("its pane is too small to read it, and text is selected in that window")
        if is_cramped:
            with enlarging(self._lock) as grow:
                grow(*_LARGE)
                wait_until(lambda: self.read() not in (None, box) or self._is_redrawn(), _LONGEST_REDRAW)
                whole, width = self.read(), self._screen.width
            wait_until(lambda: self.read() == box, _LONGEST_REDRAW)
        if whole is None or whole.is_scrolled:
            raise CcmuxError("not all of it can be read")
        lines = prose(whole.text.split("\n"), width - _MARGINS)
        left = len(squeezed(draft.text))
        while lines and left > 0:
            left -= len(squeezed(lines.pop()))
        return "\n".join(lines).strip("\n")

    def _is_redrawn(self) -> bool:
        """The agents draw a rule across the pane."""
        return any(len(row) > _LARGE[0] // 2 for row in self._screen.rows)

    def _erase_back_to(self, is_done: Callable[[InputBox], bool]) -> None:
        for _ in range(_MOST_BURSTS):
            box = self.read()
            if box and is_done(box):
                return
            self.change(ERASE_ROW * _MOST_ROWS, box.__ne__)
        raise CcmuxError("its keys do not act as usual")
