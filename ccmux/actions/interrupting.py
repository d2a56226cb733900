"""Stopping a session's main turn, so that it comes to rest with only the user's own draft in its box."""

import time
from collections.abc import Callable

from ccmux.actions.box_editor import BoxEditor
from ccmux.actions.keyboard import jump_advice, keyboard_of, require_pane, settled
from ccmux.actions.remote import require_local, run_there
from ccmux.actions.requests import RequestReader
from ccmux.errors import CcmuxError
from ccmux.live import Live
from ccmux.model.screen import DialogKind, InputBox
from ccmux.model.session import AT_REST, BUSY, Session, State
from ccmux.render.pastes import holds
from ccmux.render.theme import Theme
from ccmux.sources.registry import PROGRAMS
from ccmux.system.loop import wait_until
from ccmux.tmux import notes
from ccmux.tmux.keyboard import Keyboard
from ccmux.tmux.lock import WindowLock

_MOST_PRESSES = 4  # a dialog, a menu and vim's insert mode each take one
_MOST_QUEUES = 4  # Claude Code gives back prompts and shell commands apart
_USUAL_STOPPING = 3.0  # also keeps two presses from counting as a double one, which opens Rewind
_LONGEST_STOPPING = 10.0
_VIM_APPEND = "a"
_EMPTY = InputBox(text="", is_empty=True)


def interrupt(live: Live, session: Session, on_taken: Callable[[str], object]) -> None:
    """Returns once it is at rest. `on_taken` gets each prompt that had to be taken out, before it is erased.

    `live` must be this thread's own, and follow changes.
    """
    if session.host:
        run_there(session, "interrupt", on_output=lambda text: text and on_taken(text.removesuffix("\n")))
        return
    require_local(session)
    program, name = PROGRAMS[session.program], session.shown_name
    if session.state in AT_REST:
        return
    if program.stop_key is None:
        raise CcmuxError(f"ccmux cannot interrupt {program.full_name}", jump_advice(session))
    with keyboard_of(live, session) as (lock, keyboard):
        session = settled(live, session, keyboard)
        if session.state is State.UNKNOWN:
            raise CcmuxError(f"ccmux cannot tell whether {name} is at work", jump_advice(session))
        if session.is_turn_out_of_view:
            raise CcmuxError(
                f"the pane of {name} shows another conversation; open the one at work there first"
            )
        session = _Stopper(live, session, lock, keyboard, on_taken).run()
    if session.state in BUSY:
        agents = Theme(live.settings).listed(agent.type for agent in session.agents)
        going_on = f"these subagents go on: {agents}" if agents else "other work of its own goes on"
        raise CcmuxError(f"the main turn of {name} is over, but {going_on}")


def close_menu(live: Live, session: Session) -> bool:
    """One that a slash command has opened. False if it shows none."""
    if session.pane is None or not session.is_local or PROGRAMS[session.program].read_box is None:
        return False
    with keyboard_of(live, session) as (lock, keyboard):
        session = settled(live, session, keyboard)
        editor = BoxEditor(session, lock, keyboard)
        return session.state is not State.WAITING and editor.close_menu()


class _Stopper:
    def __init__(
        self,
        live: Live,
        session: Session,
        lock: WindowLock,
        keyboard: Keyboard,
        on_taken: Callable[[str], object],
    ) -> None:
        self._live, self._session, self._lock, self._on_taken = live, session, lock, on_taken
        self._program, self._archive = PROGRAMS[session.program], live.archive(session.program)
        self._editor = BoxEditor(session, lock, keyboard)
        self._draft: InputBox | None = None  # what the box had of the user's own; None until it was seen
        self._is_stashed = self._was_inserting = self._has_let_queue_go = False
        self._is_reported = False  # what the box holds besides the draft

    def run(self) -> Session:
        name, stage = self._session.shown_name, "was not interrupted"
        try:
            self._stop()
            stage = "has stopped, but a prompt is left in its input box"
            self._resume_inserting()
            self._take_out()
            self._unstash()
        except CcmuxError as error:
            remark = "; its draft is stashed there" if self._is_stashed else ""
            raise CcmuxError(f"{name} {stage}: {error.cause}{remark}", jump_advice(self._session)) from None
        self._await(lambda: self._session.state not in BUSY or bool(self._session.agents), _USUAL_STOPPING)
        if self._has_let_queue_go:
            raise CcmuxError(f"{name} has stopped, but only after it had begun its queued prompt")
        return self._session

    def _stop(self) -> None:
        for _ in range(_MOST_PRESSES):
            if self._has_stopped():
                return
            if self._session.state not in BUSY:  # at rest, the same key would open Rewind
                raise CcmuxError("ccmux cannot tell whether it is at work")
            self._press_stop()
        if not self._await(self._has_stopped, _LONGEST_STOPPING):
            raise CcmuxError("it works on, or its subagents do" if self._session.agents else "it works on")

    def _press_stop(self) -> None:
        assert self._program.stop_key
        if (box := self._editor.read()) is None:
            self._dismiss_dialog()
            return
        if box.obstacle:
            raise CcmuxError(box.obstacle)
        self._was_inserting |= box.is_inserting
        has_queue = box.has_queue or self._session.has_queue
        if self._draft is None:
            self._draft = self._editor.go_to_end() if box.has_queue and not box.is_empty else box
        if has_queue and self._program.unqueue_key:
            self._unqueue(box)
            box = self._editor.read() or box
        if not self._editor.press(self._program.stop_key):
            self._look()
            return

        def has_taken_effect() -> bool:
            if self._has_stopped() or (now := self._editor.read()) is None:
                return self._has_stopped()
            return (
                box.is_inserting and not now.is_inserting
            ) or now.needs_second_stop > box.needs_second_stop

        self._await(has_taken_effect, _USUAL_STOPPING)

    def _dismiss_dialog(self) -> None:
        """The same key refuses the main agent's request, and ends its turn."""
        assert self._program.stop_key
        self._look()
        reader = RequestReader(self._live, self._session, self._lock)
        if (in_sight := reader.in_sight()) is None:
            if not self._editor.close_menu() and not self._await(
                lambda: self._has_stopped() or self._shows_something(), _USUAL_STOPPING
            ):
                raise CcmuxError("it does not show its input box")
            return
        dialog = reader.whole(in_sight).dialog
        if dialog.obstacle and not dialog.asker:
            raise CcmuxError(dialog.obstacle)
        if dialog.asker or (dialog.kind is DialogKind.PERMISSION and not dialog.takes_prompt):
            raise CcmuxError("a subagent's request covers its input box, and needs an answer first")
        time.sleep(self._program.keys_ignored_for)
        self._editor.read()
        if reader.in_sight() == in_sight and self._editor.press(self._program.stop_key):
            self._live.server.run(notes.note_answer(self._lock.pane, time.time()))
            if self._session.has_queue and self._program.unqueue_key:
                self._await_queued_turn()
            else:
                self._await(self._has_stopped, _USUAL_STOPPING)

    def _await_queued_turn(self) -> None:
        """Behind a dialog, a queue cannot be taken out. Its turn gives it back if it is stopped at once."""
        self._has_let_queue_go = True
        self._await(
            lambda: not self._session.has_queue and self._session.state is State.WORKING, _USUAL_STOPPING
        )

    def _shows_something(self) -> bool:
        return self._session.state is State.WAITING or self._editor.read() is not None

    def _unqueue(self, box: InputBox) -> None:
        """Otherwise the queue would begin as a new turn. It comes into the box, so a draft goes aside."""
        assert self._program.unqueue_key
        if self._draft and not self._draft.is_empty:
            if box.has_stash or not self._program.stash_key:
                raise CcmuxError("it has a queued prompt, a draft and a stashed one, and one would be lost")
            self._editor.change(self._program.stash_key, lambda now: now.is_empty)
            self._draft, self._is_stashed = _EMPTY, True
        for _ in range(_MOST_QUEUES):
            self._editor.erase()
            self._look()
            if not (self._session.has_queue or (self._editor.read() or _EMPTY).has_queue):
                return
            self._take_queue()
            if not self._session.has_queue:
                return

    def _take_queue(self) -> None:
        assert self._program.unqueue_key
        ref = self._session.transcript
        position = self._archive.position(ref) if ref else 0
        self._editor.change(self._program.unqueue_key, lambda now: not now.is_empty)
        if ref:
            wait_until(lambda: self._archive.put_back(ref, position), _USUAL_STOPPING)
        self._look()
        for text in (self._archive.put_back(ref, position) if ref else []) or [
            self._editor.text_before(_EMPTY)
        ]:
            self._on_taken(text)
        self._is_reported = True

    def _resume_inserting(self) -> None:
        if self._was_inserting and (box := self._editor.read()) and not box.is_inserting:
            self._editor.change(_VIM_APPEND, lambda now: now.is_inserting)

    def _take_out(self) -> None:
        """Stopping puts Codex's queue into the box, and a prompt that Claude Code had not begun to answer."""
        draft, box = self._draft, self._editor.read()
        if draft is None or box is None or box.is_empty:
            return
        if draft.is_empty:
            if not self._is_reported:
                self._on_taken(self._returned_prompt(box) or self._editor.text_before(draft))
            self._has_let_queue_go = False
            assert self._program.clear_key
            self._editor.change(self._program.clear_key, lambda now: not now.text)
            self._editor.erase()  # the sign of a shell command stays
        elif draft.has_queue and box.text != draft.text:
            self._on_taken(self._editor.text_before(draft))
            self._editor.erase_before(draft)

    def _returned_prompt(self, box: InputBox) -> str | None:
        ref = self._session.transcript
        prompt = self._archive.last_exchange(ref)[0] if ref else None
        return prompt if prompt and holds(box, prompt) else None

    def _unstash(self) -> None:
        if self._is_stashed and self._program.stash_key:
            self._editor.change(self._program.stash_key, lambda now: not now.is_empty)
            self._is_stashed = False

    def _has_stopped(self) -> bool:
        session = self._session
        require_pane(session)
        if session.state not in BUSY:
            return session.state in AT_REST
        if not session.agents:
            return False
        if not session.is_main_at_work:
            return True
        # With subagents at work, only the screen shows the end of a turn that had no output yet.
        box = self._editor.read()
        was_empty = self._draft is not None and self._draft.is_empty and not self._is_reported
        return box is not None and (box.is_at_rest or (was_empty and not box.is_empty))

    def _await(self, has_happened: Callable[[], bool], seconds: float) -> bool:
        def check() -> bool:
            self._look()
            return has_happened()

        return wait_until(check, seconds)

    def _look(self) -> None:
        self._live.look_again()
        self._session = self._live.successor(self._session)
