"""The dashboard on a terminal: it takes keys and the mouse, and keeps the board up to date and drawn."""

import time
from collections.abc import Callable, Sequence
from functools import cached_property, partial
from threading import Event, Thread

from textual import events
from textual.app import App, ComposeResult

from ccmux.actions.jumping import Arrival
from ccmux.dashboard.board import Board
from ccmux.dashboard.canvas import Canvas
from ccmux.dashboard.counting import ChangeCounter
from ccmux.dashboard.desk import Desk
from ccmux.dashboard.door import Door
from ccmux.dashboard.editor import Editor, Field, edit
from ccmux.dashboard.loader import PageKeeper
from ccmux.dashboard.lost import look_for_lost, restore_lost
from ccmux.dashboard.pages import DiffPage, View
from ccmux.dashboard.replying import Replier
from ccmux.dashboard.unread import ReadMarks
from ccmux.dashboard.writing import Writer
from ccmux.engine.hidden import HiddenList
from ccmux.live import Live
from ccmux.model.answer import NO, YES
from ccmux.render.columns import Line

_FRAME = 0.1  # changes are gathered for this long, so that a busy fleet leaves time for keys
_TICK = 0.5
_LEAST_NOTICE_TIME = 2.5  # even a key does not take a notice away sooner
_GOOD_NEWS_TIME = 5.0
_DOUBLED = 0.5  # an Enter that comes so soon after the one that sent a text is ignored
_WHEEL_ROWS = 3
_FAR = 1_000_000
_MOVES = {"j": 1, "down": 1, "k": -1, "up": -1, "pagedown": 10, "pageup": -10}
_MOVES |= {"G": _FAR, "end": _FAR, "g": -_FAR, "home": -_FAR}


class Dashboard(App[Arrival], inherit_bindings=False):
    """It ends once it has taken the user to a session."""

    ENABLE_COMMAND_PALETTE = False
    AUTO_FOCUS = None
    CSS = """
    * { scrollbar-size: 0 0; }
    Screen { background: ansi_default; color: ansi_default; }
    Canvas { height: 1fr; }
    """

    def __init__(self, live: Live, board: Board) -> None:
        super().__init__()
        self.theme = "ansi-dark"  # the terminal's own colours, so that it reads on light ones too
        self.board, self._live = board, live
        self.canvas = Canvas(self._draw)
        self._editor, self._filter = Editor(), Field("filter")
        self._filter.display = self._filter.can_focus = self._is_filtering = False
        self._desk = Desk(live, board, self._post)
        self._writer = Writer(self._desk, self._editor)
        self._pages = PageKeeper(self._desk)
        self._replier = Replier(self._desk, self._writer, self._pages.drop)
        self._door = Door(self._desk, self._writer, self.exit)
        self._marks = ReadMarks(self._desk)
        self._counter = ChangeCounter(self._desk)
        self._has_ended = Event()
        self._attended_at = time.time()  # of the last key
        self._submitted_at = 0.0

    def compose(self) -> ComposeResult:
        yield self.canvas

    def on_mount(self) -> None:
        self.set_interval(_TICK, self._tick)
        self.call_after_refresh(self._begin)  # or it would hold up Textual's first frame

    def on_unmount(self) -> None:
        self._has_ended.set()
        self._live.interrupt()
        self._pages.drop()

    def _begin(self) -> None:
        Thread(target=self._follow, daemon=True).start()
        look_for_lost(self._desk)
        self._counter.keep_up()

    # Keeping up

    def _follow(self) -> None:
        shown = None
        while not self._has_ended.is_set():
            now = self._live.wait(None if shown else 0), self._live.addresses
            if now != shown:
                self._post(partial(self.board.listing.update, *(shown := now)))
                self._has_ended.wait(_FRAME)

    def _post(self, change: Callable[[], object]) -> None:
        def apply() -> None:
            change()
            self._refresh_board()

        if not self._has_ended.is_set():
            self.call_later(apply)

    def _tick(self) -> None:
        notice, now = self.board.notice, time.time()
        is_good_news = notice and not notice.is_trouble and not self._desk.pending
        if notice and is_good_news and now - notice.at > _GOOD_NEWS_TIME:
            self.board.notice = None
        self._writer.check()
        if len(self.screen_stack) == 1:
            self._counter.keep_up()
            self._marks.note_reading(now, self._attended_at)
        self._refresh_board()

    def _refresh_board(self) -> None:
        self._door.go_on()
        for canvas in self.screen.children:
            if isinstance(canvas, Canvas):
                canvas.redraw()

    def _draw(self, width: int, height: int) -> Sequence[Line]:
        board, session = self.board, self.board.listing.selected
        self._pages.follow(session, board.view, board.page_width(width))
        board.page = self._pages.page
        board.listing.with_drafts = frozenset(self._writer.drafts)
        return board.lines(width, height, time.time())

    # Keys and the mouse

    async def on_event(self, event: events.Event) -> None:
        """Each key is dealt with before the next is looked at, so those after `s` are text, however fast."""
        is_typed = isinstance(event, events.Key | events.Paste) and not event.is_forwarded
        if not is_typed or len(self.screen_stack) > 1:
            await super().on_event(event)
            return
        assert isinstance(event, events.Key | events.Paste)
        self._attended_at = time.time()
        if self._writer.purpose or self._is_filtering:
            await self._type(event)
        elif isinstance(event, events.Key):
            await self._press(event.character if event.is_printable and event.character else event.key)
        self._refresh_board()

    async def _type(self, event: events.Key | events.Paste) -> None:
        key = event.key if isinstance(event, events.Key) else None
        if key == "enter":
            self._submitted_at = time.time()
            (self._keep_filter if self._is_filtering else self._writer.submit)()
        elif key in ("escape", "ctrl+c"):
            (self._drop_filter if self._is_filtering else self._writer.close)()
        elif self._is_filtering:
            await edit(self._filter, event)
            self.board.listing.filter(self._filter.value)
        elif key and (purpose := self._writer.purpose) and key in purpose.variations:
            purpose.vary(key)
        else:
            await edit(self._editor, event)
        self._writer.show_heading()
        self._restart_reading()

    async def _press(self, key: str) -> None:
        board, now = self.board, time.time()
        if key != "enter":
            self._submitted_at = 0.0
        if key != "u":
            self._marks.note_reading(now, now)
        if board.notice and now - board.notice.at > _LEAST_NOTICE_TIME:
            board.notice = None
        if key not in ("q", "escape", "ctrl+c", "enter"):
            self._door.stay()
        if board.shows_help:
            board.shows_help = False
            self._restart_reading()
        elif board.question and key not in ("J", "K"):
            board.question.press(key)
        elif key in _MOVES:
            board.listing.move(_MOVES[key])
            board.notice = board.notice if self._desk.pending else None
        elif action := self._actions.get(key):
            if key in "cs/123456789":
                await self._mount_fields()
            action()

    @cached_property
    def _actions(self) -> dict[str, Callable[[], object]]:
        replier = self._replier
        return {
            "enter": self._enter,
            "y": partial(replier.choose, YES),
            "n": partial(replier.choose, NO),
            **{digit: partial(replier.choose, digit) for digit in "123456789"},
            "s": replier.write,
            "i": replier.interrupt,
            "u": self._marks.mark_as_unread,
            "c": self._open_new_task,
            "x": self._ask_to_close,
            "d": partial(self._toggle, View.DIFF),
            "]": partial(self._go_to_file, 1),
            "[": partial(self._go_to_file, -1),
            "J": partial(self._turn, 1),
            "K": partial(self._turn, -1),
            "t": partial(self._toggle, View.TIMELINE),
            "tab": partial(self._toggle, View.TIMELINE),
            "p": partial(self._toggle, View.PANE),
            " ": self.board.listing.fold,
            "/": self._open_filter,
            "r": self._open_past,
            "R": partial(restore_lost, self._desk),
            "h": self._hide,
            "?": partial(setattr, self.board, "shows_help", True),
            "escape": self._escape,
            "q": self._door.quit,
            "ctrl+c": self._door.quit,
        }

    async def _mount_fields(self) -> None:
        """Only when they are first needed, since that takes as long as several frames."""
        if not self._filter.is_mounted:
            await self.mount(self._editor, self._filter)

    def on_click(self, event: events.Click) -> None:
        self._attended_at = time.time()
        is_on_list = event.widget is self.canvas and self.board.is_in_list(event.x, event.y)
        if self.board.shows_help:
            self.board.shows_help = False
            self._restart_reading()
        elif is_on_list and (session := self.board.listing.session_at(event.y)):
            self._writer.close()
            self.board.question = None
            self.board.listing.select(session)
            if event.chain > 1:
                self._go()
        self._refresh_board()

    def on_mouse_scroll_down(self, event: events.MouseEvent) -> None:
        self._wheel(event, 1)

    def on_mouse_scroll_up(self, event: events.MouseEvent) -> None:
        self._wheel(event, -1)

    def _wheel(self, event: events.MouseEvent, direction: int) -> None:
        if event.widget is not self.canvas:
            return
        if not self.board.is_in_list(event.x, event.y) and (page := self.board.question or self.board.page):
            page.scroll(direction * _WHEEL_ROWS)
        elif not (self._writer.purpose or self.board.question):
            self.board.listing.move(direction)
        self._refresh_board()

    # What the keys do

    def _restart_reading(self) -> None:
        """The user was looking at something else."""
        if self.board.page:
            self.board.page.drawn_at = None

    def _turn(self, direction: int) -> None:
        if page := self.board.question or self.board.page:
            page.turn(direction)

    def _go_to_file(self, step: int) -> None:
        if isinstance(self.board.page, DiffPage):
            self.board.page.go_to_file(step)

    def _toggle(self, view: View) -> None:
        self.board.preferred = View.WORDS if self.board.preferred is view else view

    def _open_filter(self) -> None:
        self._filter.display = self._filter.can_focus = self._is_filtering = True
        self.set_focus(self._filter)

    def _keep_filter(self) -> None:
        self._filter.display, self._is_filtering = bool(self._filter.value), False
        self._filter.can_focus = False  # or a click on it would show a cursor that takes no keys
        self.set_focus(None)

    def _drop_filter(self) -> None:
        self._filter.value = ""
        self.board.listing.filter("")
        self._keep_filter()

    def _escape(self) -> None:
        if self.board.listing.query:
            self._drop_filter()
        elif self.board.preferred is not View.WORDS:
            self.board.preferred = View.WORDS
        else:
            self._door.quit()

    def _enter(self) -> None:
        if time.time() - self._submitted_at > _DOUBLED and not self._replier.send_ticks():
            self._go()

    def _go(self) -> None:
        if session := self.board.listing.selected:
            self._door.jump(session)

    def _hide(self) -> None:
        if session := self.board.listing.selected:
            hidden = HiddenList(lambda trouble: self._post(partial(self._desk.warn, trouble)))
            self._desk.in_thread(partial(hidden.set, session, hidden=not session.hidden))

    # What these import would hold up the first keys.

    def _open_new_task(self) -> None:
        from ccmux.dashboard.new_task import NewTask

        self._writer.open(NewTask(self._desk, self.board.listing.selected))

    def _ask_to_close(self) -> None:
        from ccmux.dashboard.farewell import Farewell

        if session := self.board.listing.selected:
            Farewell(self._desk, session).ask()

    def _open_past(self) -> None:
        from ccmux.dashboard.past import PastScreen

        self.push_screen(
            PastScreen(self._desk, self._door.resume), lambda _: self._post(self._restart_reading)
        )
