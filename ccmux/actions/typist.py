"""Putting a prompt through an agent's input box. What does not go through is taken out again."""

from collections.abc import Callable

from ccmux.actions.keyboard import ATTEMPTS, await_effect, jump_advice, settled, shown_box
from ccmux.errors import CcmuxError
from ccmux.live import Live
from ccmux.model.screen import ENTER, ERASE_ROW, LEFT, RIGHT, InputBox, Screen
from ccmux.model.session import AT_REST, Session, State
from ccmux.render.pastes import as_paste, holds, typed_after
from ccmux.sources.registry import PROGRAMS
from ccmux.text import cells
from ccmux.tmux.capture import require_screen
from ccmux.tmux.keyboard import Keyboard, pasted
from ccmux.tmux.lock import WindowLock
from ccmux.unwrap import squeezed

_MOST_ROWS = 1000  # that a paste can have without being folded
_MOST_ERASING = 100
_MOST_ENTERS = 2  # Claude Code drops one while it loads an image, or has removed invisible characters


class _Stuck(Exception):
    """The text has gone into the pane, but not to the agent. The message follows the session's name."""


class Typist:
    def __init__(self, live: Live, session: Session, text: str, lock: WindowLock, keyboard: Keyboard) -> None:
        self._live, self._session, self._text = live, session, text
        self._lock, self._keyboard = lock, keyboard
        self._program = PROGRAMS[session.program]
        self._is_command = self._program.is_command(text)
        self._was_touched = False  # the user may have typed since the paste
        self._landed: InputBox | None = None  # the box with the paste alone, before any such typing
        self._screen = Screen(rows=(), width=0)  # as it was last read

    def wait_for_empty_box(self) -> Session:
        """Raises, having touched nothing, unless a prompt would reach the main agent. Returns the session."""
        self._session = session = settled(self._live, self._session, self._keyboard)
        require_empty_box(session, self._box())
        return session

    def submit(self, has_arrived: Callable[[], bool]) -> None:
        """Returns once the text has left the box for the agent."""
        paste = pasted(f"{self._text} " if self._is_command else as_paste(self._text))
        for _ in range(ATTEMPTS):
            # At rest no dialog can open, so Enter goes along, and no key of the user's can come between.
            with_enter = self._session.state in AT_REST and not self._is_command
            if self._press(paste + ENTER * with_enter):
                break
            self.wait_for_empty_box()
        else:
            raise self._error("keeps changing its screen, so nothing was sent")
        try:
            if not (with_enter and self._has_left(has_arrived)):
                self._enter(has_arrived)
        except _Stuck as trouble:
            # Not after the text is taken out: Codex puts that into its history too.
            if not has_arrived():
                raise self._error(f"{trouble}{self._take_out()}") from None
        except KeyboardInterrupt:
            self._take_out()
            raise

    def take_back(self) -> str:
        """Takes out a prompt that the agent has put back. Returns a remark, if it is still there."""
        box = self._box()
        return self._take_out() if box and (self._holds(box) or typed_after(box, self._text)) else ""

    def _has_left(self, has_arrived: Callable[[], bool]) -> bool:
        def has_begun() -> bool:
            return has_arrived() or self._was_entered() or self._live.successor(self._session).is_at_work

        if self._await(has_begun):
            return True
        box = self._box()
        return box is None or box.is_empty or (self._keyboard.was_touched and not self._holds(box))

    def _enter(self, has_arrived: Callable[[], bool]) -> None:
        def has_landed() -> bool:
            box = self._box()
            if box is None:
                return self._field_keys() is not None
            return self._holds(box) or typed_after(box, self._text) is not None

        if self._await(has_landed) and not self._keyboard.was_touched:
            self._landed = self._box()
        enters = 0
        for _ in range(ATTEMPTS):
            self._wait_for_user()
            before = self._box()
            if before is None or not self._holds(before):
                break
            if enters == _MOST_ENTERS or before.text.endswith("\n"):
                cause = "has not accepted the command" if self._is_command else "does not send on Enter"
                raise _Stuck(f"{cause}, so nothing was sent")
            if self._press(ENTER):
                enters += 1
                self._await_change(before)
                if not self._holds(self._box()) or self._await(lambda: has_arrived() or self._was_entered()):
                    return
        raise _Stuck("was interrupted by a dialog or by typing, so nothing was sent")

    def _take_out(self) -> str:
        """Returns a remark, if any of the text may still be there."""
        self._wait_for_user()
        self._live.look_again()
        is_at_rest = self._live.successor(self._session).state in AT_REST
        if (box := self._box()) is None:
            return self._leave_dialog()
        if not (box.is_empty or self._holds(box)):
            return self._leave_typed(box)
        for keys in (self._program.clear_key if is_at_rest else None, *self._program.undo_keys):
            if keys and box and not box.is_empty and self._press(keys):
                self._await_change(box)
            box = self._box()
        return "" if box and box.is_empty else "; the text is still in its input box"

    def _leave_typed(self, box: InputBox) -> str:
        """Erases the text from before what the user has typed, which never leaves the box."""
        typed = typed_after(box, self._text) or ""
        # A wrapped row counts as a step, and may be none. What that leaves goes at the second try.
        for kept in (typed, typed.replace("\n", "")):
            now, (column, number) = self._box(), self._screen.cursor
            row = self._screen.rows[number]
            blanks = column - cells(row)
            is_cursor_at_end = now and blanks >= 0 and row.endswith(now.text.rpartition("\n")[2])
            if not (kept and now and now.text.endswith(kept) and is_cursor_at_end):
                break
            steps, rows = len(kept) + blanks, min(_MOST_ERASING + self._text.count("\n"), _MOST_ROWS)
            is_pressed = self._press(LEFT * steps + ERASE_ROW * rows + RIGHT * steps)
            if is_pressed and self._await(lambda: self._has_only(typed)):
                return ""
        return "; the text may be in its input box, with what was typed there"

    def _has_only(self, typed: str) -> bool:
        box = self._box()
        return box is not None and squeezed(box.text) == squeezed(typed)

    def _leave_dialog(self) -> str:
        """A question that opens at the moment of the paste takes it for a typed answer."""
        if self._field_keys() is None:
            return "; the text may be in the input box behind the dialog"
        for _ in range(_MOST_ERASING):
            if (keys := self._field_keys()) is None:
                return ""
            if not self._press(keys):
                break
            self._await_change(None)
        return "; the text is in the field of a question that has opened"

    def _was_entered(self) -> bool:
        """Even if a hook has put it back at once. It must not be entered again."""
        return self._live.successor(self._session).entered_at != self._session.entered_at

    def _wait_for_user(self) -> None:
        self._was_touched |= self._keyboard.was_touched
        self._keyboard.wait_for_user()

    def _field_keys(self) -> str | None:
        assert self._program.read_dialog
        return self._program.read_dialog(self._screen, ()).erase_keys

    def _await_change(self, box: InputBox | None) -> None:
        """Of that box, or else of the dialog."""
        before = self._screen.cursor, self._screen.rows[self._screen.cursor[1]]

        def has_changed() -> bool:
            now, screen = self._box(), self._screen
            return now != box if box else (screen.cursor, screen.rows[screen.cursor[1]]) != before

        self._await(has_changed)

    def _await(self, has_happened: Callable[[], bool]) -> bool:
        return await_effect(self._session, self._keyboard, has_happened)

    def _press(self, keys: str) -> bool:
        """Only onto the screen that was last read."""
        screen = self._screen
        return self._keyboard.press(keys, screen, range(screen.cursor[1], len(screen.rows)))

    def _box(self) -> InputBox | None:
        assert self._program.read_box
        self._screen = require_screen(self._lock.server, self._lock.pane)
        return self._program.read_box(self._screen, self._session)

    def _holds(self, box: InputBox | None) -> bool:
        if self._was_touched and self._landed:  # a paste of the user's own can be folded alike
            return box == self._landed
        may_have_hint = self._is_command and not self._was_touched
        return box is not None and holds(box, self._text, may_have_hint=may_have_hint)

    def _error(self, trouble: str) -> CcmuxError:
        return CcmuxError(f"{self._session.shown_name} {trouble}", jump_advice(self._session))


def require_empty_box(session: Session, box: InputBox | None) -> None:
    name, there = session.shown_name, jump_advice(session)
    if session.state is State.WAITING:
        raise CcmuxError(f"{name} waits for an answer", f"read it with: ccmux show {session.pane or name}")
    program = PROGRAMS[session.program]
    if session.state not in AT_REST and not program.takes_prompts_at_work:
        raise CcmuxError(
            f"{name} is not at rest, so {program.full_name} cannot take a prompt safely; wait until it is"
        )
    if box is None:
        raise CcmuxError(f"{name} does not show its input box", there)
    if box.obstacle:
        cause = f"{name} would not get the prompt, since {box.obstacle}; switch to the main one first"
        raise CcmuxError(cause, there)
    if not box.is_empty:
        raise CcmuxError(f"{name} has a draft in its input box; send or clear that first", there)


def has_come_back(live: Live, session: Session, text: str) -> bool:
    """Whether the agent has put a prompt back into its box."""
    box = shown_box(live, session)
    return box is not None and holds(box, text)
