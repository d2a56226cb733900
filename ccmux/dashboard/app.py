"""The dashboard's screen and keys. It ends once it has taken the user to a session."""

import time
from collections.abc import Callable
from contextlib import closing, suppress
from functools import partial
from typing import TYPE_CHECKING, ClassVar, TypeVar

from rich.text import Text
from textual import on, work
from textual.app import App, ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Container
from textual.message import Message
from textual.screen import ModalScreen
from textual.widgets import Input, Static
from textual.worker import get_current_worker

from ccmux.actions.answering import answer
from ccmux.actions.jumping import Arrival, jump, resume
from ccmux.actions.sending import deliver
from ccmux.dashboard.detail import DetailView, Page
from ccmux.dashboard.fleet import FleetView
from ccmux.engine.hidden import HiddenList
from ccmux.errors import CcmuxError
from ccmux.live import Live
from ccmux.model.session import Session, State
from ccmux.render import fleet
from ccmux.render.table import no_sessions
from ccmux.render.theme import Theme
from ccmux.text import clean, count

if TYPE_CHECKING:
    from ccmux.dashboard.editor import PromptEditor

T = TypeVar("T")
_FRAME = 0.1  # changes are gathered for this long, so that a busy fleet leaves time for keys
_HINTS = "enter jump   s send   r past   / filter   t timeline   ? help   q quit"
_REQUEST_HINTS = "1-9 answer   enter jump   / filter   t timeline   ? help   q quit"
_BINDINGS = (
    Binding(
        "up,k", "move(-1)", "move (page up, page down, g and G go further)", key_display="up, down, j, k"
    ),
    Binding("down,j", "move(1)"),
    Binding("pagedown", "move(10)"),
    Binding("pageup", "move(-10)"),
    Binding("end,G", "move(1000000)"),
    Binding("home,g", "move(-1000000)"),
    Binding("enter", "choose", "jump to the pane, or open a background job in a new window"),
    Binding("1", "answer('1')", "answer the request that is shown", key_display="1 to 9"),
    *(Binding(str(digit), f"answer('{digit}')") for digit in range(2, 10)),
    # It has priority, or what is typed next would count as keys.
    Binding("s", "write_prompt", "write a prompt; enter sends it, ctrl+j adds a line", priority=True),
    Binding("r", "past", "search past conversations, and resume one"),
    Binding("R", "restore", "restore what was open before tmux last ended"),
    Binding("slash", "filter", "filter; enter keeps the filter, escape drops it", key_display="/"),
    Binding("t", "page('timeline')", "show the timeline, or go back", key_display="t, tab"),
    Binding("tab", "page('timeline')", priority=True),
    Binding("p", "page('pane')", "show the pane, or go back"),
    Binding("J", "scroll_detail(1)", "scroll what is shown", key_display="J, K"),
    Binding("K", "scroll_detail(-1)"),
    Binding("space", "fold", "fold or unfold the tree of subagents"),
    Binding("h", "hide", "hide from the status line until its next activity, or unhide"),
    Binding("question_mark", "help", "this help", key_display="?"),
    Binding("escape", "cancel", "drop the prompt or the filter, or quit"),
    Binding("q", "quit", "quit"),
    Binding("ctrl+c", "quit", priority=True),
)
_MOUSE_HELP = "A click selects, a double click jumps, and the wheel scrolls."


class HelpScreen(ModalScreen[None]):
    def compose(self) -> ComposeResult:
        described = (binding for binding in _BINDINGS if binding.description)
        lines = (f"{key.key_display or key.key.replace(',', ', '):<17}{key.description}" for key in described)
        yield Static("\n".join([*lines, "", _MOUSE_HELP]), markup=False)

    def on_key(self, event: Message) -> None:
        event.stop()
        self.dismiss()

    def on_click(self) -> None:
        self.dismiss()


class Dashboard(App[Arrival]):
    ENABLE_COMMAND_PALETTE = False
    AUTO_FOCUS = None
    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (140, "-wide")]  # noqa: RUF012 (Textual declares it so)
    CSS = """
    * { scrollbar-size: 0 1; scrollbar-color: ansi_bright_black; scrollbar-background: ansi_default; }
    Screen { background: ansi_default; color: ansi_default; }
    FleetView { height: 3fr; overflow-x: hidden; }
    DetailView { height: 2fr; border-top: solid ansi_bright_black; border-title-color: ansi_default; }
    DetailView.overflowing { border-bottom: solid ansi_bright_black; border-subtitle-color: ansi_yellow; }
    DetailView Static { text-wrap: wrap; text-overflow: fold; }
    DetailView.pane Static, DetailView.timeline Static { text-wrap: nowrap; text-overflow: clip; }
    DetailView RequestView { height: 100%; }
    .-narrow DetailView.request { height: 7fr; }
    .-wide #views { layout: horizontal; }
    .-wide FleetView { width: 1fr; min-width: 84; height: 100%; }
    .-wide DetailView { width: 1fr; height: 100%; border: solid ansi_bright_black; }
    #empty { height: 1fr; padding: 1 2; }
    #offer { height: auto; color: ansi_yellow; display: none; }
    #hints { height: auto; max-height: 2; color: #808080; }
    Input, Input:focus { height: 1; border: none; padding: 0; background: ansi_default; display: none; }
    HelpScreen { align: center middle; }
    HelpScreen Static { width: auto; max-width: 100%; border: solid ansi_bright_black; }
    """
    BINDINGS: ClassVar[list[BindingType]] = [*_BINDINGS]

    def __init__(self, live: Live) -> None:
        super().__init__()
        self.theme = "ansi-dark"  # the terminal's own colours, so that it reads on light ones too
        theme = Theme(live.settings)
        self.fleet = FleetView(theme)
        self.detail = DetailView(live, theme)
        self.offer = Static(id="offer", markup=False)
        self.hints = Static(_HINTS, id="hints", markup=False)
        self.empty = Static(id="empty", markup=False)
        self._views = Container(self.fleet, self.detail, id="views")
        self._filter = Input(placeholder="filter", select_on_focus=False)
        self._editor: PromptEditor | None = None  # made when it is first needed
        self._addressee: Session | None = None
        self._digit_at = 0.0
        self._is_leaving = False
        self._live = live

    @property
    def _is_writing(self) -> bool:
        return self._editor is not None and self._editor.display

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        is_typing = self.focused is not None or len(self.screen_stack) > 1
        return not (is_typing and action in ("write_prompt", "answer"))

    def compose(self) -> ComposeResult:
        yield from (self._views, self.empty, self.offer, self._filter, self.hints)

    def on_mount(self) -> None:
        self._filter.cursor_blink = False
        self._show()
        self.call_after_refresh(self._follow)  # or its reading would hold up the first frame
        self.call_after_refresh(self._look_for_lost)

    def on_unmount(self) -> None:
        self.workers.cancel_all()
        self._live.interrupt()

    def on_input_submitted(self) -> None:
        self.set_focus(None)
        self._filter.display = bool(self._filter.value)

    def on_prompt_editor_submitted(self) -> None:
        editor, session = self._editor, self._addressee
        assert editor and session
        text = editor.text
        self.set_focus(None)
        editor.display = False
        self.detail.request_view.restart_clock()
        self._say(f"Sending to {session.shown_name}…")

        def sent(_: object) -> None:
            if editor.text == text:  # until then it is kept, for another try
                editor.text = ""
            self._say(f"Sent to {session.shown_name}")

        self._act(self._with_own_live(lambda live: deliver(live, session, text), follow=True), sent)

    def on_fleet_view_moved(self) -> None:
        self.detail.follow(self.fleet.selected)
        self._show_hints()

    @on(DetailView.RequestShown)
    def _show_hints(self) -> None:
        hints = _REQUEST_HINTS if self.detail.request else _HINTS
        if hints != self.hints.content and not self._is_writing:
            self.hints.update(hints)

    def action_move(self, steps: int) -> None:
        self.fleet.move(steps)

    def action_fold(self) -> None:
        self.fleet.fold()

    def action_help(self) -> None:
        self.push_screen(HelpScreen(), lambda _: self.detail.request_view.restart_clock())

    def action_past(self) -> None:
        from ccmux.dashboard.past import PastScreen  # or its widgets would hold up the first frame

        def resume_it(session: Session) -> None:
            self._leave(self._with_own_live(lambda live: resume(live, session, live.own_client)))

        past = PastScreen(self._live, Theme(self._live.settings), resume_it)
        self.push_screen(past, lambda _: self.detail.request_view.restart_clock())

    def action_restore(self) -> None:
        from ccmux.actions.restoring import lost_conversations, restore

        def restore_all(live: Live) -> list[str]:
            with lost_conversations(live) as offered:
                outcomes = restore(live, offered)
            troubles = ((lost.name, lost.problem or outcomes.get(lost.conversation.id)) for lost in offered)
            return [f"{name}: {trouble}" for name, trouble in troubles if trouble]

        def restored(troubles: list[str]) -> None:
            self._say("; ".join(troubles) or "All is restored")
            self._look_for_lost()

        if self.offer.display:
            self.offer.display = False
            self._say("Restoring…")
            self._act(self._with_own_live(restore_all), restored)

    def action_filter(self) -> None:
        self._filter.display = True
        self.set_focus(self._filter)

    def action_cancel(self) -> None:
        if self._editor and self._is_writing:
            self._editor.text, self._editor.display = "", False
            self.detail.request_view.restart_clock()
        elif self._filter.display:
            self._filter.value, self._filter.display = "", False
        else:
            self.exit()
        self.set_focus(None)

    def action_page(self, page: str) -> None:
        self.detail.toggle(Page(page))

    def action_scroll_detail(self, direction: int) -> None:
        self.detail.turn(direction)
        self._show_hints()

    def action_answer(self, key: str) -> None:
        session, request = self.fleet.selected, self.detail.request
        last_digit_at, self._digit_at = self._digit_at, time.monotonic()
        if session is None or request is None:
            self._say("There is no request to answer here")
        elif objection := self.detail.request_view.objection(key, not_before=last_digit_at):
            self._say(objection)
        else:

            def answer_it(live: Live) -> Session:
                asker = session if session.host else live.successor(session)
                answer(live, asker, key, request.id, time.time())
                live.look_again()
                return live.successor(session)

            def answered(after: Session) -> None:
                if after.state is not State.WAITING:  # or it has another question
                    self.fleet.go_to_next_waiting(session)

            self._act(self._with_own_live(answer_it), answered)

    async def action_write_prompt(self) -> None:
        from ccmux.dashboard.editor import PromptEditor  # or it would hold up the first frame

        if session := self.fleet.selected:
            if self._editor is None:
                self._editor = PromptEditor()
                await self.mount(self._editor, before=self.hints)
            self._addressee, self._editor.display = session, True
            self.set_focus(self._editor)
            self._say(f"A prompt for {session.shown_name}: enter sends it, escape drops it")

    @on(FleetView.Chosen)
    def action_choose(self) -> None:
        if session := self.fleet.selected:
            self._leave(partial(jump, self._live.server, session, self._live.own_client))

    def _leave(self, go: Callable[[], Arrival]) -> None:
        def go_once() -> Arrival:
            try:
                return go()
            except (CcmuxError, OSError):
                self._is_leaving = False
                raise

        if not self._is_leaving:  # a second Enter must not open a second window
            self._is_leaving = True
            self._act(go_once, self.exit)

    def action_hide(self) -> None:
        if session := self.fleet.selected:
            try:
                HiddenList(self._say).set(session, hidden=not session.hidden)
            except CcmuxError as error:
                self._say(str(error))

    def _say(self, text: str) -> None:
        for hints in {self.hints, *self.screen.query("#hints").results(Static)}:
            hints.update(Text(clean(text), style="default bold"))

    @on(Input.Changed)
    def _show(self) -> None:
        query = self._filter.value
        sessions = fleet.ordered(self._live.sessions, query)
        self.fleet.show(sessions)
        self.detail.follow(self.fleet.selected)
        self._views.display, self.empty.display = bool(sessions), not sessions
        if not sessions:
            no_match = "Nothing matches. Escape drops the filter."
            self.empty.update(no_match if query else no_sessions(self._live.programs))

    def _offer(self, number: int) -> None:
        self.offer.update(f"Press R to restore {count(number, 'conversation')} that ended with tmux")
        self.offer.display = number > 0

    @work(thread=True)
    def _look_for_lost(self) -> None:
        from ccmux.actions.restoring import lost_places  # or it would hold up the first frame

        with suppress(CcmuxError):
            self.call_later(self._offer, len(lost_places(self._live)))

    def _with_own_live(self, action: Callable[[Live], T], *, follow: bool = False) -> Callable[[], T]:
        """For an action that looks again as it goes. Only `_follow` may do that with the list's `Live`."""

        def act() -> T:
            with closing(Live(self._live.server, follow=follow, own_client=self._live.own_client)) as live:
                live.look(quick=True)
                return action(live)

        return act

    @work(thread=True)
    def _act(self, action: Callable[[], T], then: Callable[[T], object]) -> None:
        try:
            result = action()
        except (CcmuxError, OSError) as error:
            self.call_later(self._say, str(error))
        else:
            self.call_later(then, result)

    @work(thread=True)
    def _follow(self) -> None:
        cancelled = get_current_worker().cancelled_event
        while not cancelled.is_set():
            before = self._live.sessions
            if self._live.wait() is not before:
                self.call_later(self._show)
                cancelled.wait(_FRAME)
