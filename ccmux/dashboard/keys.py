"""The dashboard's keys: their help, and those that apply just now."""

from collections.abc import Iterator
from typing import NamedTuple

from ccmux.dashboard.pages import DiffPage, Page, RequestView, View
from ccmux.model.answer import NO, taking_text
from ccmux.model.session import AT_REST, BUSY, Session, State
from ccmux.render.columns import Line
from ccmux.render.theme import Theme
from ccmux.render.wrapping import wrapped
from ccmux.text import Span, width_of

_HELP = (
    ("j k ↑ ↓", "move; g, G, page up and page down go further"),
    ("enter", "go to the pane, and close the dashboard"),
    ("y, n", "yes, this once; no"),
    ("1 to 9", "take that choice, or tick it; enter then sends the ticks"),
    ("s", "write a prompt, what to do instead, or a typed answer"),
    ("", "there, enter sends, ctrl+j adds a line, and escape keeps it for later"),
    ("i, u", "interrupt the turn, or close a menu in its pane; mark as unread"),
    ("c, x", "start a new session; close this one"),
    ("d", "show the diff; ] and [ go from file to file, and s comments"),
    ("J, K", "scroll what is shown"),
    ("t or tab, p", "show the timeline; show the pane; again to go back"),
    ("space", "fold or unfold the tree of subagents"),
    ("/", "filter; enter keeps the filter, escape drops it"),
    ("r, R", "search past conversations; restore what ended with tmux"),
    ("h", "hide from the status line until its next activity, or unhide"),
    ("q, escape", "quit"),
    ("mouse", "a click selects, a double click goes to the pane, the wheel scrolls"),
)
_KEY_CELLS = 13
_ALWAYS = (("?", "help"), ("q", "quit"))


class Situation(NamedTuple):
    session: Session | None
    view: View
    page: Page | None
    has_draft: bool
    has_filter: bool


def help_lines(width: int, theme: Theme) -> list[Line]:
    lines = ([Span(f"{key:<{_KEY_CELLS}}", "bold"), Span(meaning)] for key, meaning in _HELP)
    rows = [row for line in lines for row in wrapped(line, width, Span(" " * _KEY_CELLS), keeps_blanks=False)]
    return [*rows, [Span("Any key closes this.", theme.dim)]]


def footer(situation: Situation, width: int, theme: Theme) -> Line:
    """As many as fit, the most useful first."""
    line, end = Line(), hints(_ALWAYS, theme)
    for pair in _applying(situation):
        if width_of([*line, *(hint := hints((pair,), theme)), *end]) - 2 > width:
            break
        line += hint
    return [*line, *end[:-1]]


def hints(pairs: tuple[tuple[str, str], ...], theme: Theme) -> Line:
    spans = ((Span(key, "bold"), Span(f" {meaning}", theme.dim), Span("  ")) for key, meaning in pairs)
    return [span for three in spans for span in three]


def _applying(situation: Situation) -> Iterator[tuple[str, str]]:
    session, view, page, has_draft, has_filter = situation
    if session:
        has_keyboard = bool(session.pane or session.host)
        if isinstance(page, RequestView):
            yield from _at_request(page, has_draft=has_draft)
        elif has_keyboard and session.state in (*AT_REST, State.WORKING, State.UNKNOWN):
            yield "s", "write on" if has_draft else "comment" if isinstance(page, DiffPage) else "prompt"
        if isinstance(page, DiffPage):
            yield "] [", "file"
        if has_keyboard and session.state in BUSY and not isinstance(page, RequestView):
            yield "i", "interrupt"
        if (has_keyboard or session.job) and not (isinstance(page, RequestView) and page.ticks):
            yield "enter", "go there"
        if view in (View.PANE, View.TIMELINE, View.DIFF):
            yield view[0], "back"
        if view is not View.DIFF and (
            session.changes.files if session.changes else session.host and session.repository
        ):
            yield "d", "diff"
        if session.pane and session.state in AT_REST and not session.unseen:
            yield "u", "unread"
    if has_filter:
        yield "esc", "drop the filter"
    yield "c", "new"
    if session and (session.host or session.is_local):
        yield "x", "close"
    if not has_filter:
        yield "/", "filter"
    yield "r", "past"
    if session and view is not View.TIMELINE and session.is_local:
        yield "t", "timeline"
    if session and view is not View.PANE and session.pane:
        yield "p", "pane"


def _at_request(page: RequestView, *, has_draft: bool) -> Iterator[tuple[str, str]]:
    dialog = page.request.dialog
    if dialog.obstacle:
        return
    if dialog.yes and not dialog.cut:
        yield "y", "yes"
    if page.ticks:
        yield "enter", "send ticks"
    if dialog.choices and not dialog.cut:
        keys = f"1-{len(dialog.choices)}" if len(dialog.choices) > 1 else "1"
        yield keys, "choose" if page.ticks is None else "tick"
    if dialog.no:
        yield "n", "no"
    if dialog.typed or NO in taking_text(dialog):
        yield "s", "write on" if has_draft else "type an answer" if dialog.typed else "no, do this"
