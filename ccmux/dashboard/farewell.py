"""`x`: say what closing the selected session would take away, and close it on a yes."""

import time
from functools import partial

from ccmux.actions.closing import Removal, close, removal_for, work_of
from ccmux.actions.remote import run_there
from ccmux.dashboard.desk import Desk
from ccmux.dashboard.pages import Confirmation
from ccmux.errors import CcmuxError
from ccmux.live import Live
from ccmux.model.session import BUSY, Session
from ccmux.text import Span, clean, revealed


class Farewell:
    """While the board has its question, that gets every key."""

    def __init__(self, desk: Desk, session: Session) -> None:
        self._desk, self._session = desk, session
        self._work: str | None = None
        self._removal: Removal | None = None
        self._why_it_stays: str | None = None  # its worktree

    def ask(self) -> None:
        waiting = self._desk.board.question = Confirmation(
            self._session, [[Span("Looking…")]], {}, self._press
        )

        def show(_: object) -> None:
            if self._desk.board.question is waiting:
                self._desk.board.question = self._question()

        def failed(trouble: str) -> None:
            self._desk.board.question = None
            self._desk.warn(trouble)

        self._desk.in_thread(self._look, show, failed, may_be_dropped=True)

    def _look(self) -> None:
        live, session = self._desk.live, self._session
        if not session.is_local and not session.host:
            raise CcmuxError(f"{session.shown_name} is known only by its title. Enter goes to its pane")
        self._work = work_of(live, session)
        if session.is_in_worktree and session.host:
            self._why_it_stays = f"it is on {session.host}"
        elif session.is_in_worktree:
            try:
                self._removal = removal_for(live, session)
            except CcmuxError as error:
                self._why_it_stays = error.cause.replace("its worktree", "it", 1)

    def _question(self) -> Confirmation:
        session, removal, warning = (
            self._session,
            self._removal,
            self._desk.board.theme.settings.color_warning,
        )
        pane = ", and closes its pane" if session.pane or session.remote_pane else ""
        way_back = "" if session.host else " r can resume it."  # r lists only this machine's past
        lines = [[Span(clean(f"This ends {session.shown_name}{pane}.{way_back}"))]]
        if self._work:
            lines.append([Span(clean(f"It {self._work}, and that is lost."), warning)])
        if self._why_it_stays:
            lines.append([Span(clean(f"Its worktree stays, since {self._why_it_stays}."))])
        if removal is None:
            return Confirmation(session, lines, {"y": "close"}, self._press)
        branch = f" The branch {removal.branch} stays." if removal.branch else ""
        lines.append([Span(clean(f"It removes the worktree {removal.git.directory}.{branch}"))])
        if removal.losses.ignored:
            lines.append([Span("These ignored files exist only there, and are lost:", warning)])
            lines += [[Span("  "), *revealed(name, None, warning)] for name in removal.losses.ignored]
        return Confirmation(
            session, lines, {"y": "close and remove", "w": "close, but keep the worktree"}, self._press
        )

    def _press(self, key: str) -> None:
        desk, question, name = self._desk, self._desk.board.question, self._session.shown_name
        assert question
        if key not in question.answers:
            desk.board.question = None
        elif objection := question.objection(time.time(), needs_all=key == "y"):
            desk.warn(objection)
        else:
            desk.board.question = None
            desk.say(f"Closing {name}…")
            action = partial(self._close, self._removal if key == "y" else None)
            desk.act(action, lambda remarks: desk.say("; ".join([f"Closed {name}", *remarks])), desk.warn)

    def _close(self, removal: Removal | None, live: Live) -> list[str]:
        work = self._work if self._session.host else work_of(live, live.successor(self._session))
        force = self._session.state in BUSY or (
            work is not None and work == self._work
        )  # as the user was told
        if self._session.host:
            run_there(self._session, "close", ["--force"] * force)
            return []
        remarks = close(live, self._session, removal, force=force)
        self._desk.live.note_change_in_tmux()
        return remarks
