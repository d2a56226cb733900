"""The keys that act on the selected session: y, n, the digits, s and i."""

import time
from collections.abc import Callable
from functools import partial

from ccmux.actions.answering import answer
from ccmux.actions.interrupting import close_menu, interrupt
from ccmux.actions.sending import check_reach, deliver
from ccmux.dashboard.desk import Desk
from ccmux.dashboard.pages import DiffPage, RequestView, View
from ccmux.dashboard.writing import Purpose, Writer
from ccmux.errors import CcmuxError
from ccmux.live import Live
from ccmux.model.answer import NO, YES, answer_for
from ccmux.model.screen import Request
from ccmux.model.session import BUSY, Session, State
from ccmux.sources.registry import PROGRAMS
from ccmux.text import fit

_LABEL_CELLS = 30


class Replier:
    def __init__(self, desk: Desk, writer: Writer, read_again: Callable[[], object]) -> None:
        """`read_again` has the page read anew."""
        self._desk, self._writer, self._board, self._read_again = desk, writer, desk.board, read_again
        self._answered_at = 0.0  # when a key last tried to answer

    def choose(self, choice: str) -> None:
        """`choice` is yes, no, or a digit."""
        session, page = self._board.listing.selected, self._board.request_view
        if session and session.state is State.SUSPENDED:
            self._desk.warn(f"{session.shown_name} is suspended. Enter goes to its pane")
        elif session is None or page is None:
            self._desk.warn("There is no request to answer here")
        elif choice == page.request.dialog.typed or choice in _needing_text(page.request):
            self.write()
        elif page.ticks is not None and choice in page.request.dialog.boxes:
            page.picks.ticks = page.ticks ^ {choice}
        else:
            self._answer(session, page, choice)

    def send_ticks(self) -> bool:
        """False if there are none."""
        session, page = self._board.listing.selected, self._board.request_view
        if session and page and page.ticks:
            self._answer(session, page, ",".join(sorted(page.ticks)))
        return bool(page and page.ticks)

    def write(self) -> None:
        session, page = self._board.listing.selected, self._board.request_view
        if session and page and session.key not in self._desk.busy:
            after = partial(self._after_answer, moves_on=False)  # a prompt for the same session often follows
            self._writer.open(_TextAnswer(self._desk, session, page, after))
        elif session and isinstance(self._board.page, DiffPage) and self._board.page.file:
            self._writer.open(_Comment(self._desk, session, self._board.page.file))
        elif session:
            self._writer.open(_Prompt(self._desk, session))

    def interrupt(self) -> None:
        desk, session = self._desk, self._board.listing.selected
        if session is None:
            return
        if session.key in desk.busy:
            desk.warn(f"Not interrupted: your last key is still on its way to {session.shown_name}")
            return
        if session.state not in BUSY:
            closed, idle = f"Closed the menu of {session.shown_name}", f"{session.shown_name} is not at work"
            desk.act(
                lambda live: close_menu(live, _in(live, session)),
                lambda had: desk.say(closed if had else idle),
                desk.warn,
            )
            return
        taken: list[str] = []

        def tell(say: Callable[[str], object], outcome: str) -> None:
            self._writer.keep(session, "\n".join(taken))
            say(
                f"{outcome}. The prompt that it had not begun is now your draft: s opens it"
                if taken
                else outcome
            )

        desk.say(f"Interrupting {session.shown_name}…")
        desk.act(
            lambda live: interrupt(live, _in(live, session), taken.append),
            lambda _: tell(desk.say, f"{session.shown_name} has stopped"),
            partial(tell, desk.warn),
            occupies=session,
        )

    def _answer(self, session: Session, page: RequestView, choice: str) -> None:
        desk, request = self._desk, page.request
        last_try, self._answered_at = self._answered_at, time.time()
        if session.key in desk.busy:
            return
        try:
            answer_for(choice, request.dialog, has_text=False)
        except CcmuxError as error:
            is_open_question = choice == YES and request.dialog.yes is None and not request.dialog.obstacle
            desk.warn(
                "None of its choices is a plain yes. Press the number of one"
                if is_open_question
                else f"Not answered: {error.cause}"
            )
            return
        approves = choice not in (NO, request.dialog.no)
        if objection := page.objection(time.time(), not_before=last_try, approves=approves):
            desk.warn(objection)
            return
        desk.say(f"Answering {session.shown_name}…")
        desk.act(
            partial(_give, session, request, choice, None),
            partial(self._after_answer, session),
            desk.warn,
            occupies=session,
        )

    def _after_answer(self, session: Session, after: Session, *, moves_on: bool = True) -> None:
        has_more = after.state is State.WAITING
        may_move = moves_on and not (has_more or self._writer.purpose or self._board.question)
        following = self._board.listing.go_to_next_waiting(session) if may_move else None
        self._desk.say(
            f"Answered {session.shown_name}" + (f". This is {following.shown_name}" if following else "")
        )
        if (
            self._board.view is View.REQUEST
            and (selected := self._board.listing.selected)
            and selected.key == session.key
        ):
            self._read_again()


class _Prompt(Purpose):
    def __init__(self, desk: Desk, session: Session) -> None:
        self.session, self._desk = session, desk

    def heading(self, text: str) -> str:
        return f"To {self.session.shown_name}"

    def check(self) -> None:
        session = self._desk.live.successor(self.session)
        if session.state is State.WAITING:
            raise CcmuxError(
                f"{session.shown_name} waits for an answer. Escape keeps your text while you give it"
            )
        check_reach(self._desk.live, session)

    def question(self, text: str) -> str | None:
        program = PROGRAMS.get(self.session.program)
        return (
            f"{program.full_name} will run this as a command"
            if program and program.is_command(text)
            else None
        )

    def send(self, live: Live, text: str) -> Callable[[], object]:
        is_command = self.question(text) is not None
        deliver(live, _in(live, self.session), text, may_act=is_command)
        remark = ". p shows its pane, and i closes a menu there" if is_command and self.session.pane else ""
        return partial(self._desk.say, f"Sent to {self.session.shown_name}{remark}")


class _Comment(_Prompt):
    """A prompt that says which file it is about."""

    def __init__(self, desk: Desk, session: Session, file: str) -> None:
        super().__init__(desk, session)
        self.variations = {"tab": "all files, or one"}
        self._subjects = [f"your changes to {file}", "your changes"]

    def heading(self, text: str) -> str:
        return f"To {self.session.shown_name}, about {self._subjects[0]}"

    def vary(self, key: str) -> None:
        self._subjects.reverse()

    def question(self, text: str) -> str | None:
        return None  # after its opening words, no text is a command

    def send(self, live: Live, text: str) -> Callable[[], object]:
        return super().send(live, f"About {self._subjects[0]}: {text}")


class _TextAnswer(Purpose):
    """A typed answer where the request has one; otherwise no, and what to do instead."""

    is_answer = True

    def __init__(
        self, desk: Desk, session: Session, page: RequestView, after: Callable[[Session, Session], object]
    ) -> None:
        dialog, self._picks = page.request.dialog, page.picks
        self.session, self._desk, self._request, self._after = session, desk, page.request, after
        self.may_be_empty = dialog.typed is not None and dialog.typed not in _needing_text(page.request)
        if dialog.typed in dialog.ways_in and len(dialog.ways_in) > 1:
            self.variations = {"tab": "next choice"}
        self._choice = (
            ",".join(sorted({*(page.ticks or ()), self._picks.noted or dialog.typed})) if dialog.typed else NO
        )

    def heading(self, text: str) -> str:
        dialog, name = self._request.dialog, self.session.shown_name
        if not self.variations:
            return f"Answer {name}" if dialog.typed else f"Tell {name} no, and to do this"
        label = next(choice.label for choice in dialog.choices if choice.key == self._choice)
        return f"Answer {name} with {fit(label, _LABEL_CELLS)}, and this note"

    def vary(self, key: str) -> None:
        keys = list(self._request.dialog.ways_in)
        self._choice = self._picks.noted = keys[(keys.index(self._choice) + 1) % len(keys)]

    def check(self) -> None:
        page = self._desk.board.request_view
        is_waiting = self._desk.live.successor(self.session).state is State.WAITING
        if not is_waiting or (page and page.request.id != self._request.id):
            raise CcmuxError("that request has gone. Escape keeps your text, and s opens it again")
        answer_for(self._choice, (page.request if page else self._request).dialog, has_text=True)

    def send(self, live: Live, text: str) -> Callable[[], object]:
        now = _give(self.session, self._request, self._choice, text if text.strip() else None, live)
        return partial(self._after, self.session, now)


def _needing_text(request: Request) -> list[str]:
    return [choice.key for choice in request.dialog.choices if choice.needs_text]


def _in(live: Live, session: Session) -> Session:
    """As an action's own `Live` has it. That asks no host."""
    if not session.host and (session := live.successor(session)).state is State.ENDED:
        raise CcmuxError(f"{session.shown_name} has ended")
    return session


def _give(session: Session, request: Request, choice: str, text: str | None, live: Live) -> Session:
    """The session afterwards."""
    answer(live, _in(live, session), choice, request.id, time.time(), text)
    live.look_again()
    return live.successor(session)
