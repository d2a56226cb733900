"""The dialogs of which no file tells: those before the first file, and all where there is no status.

Most looks at a session read no screen, so the code that does is imported only when it is needed.
"""

from collections.abc import Callable, Sequence

from ccmux.model.screen import Pane, Screen
from ccmux.model.session import Agent, Tool
from ccmux.model.times import earliest, is_before, is_since, latest
from ccmux.sources.claude.find.listing import Listing
from ccmux.sources.claude.formats import titles
from ccmux.sources.claude.formats.state import Verdict
from ccmux.sources.claude.formats.transcript.tracker import Tracker, Turn
from ccmux.sources.claude.formats.versions import SESSION_FILE_SINCE, release
from ccmux.sources.common.dialog_watch import START_LOOKS, DialogWatch, OutputWatch

# No event says that a dialog has been drawn. So the screen is read this long after an occasion for one.
_REQUEST_LOOKS = (0.75, 2.0)
_PLAN_LOOKS = 3  # how many: the status can say "waiting" before the dialog is drawn
_NO_SCANS = 0  # keys, records and the title tell when a dialog may have closed


class ScreenWatch:
    def __init__(self, read_screen: Callable[[str], Screen | None]) -> None:
        self.is_at_prompt = False
        self._reason: str | None = None
        self._startup = DialogWatch(read_screen, _has_startup_dialog, START_LOOKS)
        self._request = DialogWatch(read_screen, self._note_request, _REQUEST_LOOKS)
        self._output = OutputWatch()

    @property
    def has_startup_dialog(self) -> bool:
        return self._startup.is_open

    @property
    def request(self) -> str | None:
        """What the open dialog asks for, as a session's `reason`."""
        return self._reason if self._request.is_open else None

    @property
    def check_at(self) -> float | None:
        return earliest(self._startup.check_at, self._request.check_at, self._output.check_at)

    def update(
        self,
        listing: Listing,
        pane: Pane | None,
        main: Tracker,
        agents: Sequence[Agent],
        tools: Sequence[Tool],
        now: float,
    ) -> None:
        claude = listing.claude
        if pane is None or claude is None or claude.invocation.prints or listing.status:
            self._startup.stop()
            self._stop_for_requests()
            return
        started = claude.process.started if _is_starting(listing, main) else None
        self._startup.update(pane, started, _NO_SCANS, now)
        is_in_turn = main.turn is Turn.OPEN and is_since(main.last_at, listing.cutoff)
        if titles.is_spinning(listing.title) or not (is_in_turn or agents):
            self._stop_for_requests()
            return
        # A dialog may open long after its call is written, or with none. But it stops the drawing.
        self._output.update(pane, now)
        called_at = latest(*(tool.started for tool in tools))
        # The result of one call lets the next one ask.
        answered_at = main.last_at if tools else None
        occasion = latest(called_at, answered_at, listing.title_at, self._output.stalled_at, listing.cutoff)
        self._request.update(pane, occasion, _NO_SCANS, now)
        if self.is_at_prompt and titles.is_resting(listing.title) and not (agents or tools):
            self._output.check_at = None  # Esc has ended the turn, and the title will tell of the next

    def _note_request(self, screen: Screen) -> bool:
        from ccmux.sources.claude.formats.screen import hides_dialogs, is_at_prompt, request_on

        self.is_at_prompt = is_at_prompt(screen)
        if not hides_dialogs(screen):
            self._reason = request_on(screen)
        return self._reason is not None

    def _stop_for_requests(self) -> None:
        self.is_at_prompt, self._reason = False, None
        self._request.stop()
        self._output = OutputWatch()


class PlanWatch:
    """Whether a request is a plan. Its call may be held back until it is answered; then the screen says."""

    def __init__(self, read_screen: Callable[[str], Screen | None]) -> None:
        self.is_plan = False
        self.check_at: float | None = None
        self._read_screen = read_screen
        self._asked_at: float | None = None
        self._looks_left = 0

    def update(self, pane: Pane | None, verdict: Verdict, tools: Sequence[Tool], now: float) -> None:
        asked_at = verdict.event_at if verdict.reason == "permission" else None
        if asked_at != self._asked_at:
            self._asked_at, self._looks_left, self.check_at = asked_at, _PLAN_LOOKS, None
        own = [tool.name for tool in tools if tool.agent is None]
        if asked_at is None or pane is None or own:
            self.is_plan, self.check_at = asked_at is not None and "ExitPlanMode" in own, None
        elif self._looks_left and not is_before(now, self.check_at):
            from ccmux.sources.claude.formats.screen import request_on, shows_plan

            screen = self._read_screen(pane.id)
            self.is_plan = screen is not None and shows_plan(screen)
            is_drawn = self.is_plan or screen is None or request_on(screen) is not None
            self._looks_left = 0 if is_drawn else self._looks_left - 1
            self.check_at = now + _REQUEST_LOOKS[0] if self._looks_left else None


def _has_startup_dialog(screen: Screen) -> bool:
    from ccmux.sources.claude.formats.screen import has_startup_dialog

    return has_startup_dialog(screen)


def _is_starting(listing: Listing, main: Tracker) -> bool:
    # One that is resumed has its id from the start, and only a session file will say that it has begun.
    awaits_file = release(main.version) >= SESSION_FILE_SINCE and is_before(main.last_at, listing.started)
    return listing.file is None and (listing.session_id is None or awaits_file) and not listing.teammate
