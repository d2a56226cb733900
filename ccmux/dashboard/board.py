"""The whole screen as lines: the list, the selected session's page, a notice, and the keys."""

from collections.abc import Sequence
from itertools import zip_longest
from typing import NamedTuple

from ccmux.dashboard import keys
from ccmux.dashboard.listing import Listing
from ccmux.dashboard.pages import Confirmation, DiffPage, Page, RequestView, View
from ccmux.model.screen import DialogKind
from ccmux.model.session import Session, State
from ccmux.render.columns import Line, clip
from ccmux.render.limits import cost_text, limit_rows
from ccmux.render.theme import Theme, branch_of
from ccmux.render.wrapping import paragraph
from ccmux.text import Span, cells, clean, count, end_of, width_of

_WIDE = 140  # from here on, the page stands beside the list
_LEAST_LIST_WIDTH = 78
_SHORT_REQUEST = 11  # rows, which the list leaves to the page
_MOST_NOTICE_ROWS = 4
_MOST_TREE_ROWS = 6
_FILE_CELLS = 30
_RULES = {"unicode": "─", "ascii": "-"}
_DIVIDERS = {"unicode": " │ ", "ascii": " | "}


class Notice(NamedTuple):
    text: str
    at: float
    is_trouble: bool


class Board:
    def __init__(self, theme: Theme) -> None:
        self.theme = theme
        self.listing = Listing(theme)
        self.preferred = View.WORDS
        self.page: Page | None = None  # None while it is being read
        self.question: Confirmation | None = None  # in place of the page
        self.notice: Notice | None = None
        self.prompt: list[Line] = []  # in place of the keys, while the user writes
        self.restorable = 0  # conversations that ended with tmux
        self.shows_help = False
        self._divider = _DIVIDERS[theme.settings.theme]
        self._list_size = 0, 0

    @property
    def view(self) -> View:
        if (session := self.listing.selected) is None:
            return View.WORDS
        if self.preferred is not View.WORDS and (session.pane or self.preferred is not View.PANE):
            return self.preferred
        has_request = session.state is State.WAITING and (session.pane or session.host)
        return View.REQUEST if has_request else View.WORDS

    @property
    def request_view(self) -> RequestView | None:
        return self.page if isinstance(self.page, RequestView) else None

    def page_width(self, width: int) -> int:
        return width - self._list_width(width) - len(self._divider) if width >= _WIDE else width

    def is_in_list(self, x: int, y: int) -> bool:
        return x < self._list_size[0] and y < self._list_size[1]

    def lines(self, width: int, height: int, now: float) -> list[Line]:
        if self.shows_help:
            return keys.help_lines(width, self.theme)[:height]
        notes = self._notes(width)
        footer = self._prompt_lines(width) or [self._keys(width)]
        limits = limit_rows(self.listing.everyone, width, now, self.theme)[: height // 6]
        footer = [*limits, *footer] if not self.prompt else footer
        room = max(height - len(notes) - len(footer), 0)
        if not self.listing.sessions:
            main = [[], *paragraph(self._why_empty(), width)]
        elif width >= _WIDE:
            main = self._side_by_side(width, room, now)
        else:
            main = self._stacked(width, room, len(notes), now)
        lines = [*main[:room], *[[]] * (room - len(main)), *notes, *footer]
        return [clip(line, width, self.theme.ellipsis) for line in lines[-height:]]

    def _prompt_lines(self, width: int) -> list[Line]:
        joined = [span for line in self.prompt for span in (*line, Span("  "))][:-1]
        return [joined] if joined and width_of(joined) <= width else self.prompt

    def _why_empty(self) -> str:
        if self.listing.query:
            return "Nothing matches. Escape drops the filter."
        return "No agent is running. A session shows up here by itself; c starts one, and r finds a past one."

    def _list_width(self, width: int) -> int:
        return max(_LEAST_LIST_WIDTH, width // 2)

    def _side_by_side(self, width: int, height: int, now: float) -> list[Line]:
        self._list_size = list_width, _ = self._list_width(width), height
        rows = zip_longest(
            self.listing.lines(list_width, height, now),
            self._page_lines(self.page_width(width), height, now),
            range(height),
        )
        divider = Span(self._divider, self.theme.dim)
        return [[*_padded(left or [], list_width), divider, *(right or [])] for left, right, _ in rows]

    def _stacked(self, width: int, height: int, notes: int, now: float) -> list[Line]:
        """The list's share depends on neither the selection nor the notes, so that its rows hold still."""
        whole = height + notes
        for_sessions = min(1 + len(self.listing.sessions), whole - 1 - _SHORT_REQUEST, whole * 3 // 5)
        for_trees = min(self.listing.full_height, whole * 2 // 5)
        share = max(for_sessions, for_trees, 2)
        is_reading = self.view is View.DIFF or (self.page is not None and self.page.was_scrolled)
        if is_reading or (self.prompt and self.view is View.REQUEST):
            share = min(share, max(whole // 4, 2))
        self._list_size = _, list_height = width, share
        listed = self.listing.lines(width, list_height, now)
        return [
            *listed,
            *[[]] * (list_height - len(listed)),
            *self._page_lines(width, height - list_height, now),
        ]

    def _page_lines(self, width: int, height: int, now: float) -> list[Line]:
        if self.question:
            top = [heading(self.question.session, "closing", width, self.theme)]
            return [*top, *(self.question.lines(width, height - 1, self.theme, now) if height > 1 else [])]
        session = self.listing.selected
        assert session
        needs_tree = self.view is View.WORDS and not self.listing.shows_selected_tree
        tree = self.listing.tree_lines(session, width, now) if needs_tree else []
        top = [
            heading(session, self._page_name(), width, self.theme),
            *tree[: min(_MOST_TREE_ROWS, height // 3)],
        ]
        room = height - len(top)
        return [*top, *(self.page.lines(width, room, self.theme, now) if self.page and room > 0 else [])]

    def _page_name(self) -> str:
        if isinstance(self.page, DiffPage) and self.page.file:
            return f"diff of {end_of(self.page.file, _FILE_CELLS, self.theme.ellipsis)}"
        kind = self.request_view and self.request_view.request.dialog.kind
        return kind if kind and kind in (DialogKind.PLAN, DialogKind.QUESTION) else self.view

    def _notes(self, width: int) -> list[Line]:
        warning = self.theme.settings.color_warning
        if self.notice:
            colour = warning if self.notice.is_trouble else "bold"
            return paragraph(clean(self.notice.text), width, colour)[:_MOST_NOTICE_ROWS]
        offer = f"Press R to restore {count(self.restorable, 'conversation')} that ended with tmux"
        return paragraph(offer, width, warning) if self.restorable else []

    def _keys(self, width: int) -> Line:
        if self.question:
            return keys.hints((*self.question.answers.items(), ("n", "cancel")), self.theme)[:-1]
        selected = self.listing.selected
        situation = keys.Situation(
            session=selected,
            view=self.view,
            page=self.page,
            has_draft=bool(selected and selected.key in self.listing.with_drafts),
            has_filter=bool(self.listing.query),
        )
        return keys.footer(situation, width, self.theme)


def heading(session: Session, what: str, width: int, theme: Theme) -> Line:
    facts = ", ".join(filter(None, (branch_of(session), cost_text(session))))
    name = clean(f"{session.shown_name}: {what}" + (f" ({facts})" if facts else ""))
    text = f" {name} "
    rule = _RULES[theme.settings.theme]
    return [Span(rule, theme.dim), Span(text, "bold"), Span(rule * (width - 1 - cells(text)), theme.dim)]


def _padded(line: Sequence[Span], width: int) -> Line:
    return [*line, Span(" " * (width - width_of(line)))]
